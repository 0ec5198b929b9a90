package lane

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

// reopenWorktree opens the worktree that an earlier process left, and repairs its git directory.
// m.tree is nil afterwards if there is no worktree, or if its files were never checked out.
func (m *worktreeManager) reopenWorktree() error {
	m.tree = nil
	path := m.state.Worktree
	if !m.isLaneWorktree(path) {
		return nil
	}
	// The earlier process may have died while a confined program was running.
	if err := privategit.New(m.buildLayout(worktree.FindGitDir(m.repo.Dir, path)), m.repo.Env).Deactivate(); err != nil {
		return err
	}
	if err := worktree.RepairGitFile(m.repo.Dir, path, m.dir); err != nil {
		return err
	}
	if err := m.openWorktree(path); err != nil {
		return err
	}
	if err := m.tree.ClearLocks(); err != nil {
		return err
	}
	if err := m.saveConfinedWork(m.getLatestIterationNumber()); err != nil {
		return err
	}
	if m.tree.IsCheckedOut() {
		return nil
	}
	if m.state.Prepared {
		// Only the index is missing, and the files may contain work.
		return m.tree.Run("read-tree", "HEAD")
	}
	m.tree = nil
	return nil
}

// isWorktreeMissing reports whether the directory of a linked worktree is missing or empty.
func (m *worktreeManager) isWorktreeMissing() bool {
	entries, err := os.ReadDir(m.state.Worktree)
	return len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist))
}

// recreateDeletedWorktree creates a missing worktree at the head commit. Setup runs again before the next iteration.
func (m *worktreeManager) recreateDeletedWorktree() error {
	// Recreating the worktree deletes its git directory.
	if err := m.saveConfinedWork(m.getLatestIterationNumber()); err != nil {
		return err
	}
	_ = os.Remove(m.state.Worktree)
	return m.createWorktree(m.state.Worktree)
}

// repairAfterAgent undoes what the agent of it did to HEAD. If the agent deleted the worktree,
// repairAfterAgent recreates it and fails the iteration.
func (m *worktreeManager) repairAfterAgent(it *ledger.Iteration) error {
	if m.isWorktreeMissing() {
		setFailure(it, ledger.FailureAgent, "the agent deleted its whole worktree, which was recreated from the last accepted commit")
		if err := m.recreateDeletedWorktree(); err != nil {
			return err
		}
	}
	return m.resetHead(it.N)
}

// resetHead puts HEAD and the branch back at the lane's head commit, and leaves the files unchanged.
// Commits that this removes from the branch are saved to a ref that is named after iteration.
func (m *worktreeManager) resetHead(iteration int) error {
	m.tree.ReloadFilters()
	if err := m.saveConfinedWork(iteration); err != nil {
		return err
	}
	if err := m.tree.ResetHead(m.state.Head, worktree.ShelfRef(m.state.ID, iteration)+"-commits"); err != nil {
		return err
	}
	return m.tree.ClearSkipFlags()
}

// adoptBranchTip makes the branch's tip the lane's head commit, if the user moved the branch while the lane had no process.
func (m *worktreeManager) adoptBranchTip() error {
	tip := m.repo.ResolveCommit(git.HeadsPrefix + m.state.Branch)
	if tip == "" || m.state.IsHead(tip) {
		return nil
	}
	err := m.recorder.recordNotice("%s moved from %s to %s while the lane was not running; the lane continues from that commit",
		m.state.Branch, git.ShortID(m.state.Head), git.ShortID(tip))
	if err != nil {
		return err
	}
	return m.recorder.recordEvent(ledger.Event{Type: ledger.EventBranchMoved, Commit: tip})
}

// checkDiskSpace returns an error that wraps ENOSPC if a full disk caused the failure that printed output.
func (m *worktreeManager) checkDiskSpace(output string) error {
	if store.IsDiskFull(output, m.state.Worktree, string(m.dir), os.TempDir()) {
		return fmt.Errorf("write: %w", syscall.ENOSPC)
	}
	return nil
}
