package lane

import (
	"errors"
	"fmt"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/worktree"
)

// branchSyncer keeps the user's branch and the lane's branch at the same commit, for a lane with Settings.CurrentBranch.
// For any other lane its methods do nothing.
type branchSyncer struct {
	state     *ledger.LaneState
	recorder  *recorder
	worktrees *worktreeManager
	// fastForwardErr is why the latest fast-forward failed, or nil if it succeeded.
	fastForwardErr error
}

// syncBranches delivers the lane's new commits, or else adopts the user's. It must be called between iterations.
func (s *branchSyncer) syncBranches() error {
	if !s.state.Settings.CurrentBranch {
		return nil
	}
	wasBlocked := s.fastForwardErr != nil
	if err := s.fastForward(); err != nil {
		return err
	}
	switch {
	case s.fastForwardErr == nil:
		return s.adoptUserCommits()
	case wasBlocked:
		return nil //nolint:nilerr // the user already has a notice
	}
	return s.recorder.recordNoticeOnce(fmt.Sprintf(
		"%s was not fast-forwarded: %v; the commits are on %s, and the lane retries after each iteration; if any remain when it ends, run: nightlane land %d",
		s.state.BaseBranch, s.fastForwardErr, s.state.Branch, s.state.Number()))
}

// fastForwardBeforeStop makes the last attempt for a lane that ends with cause, and returns cause.
// If cause is a [stopError] and commits remain undelivered, it appends the reason and the remedy to its detail.
func (s *branchSyncer) fastForwardBeforeStop(cause error) error {
	stop, isStop := errors.AsType[*stopError](cause)
	if !isStop {
		return cause
	}
	if err := s.fastForward(); err != nil {
		return err
	}
	if s.fastForwardErr != nil {
		stop.Detail += fmt.Sprintf("; %s was not fast-forwarded: %v; land the remaining commits with: nightlane land %d",
			s.state.BaseBranch, s.fastForwardErr, s.state.Number())
	}
	return cause
}

// fastForward moves the user's branch to the head commit if that is pending, and sets s.fastForwardErr.
// It returns only errors of the ledger.
func (s *branchSyncer) fastForward() error {
	s.fastForwardErr = nil
	if !s.state.NeedsFastForward() {
		return nil
	}
	if s.fastForwardErr = landing.FastForward(s.worktrees.repository(), s.state); s.fastForwardErr != nil {
		return nil //nolint:nilerr // the lane continues on its own branch
	}
	return s.recorder.recordEvent(ledger.Event{Type: ledger.EventFastForwarded, Commit: s.state.Head})
}

// adoptUserCommits moves the lane to the tip of the user's branch, so that its next commit is a fast-forward again.
// All of the lane's commits must have been delivered. It does nothing while the worktree has uncommitted work.
func (s *branchSyncer) adoptUserCommits() error {
	repo := s.worktrees.repo
	ref := git.HeadsPrefix + s.state.BaseBranch
	if s.state.IsHead(git.ReadLooseRef(repo.Dir, ref)) || s.state.HasUnfinishedWork() {
		return nil
	}
	previousHead, tip := s.state.Head, repo.ResolveCommit(ref)
	if tip == "" || tip == previousHead || s.worktrees.countUncommitted() > 0 {
		return nil
	}
	if !repo.IsAncestor(previousHead, tip) {
		// The user has rewritten the branch, and the ledger still refers to the original commits.
		backupRef := worktree.ShelfRef(s.state.ID, len(s.state.Iterations)) + "-replaced-" + git.ShortID(previousHead)
		if err := repo.WithoutHooks().Run("update-ref", backupRef, previousHead); err != nil {
			return err
		}
	}
	// After a crash between the checkout and the event, recovery adopts the tip of the lane's branch.
	err := s.worktrees.tree.Run("checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "-B", s.state.Branch, tip, "--")
	if err != nil {
		return s.recorder.recordNoticeOnce(fmt.Sprintf("%s moved to %s, but the lane cannot continue from that commit: %v", s.state.BaseBranch, git.ShortID(tip), err))
	}
	if err := s.recorder.recordEvent(ledger.Event{Type: ledger.EventBranchMoved, Commit: tip}); err != nil {
		return err
	}
	if err := s.recorder.recordEvent(ledger.Event{Type: ledger.EventFastForwarded, Commit: tip}); err != nil {
		return err
	}
	err = s.recorder.recordNotice("%s moved from %s to %s; the lane continues from that commit", s.state.BaseBranch, git.ShortID(previousHead), git.ShortID(tip))
	if err != nil {
		return err
	}
	return s.worktrees.checkoutSubmodules()
}
