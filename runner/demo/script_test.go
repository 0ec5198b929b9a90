package demo

import (
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestLoadScript_EveryLaneEndsWithDoneResult(t *testing.T) {
	script, err := loadScript()
	if err != nil || len(script.Lanes) == 0 {
		t.Fatalf("loadScript returned %d lanes and error %v", len(script.Lanes), err)
	}
	for _, lane := range script.Lanes {
		if result := lane.Turns[len(lane.Turns)-1].Result; !result.Success || !result.Done {
			t.Errorf("%s: last result = %+v, expected success and done", lane.Goal, result)
		}
	}
}

func TestSelectTurn_AfterFailuresAndInterruptions(t *testing.T) {
	var script laneScript
	for _, summary := range []string{"first", "second", "third"} {
		script.Turns = append(script.Turns, turnScript{Result: ledger.Result{Summary: summary}})
	}
	var (
		committed    = ledger.IterationSummary{Outcome: ledger.OutcomeCommitted}
		verifyFailed = ledger.IterationSummary{Outcome: ledger.OutcomeRepairing, Failure: ledger.FailureVerify}
		agentFailed  = ledger.IterationSummary{Outcome: ledger.OutcomeShelved, Failure: ledger.FailureAgent}
		interrupted  = ledger.IterationSummary{Outcome: ledger.OutcomeRetrying, Failure: ledger.FailureInterrupted}
		killed       = ledger.IterationSummary{Outcome: ledger.OutcomeShelved, Failure: ledger.FailureInterrupted}
	)
	for name, test := range map[string]struct {
		finished []ledger.IterationSummary
		expected string
	}{
		"agent failure advances":        {finished: []ledger.IterationSummary{agentFailed}, expected: "second"},
		"interrupted repair runs again": {finished: []ledger.IterationSummary{committed, verifyFailed, interrupted}, expected: "third"},
		"killed repair rolls back":      {finished: []ledger.IterationSummary{committed, verifyFailed, killed}, expected: "second"},
		"after the last turn":           {finished: []ledger.IterationSummary{committed, committed, committed}, expected: "Nothing more is scripted"},
	} {
		if actual := script.selectTurn(test.finished).Result.Summary; actual != test.expected {
			t.Errorf("%s: turn = %q, expected %q", name, actual, test.expected)
		}
	}
}
