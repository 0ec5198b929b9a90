package lane

import (
	"cmp"
	"fmt"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/worktree"
)

// shelver finishes iterations whose work is not committed: it saves the work to a ref and rolls the worktree back.
type shelver struct {
	state     *ledger.LaneState
	repo      git.Git
	recorder  *recorder
	worktrees *worktreeManager
}

// newStageError wraps a failed git add. Shelving also needs git add, so the caller must leave the worktree unchanged.
func newStageError(state *ledger.LaneState, iteration int, err error) error {
	return fmt.Errorf("stage iteration %d in %s: %w; the files are unchanged, so fix the cause and run: nightlane resume %s",
		iteration, state.Worktree, err, state.ID)
}

// shelveIteration finishes it as shelved, or as unchanged if it has no changes. HEAD must be at the lane's head commit.
func (s *shelver) shelveIteration(it *ledger.Iteration) error {
	ref := worktree.ShelfRef(s.state.ID, it.N)
	// After a crash during the rollback, the ref has all of the work and the worktree only a part.
	existingCommit := s.repo.ResolveCommit(ref)
	shelf, err := s.shelveWorktree(it, ref)
	if err != nil {
		return err
	}
	if existingCommit != "" {
		shelf.Ref = ref
		shelf.Changes, err = s.repo.DiffTrees(existingCommit+"^", existingCommit)
		if err != nil {
			return err
		}
	}
	it.Shelf = shelf.Ref
	it.Size = git.SumChanges(shelf.Changes)
	it.Flags = nil
	it.Outcome = ledger.OutcomeShelved
	if it.Shelf == "" {
		it.Outcome = ledger.OutcomeUnchanged
		it.Checks = nil
	}
	return s.recorder.finishIteration(it)
}

// shelveWorktree saves the worktree's changes to ref and rolls them back. It does nothing if the worktree is not open.
func (s *shelver) shelveWorktree(it *ledger.Iteration, ref string) (worktree.Shelf, error) {
	if !s.worktrees.isOpen() {
		return worktree.Shelf{}, nil
	}
	subject := cmp.Or(it.Result.Summary, "unfinished work")
	message := fmt.Sprintf("Shelved: %s\n\n%s: %s\n\n%s", subject, it.Failure, it.Detail, git.FormatTrailers(s.state.ID, it.N))
	shelf, err := s.worktrees.tree.Shelve(s.state.Head, ref, message)
	if err != nil {
		return shelf, newStageError(s.state, it.N, err)
	}
	// Without this reset, a moved submodule would become part of the next iteration's work.
	if err := s.worktrees.tree.ResetSubmodules(s.state.Head, shelf); err != nil {
		return shelf, s.recorder.recordNotice("a submodule could not be reset: %v", err)
	}
	return shelf, nil
}

// finishInterruptedIteration finishes an iteration that the end of its process interrupted: as committed if its
// commit is on the branch, and otherwise as shelved. reason becomes its detail unless it had already failed.
func (s *shelver) finishInterruptedIteration(it *ledger.Iteration, reason string) error {
	if commit := s.findPendingCommit(); commit != "" {
		it.Outcome = ledger.OutcomeCommitted
		it.Commit = commit
		return s.recorder.finishIteration(it)
	}
	if s.worktrees.isOpen() {
		if err := s.worktrees.repairAfterAgent(it); err != nil {
			return err
		}
	}
	if it.Failure == "" || it.Failure == ledger.FailureInterrupted {
		setFailure(it, ledger.FailureInterrupted, reason)
	}
	it.Uncounted = it.Failure == ledger.FailureInterrupted
	return s.shelveIteration(it)
}

// findPendingCommit returns the commit of the current iteration if it is on the branch but not yet in the ledger, or "".
func (s *shelver) findPendingCommit() string {
	if s.state.Current == nil || !s.state.CommitStarted {
		return ""
	}
	commit := worktree.FindChildCommit(s.repo, s.state.Branch, s.state.Head)
	if commit.Tree != s.state.Current.Tree {
		return ""
	}
	return commit.ID
}

// shelveRetainedWork shelves the changes that the last iteration left in the worktree for a repair or a retry.
func (s *shelver) shelveRetainedWork() error {
	last := s.state.LastFinished()
	hasChanges := last.Size.Files > 0 || len(s.state.PendingRepairs()) > 0
	if !s.worktrees.isOpen() || s.state.Current != nil || !last.Outcome.RetainsChanges() || !hasChanges {
		return nil
	}
	if err := s.worktrees.resetHead(last.N); err != nil {
		return err
	}
	return s.shelveIteration(&last)
}
