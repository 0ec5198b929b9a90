package brief

import (
	"os"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

func assertContains(t *testing.T, actual string, expected ...string) {
	t.Helper()
	for _, substring := range expected {
		if !strings.Contains(actual, substring) {
			t.Errorf("expected %q in:\n%.3000s", substring, actual)
		}
	}
}

func newIteration(summary ledger.IterationSummary, detail ledger.IterationDetail) ledger.Iteration {
	return ledger.Iteration{IterationSummary: summary, IterationDetail: detail}
}

func TestWriteIteration_DescribesLaneState(t *testing.T) {
	dir := store.LaneDir(t.TempDir())
	log := "\x1b[31mcause ```\n" + strings.Repeat("noise\n", 50_000) + "verdict\n"
	if err := os.WriteFile(dir.Path("log"), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	failedChecks := []ledger.Check{{Command: "make test", ExitCode: 2, Log: "log"}}
	result := ledger.Result{Success: true, Summary: "did it", Next: "the rest", State: "- [x] a\n- [ ] b"}
	committed := newIteration(ledger.IterationSummary{Outcome: ledger.OutcomeCommitted}, ledger.IterationDetail{Result: result})
	repairing := newIteration(ledger.IterationSummary{Outcome: ledger.OutcomeRepairing}, ledger.IterationDetail{Checks: failedChecks})
	shelved := newIteration(ledger.IterationSummary{Outcome: ledger.OutcomeShelved, Shelf: "refs/s"}, ledger.IterationDetail{})
	interrupted := newIteration(ledger.IterationSummary{Outcome: ledger.OutcomeRetrying, Size: ledger.Size{Files: 1}}, ledger.IterationDetail{})
	claimedDone := newIteration(ledger.IterationSummary{}, ledger.IterationDetail{Result: ledger.Result{Success: true, Done: true}})

	for name, tc := range map[string]struct {
		history  ledger.History
		checks   []ledger.Check
		expected []string
	}{
		"first iteration": {
			expected: []string{"iteration 1 of lane 7-a", "{{.N}} 目标", "met when: tests pass", "- go\n  left", "`make test`", "one small step"},
		},
		"failure on the base": {checks: failedChecks, expected: []string{"``````\ncause ```\n", "verdict\n``````"}},
		"repair":              {history: ledger.History{repairing}, expected: []string{"Start nothing new", failedChecks[0].DescribeFailure(), "cause", "verdict"}},
		"last repair":         {history: ledger.History{repairing, repairing}, expected: []string{"last attempt"}},
		"shelved":             {history: ledger.History{shelved}, expected: []string{"git show refs/s"}},
		"rejected claim":      {history: ledger.History{claimedDone}, checks: failedChecks, expected: []string{"not accepted", "verdict"}},
		"interrupted": {
			history:  ledger.History{committed, interrupted},
			expected: []string{"iteration 3 of", "Iteration 2 was interrupted", "Next: the rest", result.State, dir.NotesPath()},
		},
	} {
		t.Run(name, func(t *testing.T) {
			lane := &ledger.LaneState{Checks: tc.checks, Instructions: []ledger.Instruction{{Text: "go\nleft"}}}
			lane.ID = "7-a"
			lane.Settings = config.Settings{Verify: config.List{"make test"}, StopWhen: "tests pass"}
			for i := range tc.history {
				iteration := &tc.history[i]
				iteration.N = i + 1
				if iteration.Result.Done {
					lane.Evidence = ledger.Evidence{AfterIteration: iteration.N, Missing: []string{"a check failed"}}
				}
				lane.Iterations = append(lane.Iterations, iteration.IterationSummary)
				lane.LastDetail = iteration.IterationDetail
			}
			var actual strings.Builder
			if err := WriteIteration(&actual, lane, tc.history, dir, "{{.N}} 目标"); err != nil {
				t.Fatal(err)
			}
			if actual.Len() > 20_000 {
				t.Errorf("brief is %d bytes, expected at most 20000", actual.Len())
			}
			assertContains(t, actual.String(), tc.expected...)
		})
	}
}

func TestWriteIteration_StaysUnderSizeCeiling(t *testing.T) {
	const ceilingBytes = 16 << 10
	lane := &ledger.LaneState{}
	lane.Settings.Intent = config.IntentFeature
	lane.Settings.Verify = config.List{"go test ./..."}
	var output strings.Builder
	// One short note makes the brief include the heading and the introduction of its notes.
	history := ledger.History{newIteration(ledger.IterationSummary{N: 1}, ledger.IterationDetail{})}
	if err := WriteIteration(&output, lane, history, "/repo/.git/nightlane/lanes/1-a", ""); err != nil {
		t.Fatal(err)
	}
	totalBytes := output.Len() - len(RenderDigest(history)) + MaxDigestBytes + len(agent.ResultSchema)
	if totalBytes > ceilingBytes {
		t.Errorf("instructions, notes and schema total %d bytes, expected at most %d", totalBytes, ceilingBytes)
	}
}
