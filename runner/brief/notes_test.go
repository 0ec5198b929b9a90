package brief

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestRenderDigest_StaysWithinLimit(t *testing.T) {
	for _, paddingLength := range []int{0, 40, 20_000} {
		var history ledger.History
		padding := strings.Repeat("学", paddingLength)
		for n := 1; n <= 2000; n++ {
			result := ledger.Result{Summary: fmt.Sprintf("step %d.", n), Learnings: []string{fmt.Sprintf("lesson %d.", n) + padding}}
			history = append(history, newIteration(ledger.IterationSummary{N: n, Outcome: ledger.OutcomeCommitted}, ledger.IterationDetail{Result: result}))
			if n > 120 && n < 2000 {
				continue
			}
			digest := RenderDigest(history)
			if len(digest) > MaxDigestBytes || !utf8.ValidString(digest) {
				t.Fatalf("padding %d, iteration %d: digest of %d bytes is too long or not UTF-8", paddingLength, n, len(digest))
			}
			assertContains(t, digest, "lesson 1.", fmt.Sprintf("step %d.", n), fmt.Sprintf("lesson %d.", max(n-1, 1)))
		}
	}
}

func TestRenderLastNote_ExtendsNotes(t *testing.T) {
	lane := &ledger.LaneState{Instructions: []ledger.Instruction{{Text: "go left", DeliveredIteration: 2}, {Text: "queued"}}}
	var history ledger.History
	actual := RenderNotes(lane, history)
	for n := 1; n <= 3; n++ {
		lane.Iterations = append(lane.Iterations, ledger.IterationSummary{N: n, Outcome: ledger.OutcomeShelved, Shelf: "refs/s"})
		history = append(history, lane.LastFinished())
		actual += RenderLastNote(lane)
	}
	if expected := RenderNotes(lane, history); actual != expected {
		t.Errorf("actual:\n%s\nexpected:\n%s", actual, expected)
	}
	assertContains(t, actual, "unverified", "go left\n\n## Iteration 2: shelved", "`refs/s`")
}

func TestRenderNotes_ClosesOpenCodeFences(t *testing.T) {
	lane := &ledger.LaneState{Instructions: []ledger.Instruction{
		{Text: "use\n````go\nx()\n```", DeliveredIteration: 1},
		{Text: "```\nclosed\n```", DeliveredIteration: 1},
	}}
	result := ledger.Result{Learnings: []string{"run\n  ~~~sh\n  make"}, Next: "more"}
	history := ledger.History{newIteration(ledger.IterationSummary{N: 1}, ledger.IterationDetail{Result: result})}
	assertContains(t, RenderNotes(lane, history), "x()\n```\n````\n\n## From you", "closed\n```\n\n## Iteration 1", "  make\n  ~~~\n\nNext: more")
}
