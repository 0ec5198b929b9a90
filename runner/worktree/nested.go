package worktree

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// isNestedRepo reports whether path, from listUntrackedFiles, is a repository inside the worktree.
func isNestedRepo(path string) bool { return strings.HasSuffix(path, "/") }

func isNewGitlink(change git.Change) bool {
	return change.Mode == git.GitlinkMode && change.Status != 'M'
}

// flattenNestedRepos turns nested repositories into ordinary directories by moving their git directories to laneDir.
// It handles those that are untracked or are new gitlinks in changes, except the submodules in .gitmodules.
func (w *Worktree) flattenNestedRepos(g git.Git, changes []git.Change) (flattened bool, err error) {
	untracked, err := w.listUntrackedFiles(g)
	if err != nil {
		return false, err
	}
	nestedRepos := slices.DeleteFunc(untracked, func(path string) bool { return !isNestedRepo(path) })
	submodules := listSubmodules(g)
	for _, change := range changes {
		isSubmodule := slices.ContainsFunc(submodules, func(s submodule) bool { return s.path == change.Path })
		if !isNewGitlink(change) || isSubmodule {
			continue
		}
		if err := g.Run("update-index", "--force-remove", "--", change.Path); err != nil {
			return false, err
		}
		nestedRepos = append(nestedRepos, change.Path)
	}
	for _, path := range nestedRepos {
		if err := w.moveToLaneDir(filepath.Join(path, ".git")); err != nil {
			return false, err
		}
	}
	return len(nestedRepos) > 0, nil
}

// moveToLaneDir moves path, which is relative to the worktree, to a new subdirectory of laneDir.
func (w *Worktree) moveToLaneDir(path string) error {
	source := filepath.Join(w.Dir, path)
	if _, err := os.Lstat(source); err != nil {
		return nil //nolint:nilerr // A gitlink may have no repository on disk.
	}
	dir, err := os.MkdirTemp(string(w.laneDir), "nested-")
	if err != nil {
		return err
	}
	destination := filepath.Join(dir, path)
	if err := os.MkdirAll(filepath.Dir(destination), 0o700); err != nil {
		return err
	}
	// Unlike os.Rename, mv works across file systems.
	if output, err := exec.Command("mv", source, destination).CombinedOutput(); err != nil {
		return fmt.Errorf("move %s to %s: %s: %w", source, destination, output, err)
	}
	return nil
}
