package panes

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestGridAndTimeline_FitEverySize(t *testing.T) {
	theme := darkTheme(t)
	now := time.Now()
	rows := make([]LaneRow, 7)
	for i := range rows {
		l := newLaneRow(hostileText, ledger.StateRunning)
		l.CreatedAt = now.Add(-time.Duration(i*i) * time.Hour)
		l.Iterations = []ledger.IterationSummary{{N: 1, StartedAt: l.CreatedAt, EndedAt: now, Usage: ledger.Usage{Cost: ledger.KnownCost(1)}}}
		rows[i] = l
	}
	for width := 0; width < 210; width += 7 {
		for height := 0; height < 50; height += 3 {
			size := Size{Width: width, Height: height}
			grid := NewGrid(len(rows), size)
			var tiles [][]string
			for i := range min(grid.TileCount(), len(rows)) {
				tiles = append(tiles, grid.DrawTile(theme, Stream{Lane: &rows[i], AtEnd: true, Compact: true}, i, i == 0))
			}
			for _, line := range append(grid.Join(tiles), Timeline{Rows: rows, Now: now}.Draw(theme, size)...) {
				if width > 70 && ansi.StringWidth(line) > width || strings.ContainsAny(sgrPattern().ReplaceAllString(line, ""), "\x1b\a\r\n") {
					t.Fatalf("at %v: %q", size, line)
				}
			}
		}
	}
}
