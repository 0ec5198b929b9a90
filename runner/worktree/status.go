package worktree

import (
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/privategit"
)

// statusPathOffset is the position of the path in a "git status --porcelain" entry, which has the form "XY PATH".
const statusPathOffset = len("XY ")

// CountUncommitted returns the number of changed or untracked files in the worktree at path, excluding artifacts.
// These are the files that a kill would shelve. It returns 0 if git cannot read the worktree.
// commonDir is the repository's common git directory. A program may be running in the worktree.
func CountUncommitted(commonDir, path string, artifacts ledger.Artifacts) int {
	g := git.New(path).WithoutHooks()
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}
	if gitDir := FindGitDir(commonDir, path); gitDir != "" {
		g = New(g, gitDir, "", "").Git
		if privategit.IsActive(gitDir) {
			// Otherwise git would run in each submodule, with a config that the program can write.
			args = append(args, "--ignore-submodules=dirty")
		}
	}
	entries, _ := g.OutputFields(args...)
	count := 0
	for _, entry := range entries {
		if !artifacts.Contains(entry[statusPathOffset:]) {
			count++
		}
	}
	return count
}

// IsClean reports whether nothing except artifacts is staged, modified or untracked. It returns false if git fails.
func (w *Worktree) IsClean() bool {
	output, err := w.Output(appendPathspec(w.Artifacts, "status", "--porcelain", "--untracked-files=all", "--ignore-submodules=none")...)
	return err == nil && output == ""
}

// DiffAgainstTree resets the index to tree and compares the files with it.
// It returns the tracked paths that differ, and whether there are untracked files.
func (w *Worktree) DiffAgainstTree(tree string) (changedPaths []string, hasUntracked bool, err error) {
	if w.getCachedTree() != tree {
		err := w.modifyIndex(func() (string, error) { return tree, w.Run("read-tree", "--reset", tree) })
		if err != nil {
			return nil, false, err
		}
	}
	entries, err := w.OutputFields(appendPathspec(w.Artifacts,
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")...)
	for _, entry := range entries {
		if worktreeStatus := entry[1]; worktreeStatus == '?' {
			hasUntracked = true
		} else if worktreeStatus != ' ' {
			changedPaths = append(changedPaths, entry[statusPathOffset:])
		}
	}
	return changedPaths, hasUntracked, err
}

// ListUntracked returns the paths that are neither tracked nor ignored, including artifacts.
// A directory with no tracked file is one entry, with a trailing slash.
func (w *Worktree) ListUntracked() ([]string, error) {
	return w.OutputFields("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
}

// listUntrackedFiles returns each file that is not ignored, not an artifact and not in the index of g.
// A nested repository is one entry: see isNestedRepo.
func (w *Worktree) listUntrackedFiles(g git.Git) ([]string, error) {
	return g.OutputFields(appendPathspec(w.Artifacts, "ls-files", "-z", "--others", "--exclude-standard")...)
}
