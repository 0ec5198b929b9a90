package panes

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

func TestHeader_KeepsCostAndPendingCountWhenNarrow(t *testing.T) {
	lanes := make([]status.Lane, 2)
	lanes[0].State = ledger.StateFailed
	lanes[0].Usage.Cost = ledger.KnownCost(1)
	lanes[1].State = ledger.StateRunning
	lanes[1].Settings.Limits.Cost = 4
	// The unused limit of a finished lane is not part of the budget.
	lanes[0].Settings.Limits.Cost = 9
	summary := NewSummary(lanes, nil, 0, time.Now())
	summary.PendingCount = 1
	for width := 40; width <= 200; width++ {
		line := ansi.Strip(Header{Repository: strings.Repeat("仓库", 9), Summary: summary}.Draw(darkTheme(t), width))
		if !strings.Contains(line, "$1.00 of $5.00") || !strings.Contains(line, "NEEDS YOU 1") {
			t.Errorf("at %d columns: %q", width, line)
		}
	}
	lanes[0].State = ledger.StateRunning
	lanes[0].Settings.Limits.Cost = 0
	if NewSummary(lanes, nil, 0, time.Now()).Budget.Known {
		t.Error("Budget is known although a running lane has no cost limit")
	}
}

func TestMergeSummaries_MarksPartialCost(t *testing.T) {
	lanes := make([]status.Lane, 2)
	lanes[0].Usage.Cost = ledger.KnownCost(1)
	lanes[1].Iterations = []ledger.IterationSummary{{N: 1}}
	summary := MergeSummaries([]Repository{{Summary: NewSummary(lanes[:1], nil, 0, time.Now())}, {Summary: NewSummary(lanes[1:], nil, 0, time.Now())}})
	if title := (Header{Summary: summary}).Title(); !strings.HasSuffix(title, "at least $1.00") {
		t.Errorf("the title is %q", title)
	}
}

func TestHeaderTitle_RemovesControlSequences(t *testing.T) {
	if title := (Header{Repository: "a\a\x1b]0;b\ac\n"}).Title(); title != "nightlane ac" {
		t.Errorf("the title is %q", title)
	}
}

func TestHeader_MarksPartialCost(t *testing.T) {
	known, unknown := newLaneRow("1-a", ledger.StateDone), newLaneRow("2-b", ledger.StateDone)
	known.Usage.Cost = ledger.KnownCost(1.5)
	unknown.Iterations = []ledger.IterationSummary{{N: 1}}
	if line := ansi.Strip(Header{Summary: NewSummary([]status.Lane{known.Lane, unknown.Lane}, nil, 0, time.Now())}.Draw(darkTheme(t), 80)); !strings.Contains(line, "at least $1.50") {
		t.Errorf("the header is %q", line)
	}
}
