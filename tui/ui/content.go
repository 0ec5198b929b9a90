// Package ui defines the contracts between the workstation's root model and
// its tabs and modals, and the small pieces of state that they share.
package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
)

// Context is the input of a tab for one message.
type Context struct {
	// Lane is the selected lane. It is never nil.
	Lane  *panes.LaneRow
	Theme *themes.Theme
	Keys  keymap.Map
	// Size is the area inside the frame of the tab's pane.
	Size panes.Size
	Now  time.Time
	// Compact is true if the terminal is too small for panes side by side.
	Compact bool
	// UserPresent is true if the message shows that the user is at the terminal.
	UserPresent bool
}

// FormatFollowStatus returns the border status of a tab that follows the end of
// the lane's output. pinned is true if the user has scrolled away from the end.
func (c Context) FormatFollowStatus(pinned bool) string {
	switch {
	case pinned:
		return panes.JoinPhrases("scrolled", c.Keys.Hint(keymap.Bottom, "to follow"))
	case c.Lane.State.IsActive():
		return "following"
	}
	return ""
}

// Content is the body of a tab. Its methods do no I/O.
type Content interface {
	// Load is called after every message while the tab is visible.
	// It returns a command that brings the content up to date, or nil.
	Load(Context) tea.Cmd
	// Move applies a motion key.
	Move(Context, panes.Motion)
	// Draw returns the visible lines, and a short status for the bottom border.
	Draw(Context) (lines []string, borderStatus string)
}

// Clickable is a [Content] in which a click selects a row.
type Clickable interface {
	// Click receives coordinates relative to the inside of the frame.
	Click(c Context, x, y int)
}

// LineScrollable is a [Content] of text, which the mouse wheel scrolls by
// several lines. In any other content, the wheel moves the cursor by one item.
type LineScrollable interface {
	// ScrollLine scrolls by one line. motion is [panes.Up] or [panes.Down].
	ScrollLine(c Context, motion panes.Motion)
}

// Copyable is a [Content] whose text can be copied to the clipboard.
type Copyable interface {
	// TextReader returns a function that produces the text. That function runs off the update loop, and may read files.
	TextReader(lane *panes.LaneRow) func() string
}
