package bootstrap

import (
	"strings"

	"github.com/nightlane/nightlane/runner/config"
)

// Setting is one line of a config file.
type Setting struct {
	config.Override
	// Comment is written at the end of the line.
	Comment string
}

func newSetting(key, comment string, values ...string) Setting {
	return Setting{Override: config.Override{Key: key, Values: values}, Comment: comment}
}

// newCommandSettings returns the settings for a project's setup and verify commands. source names their origin.
func newCommandSettings(setup, verify []string, source string) (settings []Setting) {
	if len(setup) > 0 {
		settings = append(settings, newSetting("setup", "prepares each new worktree; "+source, setup...))
	}
	if len(verify) > 0 {
		settings = append(settings, newSetting("verify", "must pass before each commit; "+source, verify...))
	}
	return settings
}

// isUserOnly reports whether the setting is valid only in the user's own config file.
func (s Setting) isUserOnly() bool {
	return strings.HasPrefix(s.Key, "agents.") || strings.HasPrefix(s.Key, "notify.")
}

func (s Setting) isList() bool {
	defaults := config.Defaults()
	key, known := config.LookupKey(s.Key)
	return known && key.ValueIn(&defaults).Type() == "LIST" || strings.HasSuffix(s.Key, ".args")
}
