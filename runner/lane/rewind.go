package lane

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/worktree"
)

// NewRewindEvent returns the event that returns a lane to its state after iteration n, or to its base if n is 0.
// If that iteration's work was not committed, it becomes the initial tree of the next iteration.
func NewRewindEvent(repo git.Git, state *ledger.LaneState, n int) (ledger.Event, error) {
	it, err := state.ReadIteration(n)
	if err != nil {
		return ledger.Event{}, err
	}
	event := ledger.Event{Type: ledger.EventRewound, N: n, Commit: state.BaseCommit}
	if it.N > 0 {
		event.Commit = cmp.Or(it.Commit, it.StartCommit)
	}
	uncommitted := it.Shelf
	if it.Outcome == ledger.OutcomeRepairing {
		uncommitted = it.Tree
	}
	if uncommitted != "" {
		event.Text, err = repo.Output("rev-parse", "--verify", "--quiet", uncommitted+"^{tree}")
		if err != nil {
			return ledger.Event{}, fmt.Errorf("the work of iteration %d is no longer stored", n)
		}
	}
	commits, err := repo.Output("rev-list", state.BaseCommit+".."+event.Commit, "--")
	event.Paths = strings.Fields(commits)
	return event, err
}

// resetToIteration applies and records a [ledger.EventRewound]. It returns the ref that archives the previous state.
func (m *worktreeManager) resetToIteration(event ledger.Event) (archiveRef string, err error) {
	archiveRef, err = m.archiveBeforeReset(event.Commit, event.Text)
	if err != nil {
		return "", err
	}
	shelfRef := worktree.ShelfRef(m.state.ID, event.N)
	// If HEAD has left the branch, the archive may not contain the branch's tip.
	if err := m.tree.ResetHead(m.tree.ResolveCommit("HEAD"), shelfRef+"-commits"); err != nil {
		return "", err
	}
	// Staging makes the checkout remove the untracked files too. They are in the archive.
	if _, err := m.tree.Stage(m.state.Head); err != nil {
		return "", err
	}
	if err := m.tree.Run("checkout", "--quiet", "--force", "--no-recurse-submodules", "-B", m.state.Branch, event.Commit, "--"); err != nil {
		return "", err
	}
	// The branch has moved, so each remaining step runs even if an earlier one fails.
	// Files that only a later commit ignored are now untracked, and must not become the next iteration's work.
	removeErr := m.tree.RemoveUntracked(event.Commit, shelfRef+"-untracked")
	recordErr := m.recorder.recordEvent(event)
	submoduleErr := m.checkoutSubmodules()
	checkoutErr := m.checkoutInitialTree()
	notesErr := m.recorder.rewriteNotes()
	if err := errors.Join(removeErr, recordErr, submoduleErr, checkoutErr, notesErr); err != nil {
		return "", err
	}
	return archiveRef, nil
}

// archiveBeforeReset archives the worktree, which it creates if necessary. It returns an error if checking out
// one of targets would lose a file that an archive cannot contain. It skips empty targets.
func (m *worktreeManager) archiveBeforeReset(targets ...string) (archiveRef string, err error) {
	if !m.isOpen() {
		if err := m.createWorktree(m.state.Worktree); err != nil {
			return "", err
		}
	}
	if err := m.tree.CheckArchivable(0); err != nil {
		return "", err
	}
	archiveRef, err = m.archiveWorktree()
	if err != nil {
		return "", err
	}
	for _, target := range targets {
		if target == "" {
			continue
		}
		if err := m.tree.CheckIgnoredOverwrite(archiveRef, target); err != nil {
			return "", err
		}
	}
	return archiveRef, nil
}
