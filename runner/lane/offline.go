package lane

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/worktree"
)

// Offline operates on a lane that has no process. The embedded state reflects each operation, and must not be modified.
type Offline struct {
	*ledger.LaneState
	core *core
}

// OpenOffline opens the lane id, whose lock the caller must hold. If the ledger shows an active lane, its process has
// died, and OpenOffline records the crash. The caller must call [Offline.Close].
func OpenOffline(gitDir, id string) (Offline, error) {
	c, err := openCore(gitDir, id)
	if err != nil {
		return Offline{}, err
	}
	if c.state.State.IsActive() {
		err := c.recorder.recordEvent(ledger.Event{Type: ledger.EventEnded, State: ledger.StateCrashed, Text: ledger.CrashDetail})
		if err != nil {
			c.recorder.close()
			return Offline{}, err
		}
	}
	return Offline{LaneState: c.state, core: c}, nil
}

// Close closes the ledger. It does not release the lane's lock.
func (o Offline) Close() { o.core.recorder.close() }

// stopAndShelve opens the worktree. If the lane has crashed, is asking or has unfinished work,
// it first recovers the lane and records it as stopped.
func (o Offline) stopAndShelve() error {
	if o.State.IsTerminal() && !o.HasUnfinishedWork() {
		return o.core.worktrees.reopenWorktree()
	}
	if err := o.core.recovery.recoverLane(false); err != nil {
		return err
	}
	stop := policy.NewUserStop()
	if o.State == ledger.StateCrashed {
		stop.Detail = "the lane crashed, and its unfinished work was shelved"
	}
	return o.core.finalizer.endLane(newStopError(stop))
}

// Archive saves the state of the worktree to a ref, and then removes the worktree. It fails if an untracked file
// is larger than maxFileBytes.
func (o Offline) Archive(maxFileBytes int64) error {
	worktrees := o.core.worktrees
	openWorktree := o.stopAndShelve
	if o.State == ledger.StateAsking {
		// The unfinished work goes into the archive, where it continues to wait for the answer.
		openWorktree = worktrees.reopenWorktree
	}
	if err := openWorktree(); err != nil {
		return err
	}
	ref := o.ArchiveRef
	switch {
	case worktrees.isOpen():
		err := worktrees.tree.CheckArchivable(maxFileBytes)
		if err != nil {
			return err
		}
		ref, err = worktrees.archiveWorktree()
		if err != nil {
			return err
		}
	case o.IsArchived():
		return nil
	case o.RunsInCheckout():
		return o.core.recorder.recordEvent(ledger.Event{Type: ledger.EventArchived})
	case o.isWorktreePathOccupied():
		return fmt.Errorf("%s is not this lane's worktree; move it to another path", o.Worktree)
	}
	if err := o.core.recorder.recordEvent(ledger.Event{Type: ledger.EventArchived, Text: ref}); err != nil {
		return err
	}
	return worktree.RemoveInBackground(worktrees.repo, o.core.store, o.Worktree)
}

// isWorktreePathOccupied reports whether something other than the lane's linked worktree exists at its path.
func (o Offline) isWorktreePathOccupied() bool {
	_, err := os.Lstat(o.Worktree)
	return err == nil && !o.core.worktrees.isLaneWorktree(o.Worktree)
}

// Restore recreates the branch and the worktree, at path or, if path is empty, at the worktree's previous path.
func (o Offline) Restore(path string) error {
	worktrees := o.core.worktrees
	if err := worktrees.reopenWorktree(); err != nil {
		return err
	}
	path = cmp.Or(path, o.Worktree)
	if worktrees.isOpen() || o.RunsInCheckout() {
		if path != o.Worktree || !o.IsArchived() {
			return fmt.Errorf("the worktree already exists at %s", o.Worktree)
		}
		return o.core.recorder.recordEvent(ledger.Event{Type: ledger.EventRestored, Text: path})
	}
	if path != o.Worktree {
		if checkout := worktrees.repo.FindCheckout(o.Branch); checkout != "" {
			return fmt.Errorf("%s is checked out in %s; switch that checkout to another branch", o.Branch, checkout)
		}
	}
	return worktrees.createWorktree(path)
}

// Rewind returns the lane to its state after iteration n, or to its base if n is 0.
// It returns the ref that archives the previous state.
func (o Offline) Rewind(n int) (archiveRef string, err error) {
	if o.Settings.CurrentBranch {
		return "", errors.New("the lane commits to your own branch, which Nightlane does not rewrite; fork the lane instead")
	}
	if err := o.stopAndShelve(); err != nil {
		return "", err
	}
	event, err := NewRewindEvent(o.core.worktrees.repo, o.LaneState, n)
	if err != nil {
		return "", err
	}
	archiveRef, err = o.core.worktrees.resetToIteration(event)
	if err != nil {
		return "", err
	}
	return archiveRef, o.core.recorder.recordEvent(ledger.Event{
		Type:   ledger.EventEnded,
		State:  ledger.StateStopped,
		Reason: ledger.ReasonUser,
		Text:   fmt.Sprintf("rewound to iteration %d by the user", n),
	})
}

// Expire records that the lane's branch has been deleted.
func (o Offline) Expire() error {
	return o.core.recorder.recordEvent(ledger.Event{Type: ledger.EventExpired})
}
