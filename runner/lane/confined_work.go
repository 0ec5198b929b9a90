package lane

import (
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/worktree"
)

// saveConfinement makes every process run the git filters of the worktree at path in the lane's sandbox.
func (m *worktreeManager) saveConfinement(path, gitDir string) error {
	layout := m.buildLayout(gitDir)
	layout.Worktree = path
	return privategit.Confinement{Layout: layout, Settings: m.state.Settings.Sandbox}.Save()
}

// getLatestIterationNumber returns the number of the current iteration, or else of the last one, or else 0.
func (m *worktreeManager) getLatestIterationNumber() int {
	if m.state.Current != nil {
		return m.state.Current.N
	}
	return len(m.state.Iterations)
}

// saveConfinedWork saves the commits and stash entries of confined programs to refs that are named after iteration.
func (m *worktreeManager) saveConfinedWork(iteration int) error {
	if !m.isOpen() {
		return nil
	}
	saved, err := m.tree.SaveConfinedWork(m.state.Head, worktree.ShelfRef(m.state.ID, iteration))
	if err != nil {
		return err
	}
	if len(saved.CorruptCommits) > 0 {
		err := m.recorder.recordNotice("commit %s, which iteration %d made in the sandbox, could not be saved, because its objects were deleted or corrupt; "+
			"the files in the worktree are not affected", git.ShortID(saved.CorruptCommits[0]), iteration)
		if err != nil {
			return err
		}
	}
	if len(saved.CommitRefs) > 0 {
		m.lastCommitRefs = saved.CommitRefs
	}
	if len(saved.StashRefs) == 0 {
		return nil
	}
	m.lastStashRef = saved.StashRefs[0]
	return m.recordStashNotice(iteration, m.lastStashRef)
}

// saveAgentStashes saves the stash entries that the agent of it created, and returns the ref of the newest, or "".
func (m *worktreeManager) saveAgentStashes(it *ledger.Iteration, isSandboxed bool) (string, error) {
	baseRef := worktree.ShelfRef(m.state.ID, it.N) + "-stash"
	if strings.HasPrefix(m.lastStashRef, baseRef) {
		return m.lastStashRef, nil
	}
	// An entry in the shared stash is the user's if the agent is confined.
	if isSandboxed {
		return "", nil
	}
	refs, err := m.tree.SaveStashes(it.StartedAt, baseRef)
	if err != nil || len(refs) == 0 {
		return "", err
	}
	return refs[0], m.recordStashNotice(it.N, refs[0])
}

// reportSavedCommits records a notice if the confined agent of iteration made commits. Call it if the iteration left
// no change in the worktree, because those commits are then its only work.
func (m *worktreeManager) reportSavedCommits(iteration int) error {
	if len(m.lastCommitRefs) == 0 || !strings.HasPrefix(m.lastCommitRefs[0], worktree.ShelfRef(m.state.ID, iteration)+"-commits") {
		return nil
	}
	return m.recorder.recordNotice("iteration %d made commits that are not in its worktree, so the gates did not check them; they are saved at %s",
		iteration, strings.Join(m.lastCommitRefs, ", "))
}

func (m *worktreeManager) recordStashNotice(iteration int, ref string) error {
	return m.recorder.recordNotice("iteration %d left edits in git's stash; they are saved at %s", iteration, ref)
}
