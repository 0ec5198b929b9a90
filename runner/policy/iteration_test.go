package policy_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestNextRole_RepairsPendingProblems(t *testing.T) {
	conflict := func(lane *ledger.LaneState) { lane.LandingConflict = &ledger.LandingConflict{} }
	initialTree := func(lane *ledger.LaneState) { lane.InitialTree = "tree" }
	changesRequested := withVerdict(ledger.VerdictRequestChanges)
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		expected ledger.Role
	}{
		"after a commit":             {newLane(withCommit), ledger.RoleWork},
		"after a failed gate":        {newLane(withRepair), ledger.RoleRepair},
		"gating review":              {newLane(withReviewMode(config.ReviewGate), withCommit, changesRequested), ledger.RoleRepair},
		"advisory review":            {newLane(withReviewMode(config.ReviewAdvisory), withCommit, changesRequested), ledger.RoleWork},
		"landing conflict":           {newLane(conflict, initialTree), ledger.RoleRepair},
		"landing conflict attempted": {newLane(conflict), ledger.RoleWork},
	} {
		assertEqual(t, name, policy.NextRole(test.lane), test.expected)
	}
}

func TestActionAfterAgent_RetriesExternalFailures(t *testing.T) {
	for _, test := range []struct {
		failure            ledger.Failure
		interruptedBySteer bool
		expected           policy.AgentAction
	}{
		{"", false, policy.AgentActionRunGates},
		{"", true, policy.AgentActionRunGates},
		{ledger.FailureRateLimit, false, policy.AgentActionRetry},
		{ledger.FailureAuth, false, policy.AgentActionRetry},
		{ledger.FailureInterrupted, true, policy.AgentActionRetry},
		{ledger.FailureInterrupted, false, policy.AgentActionShelve},
		{ledger.FailureAgent, true, policy.AgentActionShelve},
		{ledger.FailureIdleTimeout, false, policy.AgentActionShelve},
	} {
		assertEqual(t, string(test.failure), policy.ActionAfterAgent(test.failure, test.interruptedBySteer), test.expected)
	}
}

func TestActionAfterGates_ReturnsNextAction(t *testing.T) {
	changes := policy.StagedWork{Tree: "tree", HasChanges: true}
	highRisk := policy.StagedWork{Tree: "tree", HasChanges: true, HasHighRiskPaths: true}
	confirmed := func(tree string) option {
		return func(lane *ledger.LaneState) {
			lane.Questions = []ledger.QuestionRecord{{N: 1, Tree: tree, Reply: ledger.Reply{N: 1, Letter: "A"}}}
		}
	}
	passingHead := func(lane *ledger.LaneState) { lane.Checks = []ledger.Check{{Passed: true}} }
	for name, test := range map[string]struct {
		lane       *ledger.LaneState
		work       policy.StagedWork
		failure    ledger.Failure
		claimsDone bool
		expected   policy.GateAction
	}{
		"failed gate":            {lane: newLane(), work: highRisk, failure: ledger.FailureVerify, expected: policy.GateActionNone},
		"changes":                {lane: newLane(), work: changes, expected: policy.GateActionCommit},
		"high risk":              {lane: newLane(), work: highRisk, expected: policy.GateActionConfirm},
		"high risk, confirmed":   {lane: newLane(confirmed("tree")), work: highRisk, expected: policy.GateActionCommit},
		"another tree confirmed": {lane: newLane(confirmed("other")), work: highRisk, expected: policy.GateActionConfirm},
		"no changes":             {lane: newLane(), expected: policy.GateActionNone},
		"claim, head unverified": {lane: newLane(), claimsDone: true, expected: policy.GateActionVerifyHead},
		"claim, head verified":   {lane: newLane(passingHead), claimsDone: true, expected: policy.GateActionNone},
	} {
		it := &ledger.Iteration{IterationSummary: ledger.IterationSummary{N: 1, Failure: test.failure}}
		it.Result.Done = test.claimsDone
		assertEqual(t, name, policy.ActionAfterGates(test.lane, it, test.work), test.expected)
	}
}

func TestIterationOutcome_RepairsOrShelvesFailures(t *testing.T) {
	unprepared := func(lane *ledger.LaneState) { lane.Prepared = false }
	verifyFailed := ledger.IterationSummary{Failure: ledger.FailureVerify}
	for name, test := range map[string]struct {
		lane      *ledger.LaneState
		iteration ledger.IterationSummary
		expected  ledger.Outcome
	}{
		"commit":            {newLane(), ledger.IterationSummary{Commit: "commit"}, ledger.OutcomeCommitted},
		"no changes":        {newLane(), ledger.IterationSummary{}, ledger.OutcomeUnchanged},
		"first failure":     {newLane(), verifyFailed, ledger.OutcomeRepairing},
		"first repair":      {newLane(withRepair), verifyFailed, ledger.OutcomeRepairing},
		"last repair":       {newLane(withRepair, withRepair), verifyFailed, ledger.OutcomeShelved},
		"worktree replaced": {newLane(unprepared), verifyFailed, ledger.OutcomeShelved},
		"scope violation":   {newLane(), ledger.IterationSummary{Failure: ledger.FailureScopeViolation}, ledger.OutcomeShelved},
		"worse metric":      {newLane(), ledger.IterationSummary{Failure: ledger.FailureMetricWorse}, ledger.OutcomeShelved},
	} {
		assertEqual(t, name, policy.IterationOutcome(test.lane, &ledger.Iteration{IterationSummary: test.iteration}), test.expected)
	}
}
