package review

import (
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/ui"
)

// detailContent shows the details of the iteration at the cursor, or the lane's findings if there is no such iteration.
type detailContent struct {
	list     *listContent
	viewport ui.Viewport
	// lane and iteration identify the row that the scroll offset belongs to.
	lane      status.LaneRef
	iteration int
}

func (d *detailContent) renderLines(c ui.Context) []string {
	if table := d.list.buildTable(c.Lane); len(table.Rows) > 0 {
		return table.Detail(c.Theme, c.Size.Width)
	}
	return panes.DrawFindings(c.Theme, c.Lane, c.Size.Width)
}

func (d *detailContent) Load(c ui.Context) tea.Cmd {
	iteration := 0
	if row := d.list.selection.cursorRow(c.Lane); row != nil {
		iteration = row.N
	}
	if d.lane != c.Lane.Ref || d.iteration != iteration {
		d.lane, d.iteration = c.Lane.Ref, iteration
		d.viewport = ui.Viewport{}
	}
	return nil
}

func (d *detailContent) Move(c ui.Context, motion panes.Motion) {
	d.viewport.SetLines(d.renderLines(c), c.Size.Height)
	d.viewport.Move(motion)
}

func (d *detailContent) ScrollLine(c ui.Context, motion panes.Motion) { d.Move(c, motion) }

func (d *detailContent) Draw(c ui.Context) (lines []string, borderStatus string) {
	// Use a copy, so that drawing does not change the scroll offset.
	viewport := d.viewport
	viewport.SetLines(d.renderLines(c), c.Size.Height)
	return viewport.VisibleLines(), viewport.Status()
}
