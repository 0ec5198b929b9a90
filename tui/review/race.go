package review

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/diffview"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// raceContent shows the lanes of the selected lane's race in columns. Their diffs scroll together.
type raceContent struct {
	ctx    context.Context
	source diffview.Source
	lanes  *lanelist.List
	// readers has an entry for each visible lane, keyed by lane ID.
	readers map[string]*diffview.Reader
}

// listCompetitors returns all lanes in the race of lane, including lane. It returns nil if lane is in no race.
func (r *raceContent) listCompetitors(lane *panes.LaneRow) (competitors []*panes.LaneRow) {
	if lane.Race == "" {
		return nil
	}
	rows := r.lanes.Rows()
	for i := range rows {
		if rows[i].Race == lane.Race {
			competitors = append(competitors, &rows[i])
		}
	}
	return competitors
}

// currentPage returns the competitors that fit around the selected lane, and the size of each diff.
func (r *raceContent) currentPage(c ui.Context) (lanes []*panes.LaneRow, diffSize panes.Size) {
	competitors := r.listCompetitors(c.Lane)
	columnCount, diffSize := panes.RaceLayout(len(competitors), c.Size)
	first := panes.PageStart(slices.Index(competitors, c.Lane), len(competitors), columnCount)
	return competitors[first:min(first+columnCount, len(competitors))], diffSize
}

func (r *raceContent) Load(c ui.Context) tea.Cmd {
	var cmds []tea.Cmd
	lanes, _ := r.currentPage(c)
	readers := map[string]*diffview.Reader{}
	for _, lane := range lanes {
		reader := r.readers[lane.ID]
		if reader == nil {
			reader = &diffview.Reader{}
		}
		readers[lane.ID] = reader
		cmds = append(cmds, reader.Load(r.ctx, r.source, lane.CommitRange()))
	}
	r.readers = readers
	return tea.Batch(cmds...)
}

func (r *raceContent) Move(c ui.Context, motion panes.Motion) {
	_, diffSize := r.currentPage(c)
	for _, reader := range r.readers {
		reader.Move(c.Theme, motion, diffSize)
	}
}

func (r *raceContent) ScrollLine(c ui.Context, motion panes.Motion) { r.Move(c, motion) }

// stepFile steps every diff by one file, and reports whether any of them moved.
func (r *raceContent) stepFile(step int) (moved bool) {
	for _, reader := range r.readers {
		if reader.StepFile(step) {
			moved = true
		}
	}
	return moved
}

func (r *raceContent) Draw(c ui.Context) (lines []string, borderStatus string) {
	race := panes.Race{Now: c.Now}
	lanes, _ := r.currentPage(c)
	for _, lane := range lanes {
		column := panes.RaceColumn{Lane: lane, Selected: lane == c.Lane}
		if reader := r.readers[lane.ID]; reader != nil {
			column.View = reader.View
			if reader.Err != nil {
				borderStatus = reader.Err.Error()
			}
		}
		race.Columns = append(race.Columns, column)
	}
	if total := len(r.listCompetitors(c.Lane)); total > len(lanes) {
		borderStatus = panes.JoinPhrases(borderStatus, fmt.Sprintf("%d of %d lanes", len(lanes), total))
	}
	borderStatus = panes.JoinPhrases(borderStatus, c.Keys.Hint(keymap.NextLane, "next lane"), c.Keys.Hint(keymap.Compare, "the commit's diff"))
	return race.Draw(c.Theme, c.Size), borderStatus
}
