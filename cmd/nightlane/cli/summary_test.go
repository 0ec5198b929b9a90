package cli

import (
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

// newEndedLane returns a lane that has ended in state after one iteration without a commit.
func newEndedLane(state ledger.State, reason ledger.Reason) status.Lane {
	var lane status.Lane
	lane.ID = "7-fix"
	lane.Settings = config.Defaults().Settings
	lane.State = state
	lane.Reason = reason
	lane.Iterations = []ledger.IterationSummary{{N: 1, Role: ledger.RoleWork, Outcome: ledger.OutcomeShelved}}
	return lane
}

func TestFormatGates_ListsOnlyFailedCommands(t *testing.T) {
	lane := newEndedLane(ledger.StateStopped, ledger.ReasonUser)
	assertEqual(t, "no command", formatGates(lane), "unverified: the lane has no verify command")

	lane.Settings.Verify = []string{"lint", "test"}
	lane.Checks = []ledger.Check{{Command: "lint", Passed: true}, {Command: "test"}}
	assertEqual(t, "one failure", formatGates(lane), "fail: test")

	lane.Checks[1].Passed = true
	assertEqual(t, "no failure", formatGates(lane), "pass: lint; test")
}

func TestFormatResumeHint_SuggestsCommandThatApplies(t *testing.T) {
	stopped := newEndedLane(ledger.StateStopped, ledger.ReasonUser)
	assertEqual(t, "stopped", formatResumeHint(stopped), "to continue, run: nightlane resume 7")

	archived := stopped
	archived.ArchivedAt = time.Unix(1, 0)
	assertEqual(t, "archived", formatResumeHint(archived), "to continue, run: nightlane resume 7")

	atLimit := newEndedLane(ledger.StateStopped, ledger.ReasonMaxIterations)
	atLimit.Settings.Limits.Iterations = 1
	assertEqual(t, "at a limit", formatResumeHint(atLimit), "to continue, run: nightlane resume 7 --max-iterations 2")

	assertContains(t, "done", formatResumeHint(newEndedLane(ledger.StateDone, ledger.ReasonGoalMet)), "nightlane steer 7")
}

func TestGetLanesExitError_FailureTakesPrecedence(t *testing.T) {
	done := newEndedLane(ledger.StateDone, "")
	asking := newEndedLane(ledger.StateAsking, "")
	crashed := newEndedLane(ledger.StateCrashed, "")
	assertEqual(t, "done", getLanesExitError([]status.Lane{done}), nil)
	assertEqual[error](t, "asking", getLanesExitError([]status.Lane{done, asking}), exitAsking)
	assertEqual[error](t, "crashed", getLanesExitError([]status.Lane{asking, crashed}), exitFailed)
}
