package lane

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/worktree"
)

// cleaner undoes the side effects of setup commands, gates and reviewers on the worktree.
// In its methods, startedAt is when those programs started, and iteration names the refs that save their changes.
type cleaner struct {
	state     *ledger.LaneState
	worktrees *worktreeManager
	// resumedAt returns when the latest pause ended.
	resumedAt func() time.Time
}

// cleanWorktree resets HEAD, sets the index to tree, and removes new untracked files.
// It returns the tracked files that differ from tree.
func (c *cleaner) cleanWorktree(iteration int, tree string, startedAt time.Time) (modified []string, err error) {
	if c.worktrees.isWorktreeMissing() {
		if err := c.worktrees.recreateDeletedWorktree(); err != nil {
			return nil, err
		}
		return nil, c.worktrees.tree.CheckoutTree(tree)
	}
	if err := c.worktrees.resetHead(iteration); err != nil {
		return nil, err
	}
	modified, hasUntracked, err := c.worktrees.tree.DiffAgainstTree(tree)
	if err != nil || !hasUntracked {
		return modified, err
	}
	// If the lane was paused, the user may have created the files, so they are saved first.
	backupRef := ""
	if c.resumedAt().After(startedAt) || c.state.State == ledger.StatePaused {
		backupRef = worktree.ShelfRef(c.state.ID, iteration) + "-untracked"
	}
	return modified, c.worktrees.tree.RemoveUntracked(c.state.Head, backupRef)
}

// cleanAfterGates cleans the worktree after the gates have run on work, and returns the tracked files that they modified.
// If they deleted any file of work, it restores work and fails the iteration, even if the gates passed.
func (c *cleaner) cleanAfterGates(it *ledger.Iteration, work worktree.Snapshot, startedAt time.Time) (modified []string, err error) {
	wasMissing := c.worktrees.isWorktreeMissing()
	modified, err = c.cleanWorktree(it.N, work.Tree, startedAt)
	if err != nil {
		return nil, err
	}
	if wasMissing {
		setFailure(it, ledger.FailureVerify, "a verify command deleted the whole worktree, which was recreated")
		return nil, nil
	}
	if len(modified) == 0 {
		return nil, nil
	}
	deleted := listMissingFiles(c.state.Worktree, work.Changes)
	if len(deleted) == 0 {
		return modified, nil
	}
	if it.Failure == "" {
		setFailure(it, ledger.FailureVerify, "a verify command deleted "+formatPaths(deleted)+", which was restored; "+
			"remove the files that must not be committed, or fix the command")
	}
	return nil, c.worktrees.tree.CheckoutTree(work.Tree)
}

// listMissingFiles returns the paths that changes add or modify and that do not exist under dir.
func listMissingFiles(dir string, changes []git.Change) []string {
	var missing []string
	for _, change := range changes {
		_, err := os.Lstat(filepath.Join(dir, change.Path))
		if change.Status != 'D' && errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, change.Path)
		}
	}
	return missing
}

// resetWorktree returns the worktree to the head commit. Modifications to tracked files are saved to a ref.
func (c *cleaner) resetWorktree(iteration int, startedAt time.Time) error {
	modified, err := c.cleanWorktree(iteration, c.state.Head, startedAt)
	if err != nil || len(modified) == 0 {
		return err
	}
	ref := worktree.ShelfRef(c.state.ID, iteration) + "-commands"
	_, err = c.worktrees.tree.Shelve(c.state.Head, ref, "Changes that setup or verify commands made")
	return err
}

// resetAfterCommands calls resetWorktree after programs that returned runErr, unless runErr is unexpected.
// It returns the error of the reset if there is one, and otherwise runErr.
func (c *cleaner) resetAfterCommands(iteration int, startedAt time.Time, runErr error) error {
	if isUnexpected(runErr) {
		return runErr
	}
	if err := c.resetWorktree(iteration, startedAt); err != nil {
		return err
	}
	return runErr
}
