package stream

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that a [Controller] uses.
type Host interface {
	ui.Notifier
	ui.FormOpener
	// TabContext returns the context of the tab that has scope, if that tab is visible.
	TabContext(scope keymap.Scope) (c ui.Context, visible bool)
	ScreenSize() panes.Size
}

// Controller implements the actions on a [LiveTab].
type Controller struct {
	Ctx   context.Context
	Host  Host
	Keys  keymap.Map
	Lanes *lanelist.List
	Focus *ui.Focus
	Live  *LiveTab
}

// Handlers returns the handlers of the stream's actions.
func (c *Controller) Handlers() ui.Handlers {
	return ui.Handlers{
		keymap.Fold:              {Run: c.toggleFold, DisabledReason: c.checkFold, Label: c.foldLabel},
		keymap.Search:            {Run: c.openSearchForm},
		keymap.MatchEarlier:      {Run: func() tea.Cmd { return c.findMatch(transcript.Backward) }, DisabledReason: c.checkQuery},
		keymap.MatchLater:        {Run: func() tea.Cmd { return c.findMatch(transcript.Forward) }, DisabledReason: c.checkQuery},
		keymap.ErrorsOnly:        {Run: async.Apply(func() { c.toggleFilter(panes.FilterErrorsOnly) })},
		keymap.Raw:               {Run: async.Apply(func() { c.toggleFilter(panes.FilterRaw) })},
		keymap.PreviousIteration: {Run: func() tea.Cmd { return c.stepIteration(-1) }},
		keymap.NextIteration:     {Run: func() tea.Cmd { return c.stepIteration(1) }},
		keymap.Copy:              {Run: c.copyText},
	}
}

// syncedTab returns the live tab, switched to the selected lane. A hidden tab is not loaded, so it may be on another lane.
func (c *Controller) syncedTab() *LiveTab {
	if lane := c.Lanes.Selected(); lane != nil {
		c.Live.setLane(lane)
	}
	return c.Live
}

// ShowIteration pins the selected lane's stream, brief and gate output at iteration n.
// It focuses the stream, unless the brief or the gate output has the focus.
func (c *Controller) ShowIteration(n int) {
	latest := c.Lanes.Selected().LatestIteration().N
	c.syncedTab().jumpTo(iterationStart(max(min(n, latest), 1)))
	if _, isPage := c.Focus.Current().Content.(*PageTab); !isPage {
		c.Focus.SetScope(keymap.ScopeLive)
	}
}

func (c *Controller) stepIteration(step int) tea.Cmd {
	tab := c.syncedTab()
	lane := c.Lanes.Selected()
	n := tab.currentIteration(lane) + step
	isPastEnd := n > lane.LatestIteration().N
	isAtStart := tab.anchor.pinned && tab.cursor == streamStart()
	switch {
	case isPastEnd && tab.anchor.pinned:
		tab.followEnd()
	case isPastEnd:
		return c.Host.ShowNotice(panes.NoticeWarning, "There is no later iteration")
	case n < 0 || n == 0 && isAtStart:
		return c.Host.ShowNotice(panes.NoticeWarning, "There is no earlier iteration")
	default:
		c.ShowIteration(n)
	}
	return nil
}

func (c *Controller) toggleFilter(filter panes.Filter) {
	tab := c.syncedTab()
	if tab.source.filter == filter {
		filter = panes.FilterReadable
	}
	tab.source.filter = filter
	clear(tab.unfolded)
	if tab.anchor.pinned {
		tab.jumpTo(tab.cursor)
	}
}

func (c *Controller) checkFold() string {
	tab := c.syncedTab()
	if !tab.isReady(c.Lanes.Selected()) {
		return "The stream is still loading"
	}
	if _, ok := tab.selectedEntry(c.Lanes.Selected()); !ok {
		return "Move the cursor to a row of agent output first"
	}
	return ""
}

func (c *Controller) foldLabel() string {
	tab := c.syncedTab()
	entry, _ := tab.selectedEntry(c.Lanes.Selected())
	if _, isUnfolded := tab.unfolded[entry.Position]; isUnfolded {
		return "fold"
	}
	return "unfold"
}

// toggleFold folds or unfolds the selected entry. The window has only truncated text, so unfolding reads the transcript.
func (c *Controller) toggleFold() tea.Cmd {
	tab := c.syncedTab()
	entry, _ := tab.selectedEntry(c.Lanes.Selected())
	if _, isUnfolded := tab.unfolded[entry.Position]; isUnfolded {
		delete(tab.unfolded, entry.Position)
		c.scrollIntoView(entry.Position)
		return nil
	}
	lane := c.Lanes.Selected().Lane
	src := tab.source
	return func() tea.Msg {
		full := readFullEntry(&lane, src.filter, entry)
		return async.Apply(func() {
			if c.syncedTab().source != src {
				return
			}
			// Pin the view before the entry grows, so that the rows above it do not move.
			c.scrollIntoView(full.Position)
			tab.unfolded[full.Position] = full
			c.scrollIntoView(full.Position)
		})
	}
}

// scrollIntoView puts the cursor on the entry at position, and scrolls as little as possible.
func (c *Controller) scrollIntoView(position panes.Position) {
	tab := c.syncedTab()
	view, visible := c.Host.TabContext(keymap.ScopeLive)
	if !visible || !tab.isReady(view.Lane) {
		return
	}
	cursor := tab.blockCursor()
	if !cursor.Pinned {
		cursor = cursor.Move(panes.Up, tab.buildBlocks(view), view.Size.Height)
	}
	cursor.Index = findPairedEntry(tab.paired, position)
	tab.pinAt(cursor.ScrollIntoView(tab.buildBlocks(view), view.Size.Height))
}

// copyText sets the clipboard through the terminal (OSC 52), so it also works over SSH.
func (c *Controller) copyText() tea.Cmd {
	content, ok := c.Focus.Current().Content.(ui.Copyable)
	if !ok {
		return c.Host.ShowNotice(panes.NoticeWarning, "Copying works in the stream, the notes, the brief and the gates")
	}
	readText := content.TextReader(c.Lanes.Selected())
	return func() tea.Msg {
		copied := text.Clean(readText())
		return async.Msg(func() tea.Cmd {
			if copied == "" {
				return c.Host.ShowNotice(panes.NoticeWarning, "There is nothing to copy here")
			}
			lineCount := strings.Count(strings.TrimSuffix(copied, "\n"), "\n") + 1
			message := fmt.Sprintf("Sent %s to the terminal's clipboard", text.Pluralize(lineCount, "line"))
			return tea.Batch(tea.SetClipboard(copied), c.Host.ShowNotice(panes.NoticeSuccess, message))
		})
	}
}
