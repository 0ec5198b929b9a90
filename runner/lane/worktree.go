package lane

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

// worktreeManager opens, creates, archives and removes a lane's worktree.
type worktreeManager struct {
	state *ledger.LaneState
	store store.Store
	dir   store.LaneDir
	// repo runs git in the common git directory.
	repo     git.Git
	recorder *recorder
	// tree is nil unless the worktree is open. It is replaced when the worktree is recreated, so callers must not
	// keep it across a command.
	tree *worktree.Worktree
	// lastStashRef is the ref of the newest stash entry that a confined program has left, or "".
	lastStashRef string
	// lastCommitRefs are the refs of the latest commits that a confined program has left.
	lastCommitRefs []string
}

func (m *worktreeManager) isOpen() bool { return m.tree != nil }

// isLaneWorktree reports whether path is the linked worktree of the lane's branch.
// The user's checkout may be a linked worktree too, but is never the lane's.
func (m *worktreeManager) isLaneWorktree(path string) bool {
	return !m.state.RunsInCheckout() && worktree.IsOwnedBy(m.repo.Dir, path, m.state.Branch)
}

// repository returns the repository for package landing. Its git commands do not have the lane's process tag.
func (m *worktreeManager) repository() git.Repo {
	return git.Repo{Git: git.New(m.repo.Dir), CommonDir: m.repo.Dir}
}

// buildLayout describes the lane's worktree, whose git directory is gitDir, to the sandbox.
func (m *worktreeManager) buildLayout(gitDir string) sandbox.Layout {
	layout := sandbox.Layout{Worktree: m.state.Worktree, GitDir: gitDir, Checkout: m.state.Checkout, CommonDir: m.repo.Dir}
	layout.ShelfRefPrefix = worktree.ShelfRefPrefix(m.state.ID)
	// A worktree that was restored to a path of the user's choice has no other lanes in its parent directory.
	if filepath.Base(m.state.Worktree) == m.state.ID {
		layout.WorktreesDir = filepath.Dir(m.state.Worktree)
	}
	return layout
}

// openWorktree sets m.tree to the existing worktree at path.
func (m *worktreeManager) openWorktree(path string) (err error) {
	worktreeGit := m.repo
	worktreeGit.Dir = path
	if gitDir := worktree.FindGitDir(m.repo.Dir, path); gitDir != "" {
		if err := m.saveConfinement(path, gitDir); err != nil {
			return err
		}
		m.tree = worktree.New(worktreeGit, gitDir, m.state.Branch, m.dir)
	} else if m.tree, err = worktree.Open(worktreeGit, m.state.Branch, m.dir); err != nil {
		return err
	}
	m.tree.Artifacts = m.state.Artifacts
	return nil
}

// createWorktree creates and opens the worktree at path. If the lane is archived, it restores the archived state.
func (m *worktreeManager) createWorktree(path string) error {
	if entries, _ := os.ReadDir(path); len(entries) > 0 && !m.isLaneWorktree(path) {
		return fmt.Errorf("%s is not empty, and is not this lane's worktree; choose another path with: nightlane restore %s --path P", path, m.state.ID)
	}
	// The new worktree needs setup, even if the process crashes before that.
	if m.state.Prepared {
		if err := m.recorder.recordEvent(ledger.Event{Type: ledger.EventWorktreeRemoved}); err != nil {
			return err
		}
	}
	archive := m.repo.ResolveCommit(m.state.ArchiveRef)
	if err := m.registerWorktree(path, archive); err != nil {
		return err
	}
	if err := m.openWorktree(path); err != nil {
		return err
	}
	if err := m.checkoutFiles(archive); err != nil {
		return err
	}
	if m.state.IsArchived() || path != m.state.Worktree {
		if err := m.recorder.recordEvent(ledger.Event{Type: ledger.EventRestored, Text: path}); err != nil {
			return err
		}
	}
	// A deleted branch is recreated from the archive, which may include commits that the user added.
	if archive != "" {
		if err := m.adoptBranchTip(); err != nil {
			return err
		}
	}
	return m.checkoutSubmodules()
}

// registerWorktree adds an empty worktree at path unless it exists. archive is the archive's commit, or "".
func (m *worktreeManager) registerWorktree(path, archive string) error {
	if m.isLaneWorktree(path) {
		return nil
	}
	if path != m.state.Worktree {
		worktree.Unregister(m.repo, m.state.Worktree)
	}
	tip := m.state.Head
	if archive != "" {
		tip = cmp.Or(worktree.ReadArchivedTip(m.repo, archive, m.state.Branch), tip)
	}
	return worktree.Add(m.repo, m.store, path, m.state.Branch, tip)
}

// checkoutFiles populates a new worktree from archive, or from the branch if archive is "".
func (m *worktreeManager) checkoutFiles(archive string) error {
	if archive == "" {
		return m.tree.Checkout()
	}
	isComplete, err := m.tree.Restore(archive)
	if err != nil || isComplete {
		return err
	}
	return m.recorder.recordNotice("%s has moved since it was archived, so the uncommitted work was not restored; it is saved at %s",
		m.state.Branch, m.state.ArchiveRef)
}

// checkoutSubmodules records a failure as a notice, because the lane may not need the submodule.
func (m *worktreeManager) checkoutSubmodules() error {
	if err := m.tree.CheckoutSubmodules(); err != nil {
		return m.recorder.recordNotice("a submodule could not be checked out: %v", err)
	}
	return nil
}

// checkoutInitialTree checks out the work that the next iteration starts from, unless the worktree already has changes.
func (m *worktreeManager) checkoutInitialTree() error {
	if m.state.InitialTree == "" || m.countUncommitted() > 0 {
		return nil
	}
	return m.tree.CheckoutTree(m.state.InitialTree)
}

func (m *worktreeManager) countUncommitted() int {
	return worktree.CountUncommitted(m.repo.Dir, m.state.Worktree, m.state.Artifacts)
}

// archiveWorktree saves the state of the worktree to a new ref, and returns that ref.
func (m *worktreeManager) archiveWorktree() (ref string, err error) {
	return m.tree.Archive(worktree.ArchiveRefPrefix(m.state.ID) + strconv.Itoa(m.state.Seq))
}

// removeUnusedWorktree removes the worktree if the lane has no commit, nothing would be lost, and no process is using it.
func (m *worktreeManager) removeUnusedWorktree() error {
	if !m.isUnused() {
		return nil
	}
	if err := m.recorder.recordEvent(ledger.Event{Type: ledger.EventWorktreeRemoved}); err != nil {
		return err
	}
	m.tree = nil
	return worktree.Remove(m.repo, m.store, m.state.Worktree)
}

func (m *worktreeManager) isUnused() bool {
	if !m.isOpen() || !m.state.IsHead(m.state.BaseCommit) || m.state.Current != nil {
		return false
	}
	return m.state.IsHead(m.tree.ResolveCommit("HEAD")) &&
		m.tree.IsClean() &&
		m.tree.CheckArchivable(0) == nil &&
		!proc.ListWorkingDirs().AnyUnder(m.state.Worktree)
}
