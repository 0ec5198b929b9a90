package panes

import (
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

func TestFormatActivitySince_IncludesAuxiliaryCalls(t *testing.T) {
	leftAt := time.Date(2027, 1, 1, 23, 0, 0, 0, time.UTC)
	usd := func(n float64) ledger.Usage { return ledger.Usage{Cost: ledger.Cost{USD: n, Known: true}} }
	l := status.Lane{LaneState: ledger.LaneState{
		Usage:          usd(7),
		Iterations:     []ledger.IterationSummary{{EndedAt: leftAt.Add(-time.Hour), Usage: usd(4)}, {EndedAt: leftAt.Add(time.Hour), Usage: usd(2)}},
		AuxiliaryCalls: []ledger.AuxiliaryCall{{At: leftAt.Add(time.Hour), Usage: usd(1)}},
	}}
	for from, expected := range map[time.Time]string{leftAt: "$3.00", {}: "$7.00"} {
		if actual := FormatActivitySince([]status.Lane{l}, from, leftAt.Add(2*time.Hour)); !strings.Contains(actual, expected) {
			t.Errorf("actual %q, expected %s in it", actual, expected)
		}
	}
}
