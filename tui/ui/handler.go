package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
)

// Handler implements a pane action of package keymap.
type Handler struct {
	Run func() tea.Cmd
	// LaneOptional is true if the action works with no lanes. Otherwise
	// Run, DisabledReason and Label are called only while a lane is selected.
	LaneOptional bool
	// DisabledReason, if non-nil, returns why the action cannot run, or "" if it can.
	DisabledReason func() string
	// Label, if non-nil, replaces the binding's label in the footer.
	Label func() string
}

// Handlers maps actions to their implementations.
type Handlers map[keymap.Action]Handler

// Motions returns the motion of each action that moves a cursor or scrolls.
func Motions() map[keymap.Action]panes.Motion {
	return map[keymap.Action]panes.Motion{
		keymap.Up:       panes.Up,
		keymap.Down:     panes.Down,
		keymap.PageUp:   panes.PageUp,
		keymap.PageDown: panes.PageDown,
		keymap.Top:      panes.Top,
		keymap.Bottom:   panes.Bottom,
	}
}

// Notifier shows messages in the footer.
type Notifier interface {
	// ShowNotice shows message until the next key. A notice that is not an error also expires.
	ShowNotice(level panes.NoticeLevel, message string) tea.Cmd
	// ShowResult shows err if it is non-nil, and otherwise message. An error
	// also cancels a pending quit, so that the user can read it.
	ShowResult(message string, err error) tea.Cmd
}
