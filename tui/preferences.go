package tui

import (
	"errors"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/themes"
)

// preferences are the user's theme, keys and terminal settings.
type preferences struct {
	themeChoice themes.Choice
	keys        keymap.Map
	useASCII    bool
	useMouse    bool
	// alertMode is the value of the config key alert.
	alertMode string
}

// loadPreferences returns a [runner.UsageError] if the theme or the keys in cfg are invalid.
func loadPreferences(cfg config.Config) (preferences, error) {
	themeChoice, themeErr := themes.Choose(cfg.Theme, isColorDisabled())
	keys, keysErr := keymap.New(cfg.Keys)
	if err := errors.Join(themeErr, keysErr); err != nil {
		return preferences{}, runner.UsageError{Err: fmt.Errorf("read your config.yaml: %w", err)}
	}
	return preferences{
		themeChoice: themeChoice,
		keys:        keys,
		useASCII:    themes.UseASCII(cfg.Glyphs, os.Getenv),
		useMouse:    cfg.Mouse,
		alertMode:   cfg.Alert,
	}, nil
}

// requestBackgroundColor returns a command that queries the terminal, or nil if the theme has only one variant.
// The reply is an ordinary message, so a terminal that does not reply delays nothing.
func (p preferences) requestBackgroundColor() tea.Cmd {
	if !p.themeChoice.IsAdaptive() {
		return nil
	}
	return tea.RequestBackgroundColor
}

func isColorDisabled() bool { return os.Getenv("NO_COLOR") != "" }
