package policy

import "github.com/nightlane/nightlane/runner/ledger"

// NextRole returns the role of the lane's next iteration.
func NextRole(lane *ledger.LaneState) ledger.Role {
	hasLandingConflict := lane.LandingConflict != nil && lane.InitialTree != ""
	if len(lane.PendingRepairs()) > 0 || lane.ChangesRequested() || hasLandingConflict {
		return ledger.RoleRepair
	}
	return ledger.RoleWork
}

// AgentAction is what a lane does with the worktree after the agent exits.
type AgentAction int

// The values of [AgentAction].
const (
	// AgentActionRunGates stages the changes and runs the gates on them.
	AgentActionRunGates AgentAction = iota + 1
	// AgentActionRetry keeps the changes for the next iteration, as [ledger.OutcomeRetrying].
	// The agent did not cause the failure, so the iteration does not count against any limit.
	AgentActionRetry
	// AgentActionShelve saves the changes to a ref and resets the worktree.
	AgentActionShelve
)

// ActionAfterAgent returns the action for an agent call that ended with failure, which is empty on success.
// interruptedBySteer is set if the lane interrupted the agent to deliver an instruction.
func ActionAfterAgent(failure ledger.Failure, interruptedBySteer bool) AgentAction {
	switch {
	case failure == "":
		return AgentActionRunGates
	case failure.IsRetryable(), failure.RequiresUserAction(), failure == ledger.FailureInterrupted && interruptedBySteer:
		return AgentActionRetry
	default:
		return AgentActionShelve
	}
}

// StagedWork describes the staged changes of an iteration.
type StagedWork struct {
	Tree             string
	HasChanges       bool
	HasHighRiskPaths bool
}

// GateAction is what a lane does after the gates have run on an iteration.
type GateAction int

// The values of [GateAction].
const (
	// GateActionNone means that a gate failed, or that there is nothing to commit or verify.
	GateActionNone GateAction = iota + 1
	// GateActionConfirm asks the user to confirm a change to a high-risk path.
	GateActionConfirm
	// GateActionCommit commits the staged changes.
	GateActionCommit
	// GateActionVerifyHead runs the verify commands on the head commit, for a claim of completion without changes.
	GateActionVerifyHead
)

// ActionAfterGates returns the action for iteration it, whose Failure is set if a gate failed.
func ActionAfterGates(lane *ledger.LaneState, it *ledger.Iteration, work StagedWork) GateAction {
	switch {
	case it.Failure != "":
		return GateActionNone
	case work.HasHighRiskPaths && !lane.IsTreeConfirmed(it.N, work.Tree):
		return GateActionConfirm
	case work.HasChanges:
		return GateActionCommit
	case it.Result.Done && lane.GateStatus() != ledger.GatesPass:
		return GateActionVerifyHead
	default:
		return GateActionNone
	}
}

// IterationOutcome returns the outcome of iteration it, after the caller has performed its [GateAction].
func IterationOutcome(lane *ledger.LaneState, it *ledger.Iteration) ledger.Outcome {
	isRepairable := it.Failure != ledger.FailureScopeViolation && it.Failure != ledger.FailureMetricWorse && !keepsSameSecrets(lane, it)
	switch {
	case it.Commit != "":
		return ledger.OutcomeCommitted
	case it.Failure == "":
		return ledger.OutcomeUnchanged
	// A worktree that was deleted and recreated is not prepared, and its setup must run on a clean tree.
	case isRepairable && lane.Prepared && len(lane.PendingRepairs()) < ledger.MaxRepairs:
		return ledger.OutcomeRepairing
	default:
		return ledger.OutcomeShelved
	}
}
