package worktree

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/nightlane/nightlane/runner/git"
)

// Snapshot is the staged content of a worktree.
type Snapshot struct {
	Tree string
	// Changes is the difference from the last accepted commit to Tree.
	Changes []git.Change
}

// Stage adds all changes, except artifacts, to the index.
func (w *Worktree) Stage(acceptedCommit string) (snapshot Snapshot, err error) {
	err = w.modifyIndex(func() (string, error) {
		snapshot, err = w.stageAll(w.Git, acceptedCommit)
		return snapshot.Tree, err
	})
	return snapshot, err
}

// StageTracked adds only the changes to tracked files to the index.
func (w *Worktree) StageTracked(acceptedCommit string) (Snapshot, error) {
	if err := w.Run("add", "--update"); err != nil {
		return Snapshot{}, err
	}
	return snapshotIndex(w.Git, acceptedCommit)
}

// stageAll stages all changes in the index of g, including the files of nested repositories.
func (w *Worktree) stageAll(g git.Git, acceptedCommit string) (Snapshot, error) {
	snapshot, stageErr := w.stageWithoutArtifacts(g, acceptedCommit)
	if stageErr == nil && !slices.ContainsFunc(snapshot.Changes, isNewGitlink) {
		return snapshot, nil
	}
	// git add fails on a nested repository that has no commit. It stages any other
	// nested repository as a gitlink to a commit that no other clone could fetch.
	flattened, err := w.flattenNestedRepos(g, snapshot.Changes)
	if err != nil || !flattened {
		return snapshot, cmp.Or(err, stageErr)
	}
	return w.stageAll(g, acceptedCommit)
}

// stageWithoutArtifacts runs git add, then unstages any artifacts that the agent staged itself.
func (w *Worktree) stageWithoutArtifacts(g git.Git, acceptedCommit string) (Snapshot, error) {
	if err := w.runGitAdd(g); err != nil {
		return Snapshot{}, err
	}
	snapshot, err := snapshotIndex(g, acceptedCommit)
	isArtifact := func(change git.Change) bool { return w.Artifacts.Contains(change.Path) }
	if err != nil || !slices.ContainsFunc(snapshot.Changes, isArtifact) {
		return snapshot, err
	}
	resetArgs := append([]string{"reset", "--quiet", acceptedCommit, "--"}, w.Artifacts...)
	if err := g.WithEnv("GIT_LITERAL_PATHSPECS=1").Run(resetArgs...); err != nil {
		return snapshot, err
	}
	return snapshotIndex(g, acceptedCommit)
}

// runGitAdd adds everything except artifacts to the index of g.
func (w *Worktree) runGitAdd(g git.Git) error {
	err := g.Run(appendPathspec(w.Artifacts, "add", "--all")...)
	if err == nil || len(w.Artifacts) == 0 {
		return err
	}
	// git add fails if a pathspec, even an exclusion, names an ignored path. Retry without the ignored artifacts.
	ignored := listIgnored(g, w.Artifacts)
	artifacts := slices.DeleteFunc(slices.Clone(w.Artifacts), func(path string) bool { return slices.Contains(ignored, path) })
	return g.Run(appendPathspec(artifacts, "add", "--all")...)
}

// listIgnored returns those of paths that git ignores.
func listIgnored(g git.Git, paths []string) []string {
	// check-ignore exits with status 1 if no path is ignored.
	ignored, _ := g.WithInput(strings.Join(paths, "\x00")).OutputFields("check-ignore", "-z", "--stdin")
	return ignored
}

// snapshotIndex writes the index of g as a tree, and concurrently compares the index with acceptedCommit.
func snapshotIndex(g git.Git, acceptedCommit string) (Snapshot, error) {
	var changes []git.Change
	var diffErr error
	var diff sync.WaitGroup
	diff.Go(func() { changes, diffErr = g.DiffIndex(acceptedCommit) })
	tree, err := g.Output("write-tree")
	diff.Wait()
	return Snapshot{Tree: tree, Changes: changes}, cmp.Or(err, diffErr)
}
