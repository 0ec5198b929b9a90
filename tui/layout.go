package tui

import (
	"slices"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/inbox"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/review"
	"github.com/nightlane/nightlane/tui/ui"
)

const (
	// In a terminal that is narrower or shorter than this, the panes below the lanes become tabs of one pane.
	minFullWidth, minFullHeight = 100, 30
	maxSideWidth                = 84
	headerLines                 = 1
	borderLines                 = 2
)

// layout divides the screen into panes.
type layout struct {
	size   panes.Size
	lanes  *lanelist.List
	focus  *ui.Focus
	inbox  *inbox.Inbox
	review *review.Screen
}

func (l *layout) isCompact() bool {
	return l.size.Width < minFullWidth || l.size.Height < minFullHeight
}

// bodySize returns the size of the area between the header and footer.
func (l *layout) bodySize(footer []string) panes.Size {
	return panes.Size{Width: l.size.Width, Height: max(l.size.Height-headerLines-len(footer), 0)}
}

// maxModalSize returns the largest size of a modal's content. In a large terminal, it leaves a margin around the modal.
func (l *layout) maxModalSize(footer []string) panes.Size {
	size := l.bodySize(footer).Inner()
	if !l.isCompact() {
		size.Width -= 8
		size.Height -= 2
	}
	return size
}

// splitBody returns the visible panes, or nil if there are no lanes.
// The first pane spans the width of body. Any others are below it, from left to right.
func (l *layout) splitBody(body panes.Size) []ui.Pane {
	switch {
	case l.lanes.Selected() == nil:
		return nil
	case l.review.IsOpen():
		return l.review.Layout(body, l.isCompact())
	case l.focus.Zoomed || body.Height < ui.MinStackedHeight:
		return []ui.Pane{l.buildPane(body, ui.SlotTop, ui.SlotMain, ui.SlotSide, ui.SlotInbox, ui.SlotWide)}
	}
	rows, _ := l.lanes.VisibleRows()
	tableLines := len(rows)
	if !l.isCompact() {
		tableLines++ // the column headings
	}
	topHeight := min(tableLines, body.Height/3-1) + borderLines
	top := l.buildPane(panes.Size{Width: body.Width, Height: topHeight}, ui.SlotTop)
	lowerSize := panes.Size{Width: body.Width, Height: body.Height - topHeight}
	switch {
	case l.isCompact():
		return []ui.Pane{top, l.buildPane(lowerSize, ui.SlotMain, ui.SlotSide, ui.SlotInbox, ui.SlotWide).At(0, topHeight)}
	case l.focus.LowerTab().Slot == ui.SlotWide:
		return []ui.Pane{top, l.buildPane(lowerSize, ui.SlotWide).At(0, topHeight)}
	}
	sideWidth := min(body.Width*3/8, maxSideWidth)
	mainSize := panes.Size{Width: body.Width - sideWidth, Height: lowerSize.Height}
	inboxSize := l.inbox.PreferredSize(panes.Size{Width: sideWidth, Height: lowerSize.Height / 2})
	sideSize := panes.Size{Width: sideWidth, Height: lowerSize.Height - inboxSize.Height}
	return []ui.Pane{
		top,
		l.buildPane(mainSize, ui.SlotMain).At(0, topHeight),
		l.buildPane(inboxSize, ui.SlotInbox).At(mainSize.Width, topHeight),
		l.buildPane(sideSize, ui.SlotSide).At(mainSize.Width, topHeight+inboxSize.Height),
	}
}

// buildPane returns a pane with the tabs of slots, in which the most recently focused tab is active.
func (l *layout) buildPane(size panes.Size, slots ...ui.Slot) ui.Pane {
	isInPane := func(tab *ui.Tab) bool { return slices.Contains(slots, tab.Slot) }
	pane := ui.Pane{Size: size, Active: l.focus.FindMostRecent(isInPane)}
	for _, tab := range l.focus.Tabs() {
		if isInPane(tab) {
			pane.Tabs = append(pane.Tabs, tab)
		}
	}
	return pane
}
