package policy_test

import (
	"errors"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestCanResume_ReturnsRefusalKind(t *testing.T) {
	const accepted policy.RefusalKind = 0
	stopped := withState(ledger.StateStopped, ledger.ReasonUser)
	done := withState(ledger.StateDone, ledger.ReasonGoalMet)
	asking := withState(ledger.StateAsking, "")
	crashed := withState(ledger.StateCrashed, "")
	oneIteration := withLimits(config.Limits{Iterations: 1})
	awaitingAnswer := func(lane *ledger.LaneState) { lane.AwaitingAnswer = true }
	cause := errors.New("cause")

	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		input    policy.ResumeInput
		expected policy.RefusalKind
	}{
		"running":                        {lane: newLane(), expected: policy.RefusalAlreadyActive},
		"paused at a limit":              {lane: newLane(withState(ledger.StatePaused, ""), withCommit, oneIteration), expected: accepted},
		"stopped":                        {lane: newLane(stopped), expected: accepted},
		"failed":                         {lane: newLane(withState(ledger.StateFailed, ledger.ReasonFailureStreak)), expected: accepted},
		"done":                           {lane: newLane(done), expected: policy.RefusalDone},
		"done with an instruction":       {lane: newLane(done, withInstruction), expected: accepted},
		"done, instruction and limit":    {lane: newLane(done, withInstruction, withCommit, oneIteration), expected: policy.RefusalLimitReached},
		"asking":                         {lane: newLane(asking, withBlockingQuestion), expected: policy.RefusalAwaitingAnswer},
		"asking and answered":            {lane: newLane(asking), expected: accepted},
		"stopped with a question":        {lane: newLane(stopped, withBlockingQuestion), expected: policy.RefusalAwaitingAnswer},
		"crashed with a question":        {lane: newLane(crashed, withBlockingQuestion), expected: accepted},
		"limit":                          {lane: newLane(stopped, withCommit, oneIteration), expected: policy.RefusalLimitReached},
		"limit after a crash":            {lane: newLane(crashed, withCommit, oneIteration), expected: accepted},
		"limit with a pending push":      {lane: newLane(stopped, withCommit, oneIteration, withPush), expected: accepted},
		"limit with changes to shelve":   {lane: newLane(stopped, withRepair, oneIteration), expected: accepted},
		"limit with intentional changes": {lane: newLane(asking, withRepair, awaitingAnswer, oneIteration), expected: policy.RefusalLimitReached},
		"limit removed":                  {newLane(stopped, withCommit, oneIteration), policy.ResumeInput{Settings: &config.Settings{}}, accepted},
		"unreadable ledger":              {newLane(stopped), policy.ResumeInput{LedgerErr: cause}, policy.RefusalUnreadableLedger},
	} {
		actual := accepted
		if refusal := policy.CanResume(test.lane, test.input); refusal != nil {
			actual = refusal.Kind
			assertEqual(t, name+": has a message", refusal.Message() != "", true)
		}
		assertEqual(t, name, actual, test.expected)
	}
}

func TestCanResume_MessageNamesRemedy(t *testing.T) {
	for expected, lane := range map[string]*ledger.LaneState{
		"nightlane answer 7.1 CHOICE": newLane(withState(ledger.StateAsking, ""), withBlockingQuestion),
		"nightlane steer 7 ":          newLane(withState(ledger.StateDone, ledger.ReasonGoalMet)),
		"nightlane resume 7 --max-iterations 2": newLane(
			withState(ledger.StateStopped, ledger.ReasonUser), withCommit, withLimits(config.Limits{Iterations: 1})),
	} {
		assertContains(t, policy.CanResume(lane, policy.ResumeInput{}).Message(), expected)
	}
}

func TestCanResume_DoesNotModifyLane(t *testing.T) {
	lane := newLane(withLimits(config.Limits{Iterations: 1}))
	policy.CanResume(lane, policy.ResumeInput{Settings: &config.Settings{}})
	assertEqual(t, "limits", lane.Settings.Limits, config.Limits{Iterations: 1})
}

func TestCanAutoResume_AcceptsOnlyUnattendedCauses(t *testing.T) {
	crewStartedAt := time.Date(2030, 1, 1, 22, 0, 0, 0, time.UTC)
	endedAfter := func(d time.Duration) option {
		return func(lane *ledger.LaneState) { lane.EndedAt = crewStartedAt.Add(d) }
	}
	crashedTimes := func(count int) option {
		return func(lane *ledger.LaneState) {
			lane.State = ledger.StateCrashed
			lane.CrashCount = count
		}
	}
	archived := func(lane *ledger.LaneState) { lane.ArchivedAt = crewStartedAt }
	interrupted := withState(ledger.StateStopped, ledger.Reason(ledger.FailureInterrupted))
	signedOut := withState(ledger.StateFailed, ledger.Reason(ledger.FailureAuth))

	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		expected bool
	}{
		"interrupted":                {newLane(interrupted), true},
		"budget":                     {newLane(withState(ledger.StateStopped, ledger.Reason(ledger.FailureBudget))), true},
		"second crash":               {newLane(crashedTimes(2)), true},
		"third crash":                {newLane(crashedTimes(3)), false},
		"signed out before the crew": {newLane(signedOut, endedAfter(-time.Minute)), true},
		"signed out during the crew": {newLane(signedOut, endedAfter(time.Minute)), false},
		"stopped by the user":        {newLane(withState(ledger.StateStopped, ledger.ReasonUser)), false},
		"paused":                     {newLane(withState(ledger.StatePaused, ledger.ReasonUser)), false},
		"archived":                   {newLane(interrupted, archived), false},
		"refused by CanResume":       {newLane(interrupted, withBlockingQuestion), false},
	} {
		assertEqual(t, name, policy.CanAutoResume(test.lane, crewStartedAt), test.expected)
	}
}
