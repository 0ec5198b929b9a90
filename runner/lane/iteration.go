package lane

import (
	"bytes"
	"errors"
	"time"

	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

// iterationRunner runs one iteration: the agent call, the gates, and the commit or the rollback.
type iterationRunner struct {
	state      *ledger.LaneState
	dir        store.LaneDir
	goal       string
	recorder   *recorder
	worktrees  *worktreeManager
	shelver    *shelver
	controller *controller
	scheduler  *scheduler
	programs   *programRunner
	verifier   *verifier
	gates      *gatePipeline
	committer  *committer
	auxiliary  *auxiliaryCaller
}

// runIteration calls agentModel once, and commits, retains or shelves its changes.
func (r *iterationRunner) runIteration(agentModel config.AgentModel) error {
	it, err := r.startIteration(agentModel)
	if err != nil {
		return err
	}
	return r.runWithShelveOnStop(it, func() error {
		if err := r.callAgent(it); err != nil {
			return err
		}
		return r.handleAgentResult(it)
	})
}

// resumeConfirmedIteration finishes the iteration that waited for the user's confirmation, if there is one.
func (r *iterationRunner) resumeConfirmedIteration() error {
	if r.state.Current == nil {
		return nil
	}
	it := new(*r.state.Current)
	if !r.state.IsTreeConfirmed(it.N, it.Tree) {
		setFailure(it, ledger.FailureScopeViolation, "the user did not confirm the change to a high-risk path")
	}
	return r.runWithShelveOnStop(it, func() error { return r.handleAgentResult(it) })
}

// startIteration writes the brief of the next iteration, and records its start.
func (r *iterationRunner) startIteration(agentModel config.AgentModel) (*ledger.Iteration, error) {
	it := &ledger.Iteration{
		IterationSummary: ledger.IterationSummary{
			N:         len(r.state.Iterations) + 1,
			Role:      policy.NextRole(r.state),
			Agent:     agentModel.Agent,
			StartedAt: time.Now().UTC(),
		},
		IterationDetail: ledger.IterationDetail{Model: agentModel.Model, StartCommit: r.state.Head},
	}
	settings := r.state.Settings
	last := r.state.LastFinished()
	// A session belongs to its working directory, so it cannot be continued after a migration.
	isSessionCurrent := last.N > max(r.state.InitialTreeIteration, r.state.MigratedAtIteration)
	if settings.Conversation == config.ConversationContinue && last.Agent == it.Agent && isSessionCurrent {
		it.ResumedSession = findResumableSession(settings, &last)
	}
	if last.N > 0 && last.Agent != it.Agent && len(settings.Fallback) > 0 {
		if err := r.recorder.recordNotice("%s replaces %s in iteration %d", it.Agent, last.Agent, it.N); err != nil {
			return nil, err
		}
	}
	var iterationBrief bytes.Buffer
	if err := brief.WriteIteration(&iterationBrief, r.state, r.recorder.history, r.dir, r.goal); err != nil {
		return nil, err
	}
	if err := newIterationRequest(r.recorder, it).WriteBrief(iterationBrief.Bytes()); err != nil {
		return nil, err
	}
	r.controller.interruptRequested = false
	return it, r.recorder.recordEvent(ledger.Event{Type: ledger.EventIterationStarted, Iteration: it})
}

// runWithShelveOnStop calls run. If the lane stops before run has finished the iteration, it shelves the work,
// unless the lane stops to ask the user about that work.
func (r *iterationRunner) runWithShelveOnStop(it *ledger.Iteration, run func() error) error {
	err := run()
	stop, isStop := errors.AsType[*stopError](err)
	if !isStop || stop.State == ledger.StateAsking || r.state.Current == nil {
		return err
	}
	if shelveErr := r.shelver.finishInterruptedIteration(it, err.Error()); shelveErr != nil {
		return shelveErr
	}
	return err
}

// callAgent runs the agent of it, and records the outcome. If the agent omitted its result, callAgent asks for it once.
func (r *iterationRunner) callAgent(it *ledger.Iteration) error {
	result, runErr := r.programs.runAgent(newIterationRequest(r.recorder, it))
	if isUnexpected(runErr) {
		return runErr
	}
	applyOutcome(it, result.Outcome)
	it.SkippedLines = result.SkippedLines
	if err := r.recorder.recordEvent(ledger.Event{Type: ledger.EventAgentExited, Iteration: it}); err != nil {
		return err
	}
	if runErr == nil && it.Failure == ledger.FailureBadResult && r.scheduler.checkSpending() == nil {
		return r.auxiliary.requestMissingResult(it)
	}
	return runErr
}

// handleAgentResult finishes an iteration whose agent has exited, or was terminated while the lane continues.
func (r *iterationRunner) handleAgentResult(it *ledger.Iteration) error {
	if it.Failure != "" {
		if err := r.worktrees.checkDiskSpace(it.Detail + it.Result.Summary); err != nil {
			return err
		}
	}
	if err := r.worktrees.repairAfterAgent(it); err != nil {
		return err
	}
	if r.selectAction(it) == policy.AgentActionShelve {
		return r.shelver.shelveIteration(it)
	}
	work, err := r.worktrees.tree.Stage(r.state.Head)
	if err != nil {
		return newStageError(r.state, it.N, err)
	}
	it.Size = git.SumChanges(work.Changes)
	if err := r.saveStashes(it, work); err != nil {
		return err
	}
	// saveStashes may have failed the iteration.
	switch r.selectAction(it) {
	case policy.AgentActionRunGates:
		return r.evaluateIteration(it, work)
	case policy.AgentActionRetry:
		return r.finishForRetry(it)
	default:
		return r.shelver.shelveIteration(it)
	}
}

func (r *iterationRunner) selectAction(it *ledger.Iteration) policy.AgentAction {
	return policy.ActionAfterAgent(it.Failure, r.controller.interruptRequested)
}

// saveStashes saves the stash entries that the agent created to refs. If they are its only work, the iteration fails.
// If its only work is commits on another branch, a notice names them.
func (r *iterationRunner) saveStashes(it *ledger.Iteration, work worktree.Snapshot) error {
	ref, err := r.worktrees.saveAgentStashes(it, r.programs.isSandboxed())
	if ref != "" && it.Failure == "" && len(work.Changes) == 0 {
		setFailure(it, ledger.FailureAgent, "the agent left its edits in git's stash, which the gates do not check; "+
			"apply them with: git stash apply "+ref)
	}
	if err != nil || len(work.Changes) > 0 {
		return err
	}
	return r.worktrees.reportSavedCommits(it.N)
}

// finishForRetry finishes an iteration whose failure the agent did not cause. The changes remain in the worktree.
func (r *iterationRunner) finishForRetry(it *ledger.Iteration) error {
	it.Outcome = ledger.OutcomeRetrying
	it.Uncounted = true
	if err := r.recorder.finishIteration(it); err != nil {
		return err
	}
	if it.Failure.RequiresUserAction() {
		return r.scheduler.handleUnusableAgent(it.Role, it.Agent, it.Failure, it.Detail)
	}
	return nil
}

// evaluateIteration runs the gates on the staged work of an agent that reported success, and commits it if they pass.
func (r *iterationRunner) evaluateIteration(it *ledger.Iteration, work worktree.Snapshot) error {
	if len(work.Changes) > 0 {
		if err := r.gates.runGates(it, &work); err != nil {
			return err
		}
	}
	if err := r.actOnGateResult(it, work); err != nil {
		return err
	}
	outcome := policy.IterationOutcome(r.state, it)
	if outcome == ledger.OutcomeShelved {
		return r.shelver.shelveIteration(it)
	}
	it.Outcome = outcome
	// Flags describe a commit.
	if outcome != ledger.OutcomeCommitted {
		it.Flags = nil
	}
	return r.recorder.finishIteration(it)
}

// actOnGateResult performs the [policy.GateAction] for work.
func (r *iterationRunner) actOnGateResult(it *ledger.Iteration, work worktree.Snapshot) (err error) {
	highRiskPaths := gate.HighRiskPaths(r.state.Settings.Contract, work.Changes)
	staged := policy.StagedWork{Tree: work.Tree, HasChanges: len(work.Changes) > 0, HasHighRiskPaths: len(highRiskPaths) > 0}
	switch policy.ActionAfterGates(r.state, it, staged) {
	case policy.GateActionConfirm:
		err = r.gates.requestConfirmation(it, highRiskPaths)
	case policy.GateActionCommit:
		err = r.committer.commitIteration(it, work)
	case policy.GateActionVerifyHead:
		it.Checks, err = r.verifier.verifyHead(it.N)
	case policy.GateActionNone:
	}
	return err
}
