package ledger

import (
	"path/filepath"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// createLedger returns a writer for a new ledger that contains a running lane, followed by events.
func createLedger(t *testing.T, events ...Event) *Writer {
	t.Helper()
	w, err := OpenWriter(filepath.Join(t.TempDir(), "ledger.jsonl"))
	requireNoError(t, err)
	t.Cleanup(func() { _ = w.file.Close() })
	spec := &Spec{ID: "1-精简", BaseCommit: "base", Settings: config.Settings{Verify: config.List{"test"}}}
	appendEvents(t, w, Event{Type: EventCreated, Spec: spec}, Event{Type: EventStarted})
	appendEvents(t, w, events...)
	return w
}

func appendEvents(t *testing.T, w *Writer, events ...Event) {
	t.Helper()
	for _, e := range events {
		requireNoError(t, w.Append(e))
	}
}

func newChecks(passed bool) []Check { return []Check{{Command: "test", Passed: passed}} }

// newFinishedEvent returns the last event of iteration n, which uses 10 tokens and costs $0.10.
func newFinishedEvent(n int, outcome Outcome) Event {
	it := &Iteration{}
	it.N = n
	it.Usage = Usage{Input: 4, Output: 6, Cost: KnownCost(0.1)}
	it.Outcome = outcome
	it.Uncounted = outcome == OutcomeRetrying
	it.Checks = newChecks(outcome == OutcomeCommitted)
	if outcome == OutcomeCommitted {
		it.Commit = "tip"
	}
	return Event{Type: EventIterationFinished, Iteration: it}
}

// newIterationEvents returns all events of the iteration that newFinishedEvent finishes.
func newIterationEvents(n int, outcome Outcome) []Event {
	finished := newFinishedEvent(n, outcome)
	return []Event{
		{Type: EventIterationStarted, Iteration: &Iteration{IterationSummary: IterationSummary{N: n}}},
		{Type: EventAgentExited, Iteration: &Iteration{IterationSummary: IterationSummary{N: n, Usage: finished.Iteration.Usage}}},
		finished,
	}
}
