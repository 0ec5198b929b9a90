package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

// option modifies the lane that newLane builds.
type option func(*ledger.LaneState)

// newLane returns running lane 7 with one verify command and no iterations, modified by options in order.
func newLane(options ...option) *ledger.LaneState {
	lane := &ledger.LaneState{State: ledger.StateRunning, Head: "base", Prepared: true}
	lane.ID = "7-test"
	lane.BaseBranch = "main"
	lane.BaseCommit = "base"
	lane.Settings.Verify = config.List{"test"}
	lane.Settings.Review = config.ReviewOff
	for _, apply := range options {
		apply(lane)
	}
	return lane
}

func withState(state ledger.State, reason ledger.Reason) option {
	return func(lane *ledger.LaneState) {
		lane.State = state
		lane.Reason = reason
	}
}

func withLimits(limits config.Limits) option {
	return func(lane *ledger.LaneState) { lane.Settings.Limits = limits }
}

// withIteration appends a finished iteration. It sets the number, and the commit if the outcome has one.
func withIteration(it ledger.IterationSummary) option {
	return func(lane *ledger.LaneState) {
		it.N = len(lane.Iterations) + 1
		if it.Outcome == ledger.OutcomeCommitted {
			it.Commit = fmt.Sprint("commit", it.N)
			lane.Head = it.Commit
		}
		lane.Iterations = append(lane.Iterations, it)
		lane.LastDetail = ledger.IterationDetail{}
	}
}

func withOutcome(outcome ledger.Outcome, failure ledger.Failure) option {
	return withIteration(ledger.IterationSummary{Outcome: outcome, Failure: failure})
}

func withCommit(lane *ledger.LaneState) { withOutcome(ledger.OutcomeCommitted, "")(lane) }

func withUnchanged(lane *ledger.LaneState) { withOutcome(ledger.OutcomeUnchanged, "")(lane) }

func withFailure(lane *ledger.LaneState) {
	withOutcome(ledger.OutcomeShelved, ledger.FailureAgent)(lane)
}

func withRepair(lane *ledger.LaneState) {
	withOutcome(ledger.OutcomeRepairing, ledger.FailureVerify)(lane)
}

func withDoneClaim(lane *ledger.LaneState) { lane.LastDetail.Result.Done = true }

func withStopRequest(lane *ledger.LaneState) { lane.Stopping = true }

func withPush(lane *ledger.LaneState) { lane.Settings.Push = true }

func withRewind(lane *ledger.LaneState) { lane.InitialTreeIteration = len(lane.Iterations) }

func withInstruction(lane *ledger.LaneState) {
	lane.Instructions = append(lane.Instructions, ledger.Instruction{Text: "add a changelog"})
}

func withBlockingQuestion(lane *ledger.LaneState) {
	lane.Questions = append(lane.Questions, ledger.QuestionRecord{Question: ledger.Question{Text: "Which API?", Blocking: true}, N: 1})
}

func withEvidence(missing ...string) option {
	return func(lane *ledger.LaneState) {
		lane.Evidence = ledger.Evidence{Commit: lane.Head, AfterIteration: len(lane.Iterations), Missing: missing}
	}
}

func withReviewMode(mode string) option {
	return func(lane *ledger.LaneState) { lane.Settings.Review = mode }
}

func withAuxiliaryCall(call ledger.AuxiliaryCall) option {
	return func(lane *ledger.LaneState) {
		call.Commit = lane.Head
		call.AfterIteration = len(lane.Iterations)
		lane.AuxiliaryCalls = append(lane.AuxiliaryCalls, call)
	}
}

func withVerdict(verdict ledger.Verdict) option {
	return withAuxiliaryCall(ledger.AuxiliaryCall{Role: ledger.RoleReview, Review: ledger.ReviewResult{Verdict: verdict}})
}

// formatStop returns "STATE REASON", or "" for nil.
func formatStop(stop *policy.Stop) string {
	if stop == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(stop.State, " ", stop.Reason))
}

func assertEqual[T comparable](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: actual %v, expected %v", name, actual, expected)
	}
}

func assertContains(t *testing.T, actual, expected string) {
	t.Helper()
	if !strings.Contains(actual, expected) {
		t.Errorf("%q does not contain %q", actual, expected)
	}
}
