package review

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// listContent shows the selected lane's commits and shelved attempts as a table.
type listContent struct {
	lanes      *lanelist.List
	selection  selection
	history    historyCache
	prediction pickPrediction
}

func (l *listContent) buildTable(lane *panes.LaneRow) panes.Review {
	rows, cursorIndex := l.selection.listRows(lane)
	return panes.Review{
		Lane:        lane,
		Rows:        rows,
		Selected:    cursorIndex,
		History:     l.history.lookup(lane),
		Picked:      l.selection.picks[lane.ID],
		Target:      l.prediction.target,
		Predictions: l.prediction.byIteration,
	}
}

// Load does nothing. The detail tab also needs the history and the prediction, so [Screen.Sync] loads them.
func (l *listContent) Load(ui.Context) tea.Cmd { return nil }

func (l *listContent) Move(c ui.Context, motion panes.Motion) {
	if rows, cursorIndex := l.selection.listRows(c.Lane); len(rows) > 0 {
		l.selection.cursors[c.Lane.ID] = rows[motion.Apply(cursorIndex, len(rows)-1, c.Size.Height-1)].N
	}
}

func (l *listContent) Click(c ui.Context, _, y int) {
	rows, cursorIndex := l.selection.listRows(c.Lane)
	// Line 0 contains the column headings.
	index := panes.PageStart(cursorIndex, len(rows), c.Size.Height-1) + y - 1
	if y > 0 && index < len(rows) {
		l.selection.cursors[c.Lane.ID] = rows[index].N
	}
}

func (l *listContent) Draw(c ui.Context) (lines []string, borderStatus string) {
	if pickCount := len(l.selection.listPickNames(l.lanes.Rows())); pickCount > 0 {
		borderStatus = fmt.Sprintf("%d picked", pickCount)
	}
	var nextLaneHint string
	if len(l.lanes.Rows()) > 1 {
		nextLaneHint = c.Keys.Hint(keymap.NextLane, "next lane")
	}
	table := l.buildTable(c.Lane)
	if len(table.Rows) == 0 {
		return panes.Placeholder(c.Theme, noRowsMessage+".", c.Size), panes.JoinPhrases(borderStatus, nextLaneHint)
	}
	if err := cmp.Or(l.history.err, l.prediction.err); err != nil {
		borderStatus = panes.JoinPhrases(borderStatus, err.Error())
	}
	position := fmt.Sprintf("%d of %d", table.Selected+1, len(table.Rows))
	return table.Draw(c.Theme, c.Size), panes.JoinPhrases(borderStatus, position, c.Keys.Hint(keymap.Transcript, "transcript"), nextLaneHint)
}
