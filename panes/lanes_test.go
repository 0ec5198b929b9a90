package panes

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestLanes_SelectionIsVisible(t *testing.T) {
	var rows []LaneRow
	for n := range 30 {
		rows = append(rows, newLaneRow(fmt.Sprintf("%d-lane", n), ledger.StateDone))
	}
	for n := range rows {
		page := Lanes{Rows: rows, Selected: n, Headings: true}.Draw(darkTheme(t), Size{Width: 100, Height: 5})
		if len(page) != 5 || !strings.Contains(stripStyles(page), "▌ "+rows[n].ID) {
			t.Fatalf("with lane %d selected:\n%s", n, stripStyles(page))
		}
	}
}

func TestLanes_DurationAdvancesOnlyWhileRunning(t *testing.T) {
	now := time.Now()
	for state, expected := range map[ledger.State]string{ledger.StateRunning: "1h01m", ledger.StatePaused: "1m05s", ledger.StateStopped: "1m05s"} {
		l := newLaneRow("1-a", state)
		l.ActiveDuration = 65 * time.Second
		l.UpdatedAt = now.Add(-time.Hour)
		if row := stripStyles(Lanes{Rows: []LaneRow{l}, Now: now}.Draw(darkTheme(t), Size{Width: 120, Height: 1})); !strings.Contains(row, expected) {
			t.Errorf("expected %s in %q", expected, row)
		}
	}
}

func TestLanesLegend_ExplainsVisibleColumns(t *testing.T) {
	lane := newLaneRow("1-a", ledger.StateDone)
	lane.Iterations = []ledger.IterationSummary{{Outcome: ledger.OutcomeShelved}, {Outcome: ledger.OutcomeCommitted}, {HasQuestion: true}}
	for width, expected := range map[int]string{
		minWidthForMarkers:     "+ committed, x shelved, ? question",
		minWidthForCommits:     "state, iterations, commits, gates, cost",
		minWidthForCommits - 1: "",
	} {
		if actual := (Lanes{Rows: []LaneRow{lane}}).FormatLegend(Size{Width: width}); actual != expected {
			t.Errorf("width %d: legend = %q, expected %q", width, actual, expected)
		}
	}
}
