package worktree

import (
	"slices"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/privategit"
)

// SavedWork is the result of [Worktree.SaveConfinedWork].
type SavedWork struct {
	// StashRefs are the refs of the stash entries, newest first.
	StashRefs []string
	// CommitRefs are the refs of the commits that the lane's branch does not contain.
	CommitRefs []string
	// CorruptCommits are the IDs of the commits whose objects the program had deleted or overwritten.
	CorruptCommits []string
}

// SaveConfinedWork creates refs for the commits and stash entries that confined programs left in their private git
// directory. The refs are named after shelfRef, with the suffixes -commits and -stash.
func (w *Worktree) SaveConfinedWork(acceptedCommit, shelfRef string) (saved SavedWork, err error) {
	// The program may have deleted the worktree.
	w = &Worktree{Git: git.Git{Dir: w.gitDir, Env: w.Env}, gitDir: w.gitDir}
	err = privategit.SaveWork(w.gitDir, func(work privategit.Work) error {
		saved.CorruptCommits = work.Corrupt
		for _, commit := range w.ResolveCommits(work.Commits) {
			if commit == "" || w.IsAncestor(commit, acceptedCommit) {
				continue
			}
			ref, err := w.createUniqueRef(shelfRef+"-commits", commit)
			if err != nil {
				return err
			}
			saved.CommitRefs = append(saved.CommitRefs, ref)
		}
		for _, commit := range slices.DeleteFunc(w.ResolveCommits(work.Stashes), func(commit string) bool { return commit == "" }) {
			ref, err := w.createUniqueRef(shelfRef+"-stash", commit)
			if err != nil {
				return err
			}
			saved.StashRefs = append(saved.StashRefs, ref)
		}
		return nil
	})
	return saved, err
}

// ReloadFilters confines the filters that have been configured since the worktree was opened.
func (w *Worktree) ReloadFilters() { w.Git = privategit.ConfineFilters(w.unfilteredGit, w.gitDir) }

// newSubmoduleGit returns a Git that finds its repository from dir, and confines filters as w does.
func (w *Worktree) newSubmoduleGit(dir string) git.Git {
	return privategit.ConfineFilters(git.New(dir).WithoutHooks(), w.gitDir)
}
