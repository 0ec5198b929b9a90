package privategit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// Files in the state directory.
const (
	// configFile is the original of the private directory's config.
	configFile = "config"
	// configRecordFile contains a configRecord.
	configRecordFile = "config.json"
)

// promisorURL is the URL of the only remote of a partial clone. It does not exist, and git prints it for a missing object.
const promisorURL = "/partial-clone/the-nightlane-sandbox-cannot-fetch-missing-objects"

var (
	// omittedKeyPattern matches the keys that name a remote, may contain a credential, or describe the real git directory.
	omittedKeyPattern = text.LazyRegexp(`(?i)\A(?:(?:remotes?|credential|https?|url|include|includeif|extensions|sendemail|imap|maintenance)\..*` +
		`|branch\..*\.(?:remote|pushremote|merge)|core\.(?:worktree|bare|sshcommand|askpass|gitproxy|repositoryformatversion)` +
		`|lfs\.(?:url|pushurl|storage)|.*://.*|.*\.[^.]*(?:token|password|secret|apikey)[^.]*)\z`)
	// urlCredentialPattern matches a URL up to its host, if it has a password, or an HTTP user name, which can be a token.
	urlCredentialPattern = text.LazyRegexp(`(?i)(https?://)[^/\s]*@|(://)[^/\s:]*:[^/\s]*@`)
)

// setting is one value of git's config. A key without a value has the value "true".
type setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func parseSetting(field string) setting {
	key, value, hasValue := strings.Cut(field, "\n")
	if !hasValue {
		value = "true"
	}
	return setting{Key: key, Value: value}
}

// configRecord is what this package needs from the worktree's effective git config.
type configRecord struct {
	// Sources are the files that the config was read from.
	Sources stampSet `json:"sources"`
	// Filters are the clean, smudge and process commands, in the order of increasing precedence.
	Filters       []setting `json:"filters,omitempty"`
	LFSStorage    string    `json:"lfs_storage,omitempty"`
	HasSplitIndex bool      `json:"has_split_index,omitempty"`
}

// loadConfig returns the config of the worktree in layout. It runs g, and rewrites configFile, only if a config file has changed.
func loadConfig(g git.Git, layout sandbox.Layout) (configRecord, error) {
	recordPath := getStatePath(layout.GitDir, configRecordFile)
	configPath := getStatePath(layout.GitDir, configFile)
	record, err := store.ReadJSON[configRecord](recordPath)
	if err == nil && record.Sources.isCurrent() && isNonEmpty(configPath) {
		return record, nil
	}
	home, _ := os.UserHomeDir()
	sharedIndexes, _ := filepath.Glob(filepath.Join(layout.GitDir, "sharedindex.*"))
	record = configRecord{Sources: stampSet{}, HasSplitIndex: len(sharedIndexes) > 0}
	record.Sources.add(filepath.Join(layout.CommonDir, "config"), filepath.Join(layout.GitDir, "config.worktree"), filepath.Join(home, ".gitconfig"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"))
	fields, err := g.OutputFields("config", "--list", "--show-scope", "--show-origin", "-z")
	if err != nil {
		return record, err
	}
	var local []setting
	for triple := range slices.Chunk(fields, 3) {
		scope, origin, current := triple[0], triple[1], parseSetting(triple[2])
		if path, ok := strings.CutPrefix(origin, "file:"); ok && record.Sources[path] == "" {
			record.Sources.add(path)
		}
		record.addSetting(current)
		// The identity may come from a conditional include that depends on a remote, or that is unreadable in the sandbox.
		if scope == "local" || scope == "worktree" || current.Key == "user.name" || current.Key == "user.email" {
			local = append(local, current)
		}
	}
	if err := store.WriteCacheFile(configPath, []byte(formatConfig(buildPrivateConfig(local)))); err != nil {
		return record, err
	}
	return record, store.WriteCacheJSON(recordPath, record)
}

func (r *configRecord) addSetting(current setting) {
	switch {
	case current.Key == "lfs.storage":
		r.LFSStorage = current.Value
	case current.Key == "core.splitindex":
		r.HasSplitIndex = true
	case filterKeyPattern().MatchString(current.Key) && !strings.Contains(current.Value, " "+FilterSubcommand+" "):
		r.Filters = append(r.Filters, current)
	}
}

// buildPrivateConfig returns the config of the private directory, given the repository's own settings.
func buildPrivateConfig(local []setting) []setting {
	var private []setting
	formatVersion := "0"
	isPartialClone := false
	for _, current := range local {
		isPromisor := strings.HasPrefix(current.Key, "remote.") && strings.HasSuffix(current.Key, ".promisor")
		switch {
		case current.Key == "extensions.objectformat":
			formatVersion = "1"
			private = append(private, current)
		case isPromisor || current.Key == "extensions.partialclone":
			isPartialClone = true
		case !omittedKeyPattern().MatchString(current.Key):
			private = append(private, setting{Key: current.Key, Value: RemoveURLCredentials(current.Value)})
		}
	}
	if isPartialClone {
		// Without a promisor remote, git gc would report the missing objects as corruption.
		private = append(private, setting{"remote.unavailable.url", promisorURL}, setting{"remote.unavailable.promisor", "true"})
	}
	return append(private,
		setting{"core.repositoryformatversion", formatVersion},
		setting{"core.bare", "false"},
		// The index must be one file, and must not depend on a daemon, because it is imported.
		setting{"core.splitindex", "false"},
		setting{"core.fsmonitor", "false"},
		// The signing key is not readable in the sandbox.
		setting{"commit.gpgsign", "false"},
		setting{"tag.gpgsign", "false"},
		// An empty value resets the list from the user's global config.
		setting{"credential.helper", ""},
		setting{"http.extraheader", ""},
	)
}

// RemoveURLCredentials returns value without the passwords and HTTP user names of the URLs in it.
func RemoveURLCredentials(value string) string {
	return urlCredentialPattern().ReplaceAllString(value, "$1$2")
}

// formatConfig returns settings in the syntax of a git config file.
func formatConfig(settings []setting) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var content strings.Builder
	for _, current := range settings {
		lastDot := strings.LastIndexByte(current.Key, '.')
		if lastDot < 0 {
			continue
		}
		section, subsection, hasSubsection := strings.Cut(current.Key[:lastDot], ".")
		if hasSubsection {
			section += ` "` + escaper.Replace(subsection) + `"`
		}
		fmt.Fprintf(&content, "[%s]\n\t%s = \"%s\"\n", section, current.Key[lastDot+1:], escaper.Replace(current.Value))
	}
	return content.String()
}
