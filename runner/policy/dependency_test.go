package policy_test

import (
	"fmt"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestDependencyStatus_MetOnlyByGoal(t *testing.T) {
	for _, test := range []struct {
		state    ledger.State
		reason   ledger.Reason
		expected policy.Dependency
	}{
		{ledger.StateDone, ledger.ReasonGoalMet, policy.DependencyMet},
		{ledger.StateDone, ledger.ReasonNothingToDo, policy.DependencyBlocked},
		{ledger.StateQueued, "", policy.DependencyActive},
		{ledger.StatePaused, ledger.ReasonUser, policy.DependencyActive},
		{ledger.StateAsking, "", policy.DependencyAsking},
		{ledger.StateStopped, ledger.ReasonMaxIterations, policy.DependencyBlocked},
		{ledger.StateCrashed, "", policy.DependencyBlocked},
	} {
		actual := policy.DependencyStatus(newLane(withState(test.state, test.reason)))
		assertEqual(t, fmt.Sprint(test.state, " ", test.reason), actual, test.expected)
	}
}
