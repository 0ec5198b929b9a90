package ledger

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// newDetailedEvent finishes iteration n with a detail that identifies it and is larger than the read buffer.
func newDetailedEvent(n int, outcome Outcome, conclusion string) Event {
	e := newFinishedEvent(n, outcome)
	e.Iteration.Result = Result{Summary: fmt.Sprint("第", n), State: strings.Repeat("x", 5000*n), Conclusion: conclusion}
	e.Iteration.Checks[0].Log = fmt.Sprint(n, ".log")
	if outcome == OutcomeCommitted {
		e.Iteration.Commit = fmt.Sprint("c", n)
	}
	return e
}

func TestHistoryUpdate_MatchesReadHistory(t *testing.T) {
	w := createLedger(t)
	var history History
	for _, e := range []Event{
		newDetailedEvent(1, OutcomeCommitted, ""),
		newDetailedEvent(2, OutcomeRepairing, ""),
		newDetailedEvent(2, OutcomeShelved, ""),
		newDetailedEvent(3, OutcomeCommitted, ""),
		newDetailedEvent(4, OutcomeCommitted, ""),
		{Type: EventRewound, N: 1, Commit: "c1", Paths: []string{"c1"}},
		newDetailedEvent(5, OutcomeCommitted, ""),
	} {
		appendEvents(t, w, e)
		requireNoError(t, history.Update(&w.State))
		requireNoError(t, w.Close())
		var err error
		w, err = OpenWriter(w.State.file.path)
		requireNoError(t, err)
		if expected, err := w.State.ReadHistory(); err != nil || !reflect.DeepEqual(history, expected) {
			t.Fatalf("after event %d: updated history differs from ReadHistory(); error = %v", w.State.Seq, err)
		}
	}
	requireNoError(t, w.Close())

	var actual []string
	for _, it := range history {
		actual = append(actual, fmt.Sprintf("%s %d %s %t", it.Result.Summary, len(it.Result.State), it.Outcome, it.Rewound))
	}
	expected := []string{
		"第1 5000 committed false",
		"第2 10000 shelved true",
		"第3 15000 committed true",
		"第4 20000 committed true",
		"第5 25000 committed false",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("history = %q, expected %q", actual, expected)
	}
}

func TestRewind_RestoresChecksAndConclusion(t *testing.T) {
	w := createLedger(t,
		newDetailedEvent(1, OutcomeUnchanged, "early"),
		newDetailedEvent(2, OutcomeCommitted, ""),
		newDetailedEvent(3, OutcomeCommitted, "late"),
		newDetailedEvent(4, OutcomeCommitted, ""))
	if actual := w.State.Conclusion.Conclusion; actual != "late" {
		t.Fatalf("conclusion before the rewind = %q", actual)
	}
	appendEvents(t, w, Event{Type: EventRewound, N: 2, Commit: "c2", Paths: []string{"c2"}})
	r, err := Load(w.State.file.path)
	requireNoError(t, err)
	if lane := r.State; lane.Conclusion.Conclusion != "early" || len(lane.Checks) != 1 || lane.Checks[0].Log != "2.log" {
		t.Errorf("conclusion = %q, checks = %+v", lane.Conclusion.Conclusion, lane.Checks)
	}
}

func TestReadIteration_FailsIfLedgerWasEdited(t *testing.T) {
	w := createLedger(t,
		newDetailedEvent(1, OutcomeCommitted, ""),
		newDetailedEvent(2, OutcomeCommitted, ""),
		newDetailedEvent(3, OutcomeCommitted, ""))
	data, err := os.ReadFile(w.State.file.path)
	requireNoError(t, err)
	withoutFirstIteration := slices.Concat(data[:w.State.Iterations[0].Offset], data[w.State.Iterations[1].Offset:])
	requireNoError(t, os.WriteFile(w.State.file.path, withoutFirstIteration, 0o600))
	if it, err := w.State.ReadIteration(1); err == nil || it.Result.Summary != "" {
		t.Errorf("summary = %q, error = %v; expected no summary and an error", it.Result.Summary, err)
	}
}
