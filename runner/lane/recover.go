package lane

import (
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/worktree"
)

// interruptedDetail describes a call or an iteration during which the lane's process died.
const interruptedDetail = "interrupted by the end of the lane's process"

// recovery reconciles the ledger with git after a lane's process has ended, in any way.
type recovery struct {
	state     *ledger.LaneState
	dir       store.LaneDir
	repo      git.Git
	recorder  *recorder
	worktrees *worktreeManager
	shelver   *shelver
}

// recoverLane kills the programs of the previous process, opens the worktree, and shelves unfinished work.
// If keepUnfinishedWork is set, that work waited for an answer and remains in the worktree.
func (r *recovery) recoverLane(keepUnfinishedWork bool) error {
	killLeftoverProcesses(r.dir)
	if err := r.migrateFromCheckout(); err != nil {
		return err
	}
	if err := r.worktrees.reopenWorktree(); err != nil {
		return err
	}
	hadUnfinishedWork := r.state.HasUnfinishedWork()
	if r.state.CurrentAuxiliaryCall != nil {
		if err := r.recoverAuxiliaryCall(); err != nil {
			return err
		}
	}
	canContinueIteration := keepUnfinishedWork && r.worktrees.isOpen()
	if r.state.Current != nil && !canContinueIteration {
		if err := r.recoverCurrentIteration(); err != nil {
			return err
		}
	}
	if err := r.worktrees.adoptBranchTip(); err != nil || keepUnfinishedWork {
		return err
	}
	if err := r.shelver.shelveRetainedWork(); err != nil {
		return err
	}
	return r.reportWorktreeState(hadUnfinishedWork)
}

// reportWorktreeState records a notice if recovery shelved work, or if the worktree has changes that the lane did not make.
func (r *recovery) reportWorktreeState(hadUnfinishedWork bool) error {
	if last := r.state.LastFinished(); hadUnfinishedWork && last.Shelf != "" {
		return r.recorder.recordNotice("the unfinished work of iteration %d (%s) was shelved at %s", last.N, last.Size, last.Shelf)
	}
	if !r.worktrees.isOpen() || !r.state.Prepared || r.state.InitialTree != "" {
		return nil
	}
	if count := r.worktrees.countUncommitted(); count > 0 {
		return r.recorder.recordNotice("the worktree has %s from outside the lane, which the next iteration includes in its work",
			text.Pluralize(count, "changed file"))
	}
	return nil
}

// recoverAuxiliaryCall records the usage of an interrupted auxiliary call from its transcript. It discards any verdict.
func (r *recovery) recoverAuxiliaryCall() error {
	call := *r.state.CurrentAuxiliaryCall
	outcome, err := newAuxiliaryRequest(r.recorder, &call).Replay()
	if err != nil {
		return err
	}
	call.Usage = outcome.Usage
	call.Session = outcome.Session
	call.Failure = ledger.FailureInterrupted
	call.Detail = interruptedDetail
	return r.recorder.recordEvent(ledger.Event{Type: ledger.EventAuxiliaryCallFinished, AuxiliaryCall: &call})
}

// recoverCurrentIteration finishes the iteration that was in progress.
func (r *recovery) recoverCurrentIteration() error {
	it := new(*r.state.Current)
	if !r.state.AgentExited {
		outcome, err := newIterationRequest(r.recorder, it).Replay()
		if err != nil {
			return err
		}
		applyOutcome(it, outcome)
		it.Failure = ledger.FailureInterrupted
	}
	if r.shelver.findPendingCommit() == "" {
		if err := r.saveStagedTree(it); err != nil {
			return err
		}
	}
	return r.shelver.finishInterruptedIteration(it, interruptedDetail)
}

// saveStagedTree saves the tree that was passed to the gates to a ref, if their commands have since changed the files.
func (r *recovery) saveStagedTree(it *ledger.Iteration) error {
	if it.Tree == "" {
		return nil
	}
	if r.worktrees.isOpen() && r.worktrees.tree.Run("diff", "--quiet", "--no-ext-diff", "--no-textconv", it.Tree, "--") == nil {
		return nil
	}
	ref := worktree.ShelfRef(r.state.ID, it.N) + "-staged"
	commit, err := r.repo.CreateTemporaryCommit(it.Tree, r.state.Head)
	if err != nil || r.repo.ResolveCommit(ref) != "" {
		return nil //nolint:nilerr // git has pruned the tree, or an earlier recovery has saved it
	}
	if err := r.repo.WithoutHooks().Run("update-ref", ref, commit); err != nil {
		return err
	}
	return r.recorder.recordNotice("the files of iteration %d changed after the agent exited; the agent's work is saved at %s", it.N, ref)
}
