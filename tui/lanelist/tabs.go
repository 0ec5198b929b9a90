package lanelist

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/ui"
)

// VisibleRows returns the rows of the table, and the index of the selected one.
// An archived lane is visible only while it is selected.
func (l *List) VisibleRows() (rows []panes.LaneRow, selected int) {
	count := l.countUnarchived()
	if l.selected < count || len(l.rows) == 0 {
		return l.rows[:count], l.selected
	}
	return append(l.rows[:count:count], *l.Selected()), count
}

// Load implements [ui.Content]. The rows come from a [Watcher], so there is nothing to load.
func (l *List) Load(ui.Context) tea.Cmd { return nil }

// Move implements [ui.Content].
func (l *List) Move(c ui.Context, motion panes.Motion) {
	l.selected = motion.Apply(l.selected, len(l.rows)-1, c.Size.Height)
}

// Click implements [ui.Clickable].
func (l *List) Click(c ui.Context, _, y int) {
	height := c.Size.Height
	if !c.Compact {
		// The first line contains the column headings.
		y--
		height--
	}
	rows, selected := l.VisibleRows()
	index := panes.PageStart(selected, len(rows), height) + y
	if y >= 0 && index < l.countUnarchived() {
		l.selected = index
	}
}

// Draw implements [ui.Content].
func (l *List) Draw(c ui.Context) (lines []string, borderStatus string) {
	if len(l.rows) > 1 {
		borderStatus = fmt.Sprintf("%d of %d", l.selected+1, len(l.rows))
	}
	if archivedCount := len(l.rows) - l.countUnarchived(); archivedCount > 0 {
		borderStatus = panes.JoinPhrases(borderStatus, fmt.Sprintf("%d archived, at the end", archivedCount))
	}
	rows, selected := l.VisibleRows()
	table := panes.Lanes{Rows: rows, Selected: selected, Conflicts: l.conflicts.byLaneID, Now: c.Now, Headings: !c.Compact}
	return table.Draw(c.Theme, c.Size), panes.JoinPhrases(table.FormatLegend(c.Size), borderStatus)
}

// TimelineTab shows each lane's iterations, and the total cost, over time.
type TimelineTab struct{ List *List }

// Load implements [ui.Content].
func (TimelineTab) Load(ui.Context) tea.Cmd { return nil }

// Move implements [ui.Content].
func (t TimelineTab) Move(c ui.Context, motion panes.Motion) { t.List.Move(c, motion) }

// Draw implements [ui.Content].
func (t TimelineTab) Draw(c ui.Context) (lines []string, borderStatus string) {
	timeline := panes.Timeline{Rows: t.List.rows, Selected: t.List.selected, Now: c.Now}
	return timeline.Draw(c.Theme, c.Size), ""
}
