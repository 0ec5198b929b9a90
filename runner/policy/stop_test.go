package policy_test

import (
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestStopCondition_ReturnsStateAndReason(t *testing.T) {
	goalMet := func(options ...option) *ledger.LaneState {
		return newLane(append([]option{withCommit, withDoneClaim, withEvidence()}, options...)...)
	}
	oneIteration := withLimits(config.Limits{Iterations: 1})
	twoFailures := withLimits(config.Limits{Failures: 2})
	resumed := func(lane *ledger.LaneState) { lane.ResumedAtIteration = len(lane.Iterations) }
	suspended := func(lane *ledger.LaneState) { lane.StopReason = ledger.Reason(ledger.FailureInterrupted) }
	uncounted := withIteration(ledger.IterationSummary{Outcome: ledger.OutcomeShelved, Failure: ledger.FailureInterrupted, Uncounted: true})
	regression := withIteration(ledger.IterationSummary{Outcome: ledger.OutcomeShelved, Failure: ledger.FailureMetricWorse, Metric: new(1.0)})
	unmeasured := withOutcome(ledger.OutcomeShelved, ledger.FailureMetricWorse)

	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		expected string
	}{
		"new lane":                        {newLane(), ""},
		"question":                        {goalMet(withBlockingQuestion), "asking"},
		"question and stop":               {newLane(withBlockingQuestion, withStopRequest), "stopped user"},
		"goal met":                        {goalMet(), "done goal_met"},
		"claim without evidence":          {newLane(withCommit, withDoneClaim), ""},
		"claim with missing evidence":     {newLane(withCommit, withDoneClaim, withEvidence("no test")), ""},
		"claim with earlier evidence":     {goalMet(withUnchanged, withDoneClaim), ""},
		"claim before a rewind":           {goalMet(withRewind), ""},
		"goal met with an instruction":    {goalMet(withInstruction), ""},
		"goal met, instruction and limit": {goalMet(withInstruction, oneIteration), "done goal_met"},
		"goal met, instruction and stop":  {goalMet(withInstruction, withStopRequest), "done goal_met"},
		"goal met with requested changes": {goalMet(withReviewMode(config.ReviewGate), withVerdict(ledger.VerdictRequestChanges)), ""},
		"one unchanged":                   {newLane(withUnchanged), ""},
		"two unchanged":                   {newLane(withUnchanged, withUnchanged), "done nothing_to_do"},
		"two unchanged and instruction":   {newLane(withUnchanged, withUnchanged, withInstruction), ""},
		"unchanged across a resume":       {newLane(withUnchanged, resumed, withUnchanged), ""},
		"unchanged across a rewind":       {newLane(withUnchanged, withRewind, withUnchanged), ""},
		"stop by the crew":                {newLane(withStopRequest, suspended), "stopped interrupted"},
		"failure streak":                  {newLane(twoFailures, withFailure, withFailure), "failed failure_streak"},
		"failures without a limit":        {newLane(withFailure, withFailure), ""},
		"failures across a commit":        {newLane(twoFailures, withFailure, withCommit, withFailure), ""},
		"failures across a resume":        {newLane(twoFailures, withFailure, resumed, withFailure), ""},
		"failures that do not count":      {newLane(twoFailures, withFailure, uncounted, regression, withRepair), ""},
		"failures across uncounted":       {newLane(twoFailures, withFailure, uncounted, withFailure), "failed failure_streak"},
		"metric without a value":          {newLane(twoFailures, unmeasured, unmeasured), "failed failure_streak"},
		"iteration limit":                 {newLane(withCommit, oneIteration), "stopped max_iterations"},
	} {
		assertEqual(t, name, formatStop(policy.StopCondition(test.lane, policy.Spending{})), test.expected)
	}
}

func TestStopConditions_ApplySpending(t *testing.T) {
	lane := newLane(withLimits(config.Limits{Time: config.Duration(time.Hour)}))
	for spending, expected := range map[policy.Spending]string{
		{ActiveDuration: time.Minute}:                      "",
		{ActiveDuration: time.Hour}:                        "stopped max_time",
		{BudgetExhausted: true}:                            "stopped budget",
		{ActiveDuration: time.Hour, BudgetExhausted: true}: "stopped max_time",
	} {
		assertEqual(t, "StopCondition", formatStop(policy.StopCondition(lane, spending)), expected)
		assertEqual(t, "SpendingStopCondition", formatStop(policy.SpendingStopCondition(lane, spending)), expected)
	}
}

func TestSpendingStopCondition_IgnoresIterationLimit(t *testing.T) {
	lane := newLane(withCommit, withLimits(config.Limits{Iterations: 1}))
	assertEqual(t, "stop", formatStop(policy.SpendingStopCondition(lane, policy.Spending{})), "")
}

func TestStopCondition_DetailNamesWhatIsUnresolved(t *testing.T) {
	failingHead := func(lane *ledger.LaneState) { lane.Checks = []ledger.Check{{Command: "test", ExitCode: 1}} }
	notReproduced := func(lane *ledger.LaneState) { lane.Evidence.Flags = []ledger.Flag{ledger.FlagNotReproduced} }
	for expected, lane := range map[string]*ledger.LaneState{
		"`test` failed":  newLane(withUnchanged, withUnchanged, failingHead),
		"no test":        newLane(withUnchanged, withUnchanged, withEvidence("no test")),
		"not reproduced": newLane(withCommit, withDoneClaim, withEvidence(), notReproduced),
	} {
		assertContains(t, policy.StopCondition(lane, policy.Spending{}).Detail, expected)
	}
}

func TestNeedsEvidence_OncePerClaim(t *testing.T) {
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		expected bool
	}{
		"no claim":                {newLane(withCommit), false},
		"claim":                   {newLane(withCommit, withDoneClaim), true},
		"claim that was rejected": {newLane(withCommit, withDoneClaim, withEvidence("no test")), false},
		"repeated claim":          {newLane(withCommit, withEvidence("no test"), withUnchanged, withDoneClaim), true},
		"claim of a failure":      {newLane(withRepair, withDoneClaim), false},
		"claim with a question":   {newLane(withCommit, withDoneClaim, withBlockingQuestion), false},
	} {
		assertEqual(t, name, policy.NeedsEvidence(test.lane), test.expected)
	}
}

func TestApplyPushFailure_ReplacesStopIfPushIsPending(t *testing.T) {
	pushed := func(lane *ledger.LaneState) { lane.PushedCommit = lane.Head }
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		state    ledger.State
		expected string
	}{
		"push disabled":  {newLane(withCommit), ledger.StateDone, "done"},
		"no commit":      {newLane(withPush), ledger.StateDone, "done"},
		"pushed":         {newLane(withPush, withCommit, pushed), ledger.StateDone, "done"},
		"pending":        {newLane(withPush, withCommit), ledger.StateDone, "failed push_failed"},
		"already failed": {newLane(withPush, withCommit), ledger.StateFailed, "failed"},
		"asking":         {newLane(withPush, withCommit), ledger.StateAsking, "asking"},
	} {
		actual := policy.ApplyPushFailure(test.lane, &policy.Stop{State: test.state}, "push.log")
		assertEqual(t, name, formatStop(actual), test.expected)
	}
}
