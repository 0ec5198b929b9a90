package stream

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// AllOutputTab shows the end of each lane's stream in a grid of tiles.
// If the lanes do not fit, it shows the page that contains the selected lane.
type AllOutputTab struct {
	Lanes *lanelist.List
	// One job reads and draws all tiles off the update loop, so busy lanes do not delay keys.
	loader  async.Loader[allOutputKey]
	windows map[status.LaneRef]window
	lines   []string
}

type allOutputKey struct {
	theme       *themes.Theme
	size        panes.Size
	selected    int
	laneCount   int
	activeCount int
	// seqSum and transcriptBytes change with every ledger event and every line of output.
	seqSum          int
	transcriptBytes int64
	// second is the Unix time while a lane is running. It keeps the timers of running tools moving.
	second int64
}

// currentPage returns the grid, the index of the page's first lane, and the lanes of the page.
func (a *AllOutputTab) currentPage(c ui.Context) (grid panes.Grid, first int, lanes []panes.LaneRow) {
	rows := a.Lanes.Rows()
	grid = panes.NewGrid(len(rows), c.Size)
	first = a.Lanes.SelectedIndex() / grid.TileCount() * grid.TileCount()
	return grid, first, rows[first:min(first+grid.TileCount(), len(rows))]
}

// Load implements [ui.Content].
func (a *AllOutputTab) Load(c ui.Context) tea.Cmd {
	grid, first, lanes := a.currentPage(c)
	key := allOutputKey{theme: c.Theme, size: c.Size, selected: a.Lanes.SelectedIndex(), laneCount: len(a.Lanes.Rows())}
	for i := range lanes {
		key.seqSum += lanes[i].Seq
		key.transcriptBytes += lanes[i].TranscriptVersion
		if lanes[i].State.IsActive() {
			key.activeCount++
		}
		if lanes[i].State == ledger.StateRunning {
			key.second = c.Now.Unix()
		}
	}
	if !a.loader.IsDue(key) {
		return nil
	}
	lanes = slices.Clone(lanes)
	previous := a.windows
	return a.loader.Start(key, func() func() {
		windows := map[status.LaneRef]window{}
		tiles := make([][]string, len(lanes))
		radius := windowRadius(grid.TileHeight(), false)
		for i := range lanes {
			lane := &lanes[i]
			tail := previous[lane.Ref].slide(context.Background(), &lane.Lane, panes.FilterReadable, anchor{}, radius)
			windows[lane.Ref] = tail
			view := panes.Stream{Lane: lane, Entries: panes.PairToolResults(tail.entries), AtEnd: true, Now: c.Now, Compact: true}
			tiles[i] = grid.DrawTile(c.Theme, view, i, first+i == key.selected)
		}
		lines := grid.Join(tiles)
		return func() {
			a.windows = windows
			a.lines = lines
		}
	})
}

// Move implements [ui.Content].
func (a *AllOutputTab) Move(c ui.Context, motion panes.Motion) {
	grid, _, _ := a.currentPage(c)
	a.Lanes.SelectIndex(motion.Apply(a.Lanes.SelectedIndex(), len(a.Lanes.Rows())-1, grid.TileCount()+1))
}

// Click implements [ui.Clickable].
func (a *AllOutputTab) Click(c ui.Context, x, y int) {
	grid, first, lanes := a.currentPage(c)
	if tile := grid.TileAt(x, y); tile < len(lanes) {
		a.Lanes.SelectIndex(first + tile)
	}
}

// Draw implements [ui.Content].
func (a *AllOutputTab) Draw(c ui.Context) (lines []string, borderStatus string) {
	_, first, lanes := a.currentPage(c)
	if total := len(a.Lanes.Rows()); len(lanes) < total {
		borderStatus = fmt.Sprintf("lanes %d-%d of %d", first+1, first+len(lanes), total)
	}
	return a.lines, borderStatus
}
