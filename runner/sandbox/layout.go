package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/paths"
)

// Layout locates a worktree and the directories of its repository.
type Layout struct {
	// Worktree is where the program runs.
	Worktree string
	// GitDir is the git directory that contains the worktree's index and HEAD.
	GitDir string
	// Checkout is the user's own working tree.
	Checkout string
	// CommonDir is the git directory that contains the refs, the objects and the store.
	CommonDir string
	// WorktreesDir is the parent of all lane worktrees. It may be empty.
	WorktreesDir string
	// ShelfRefPrefix is the namespace of the lane's shelves, which programs read. It may be empty.
	ShelfRefPrefix string
}

// prepareWritablePaths returns the paths that a program must write to edit and stage files.
// The clones of the submodules belong to the worktree alone.
func (l Layout) prepareWritablePaths() []string {
	if privateGitDir := l.PrivateGitDir(); privateGitDir != "" {
		return resolveNonEmpty(l.Worktree, privateGitDir, filepath.Join(l.GitDir, "modules"))
	}
	return resolveNonEmpty(l.Worktree)
}

// protectedPaths lists the paths that default and user paths must not make writable.
type protectedPaths struct {
	// roots must not be writable, but a path under one may be.
	roots []string
	// subtrees must not be writable, and neither may any path under one.
	subtrees []string
}

func (l Layout) resolveProtectedPaths() protectedPaths {
	home, _ := os.UserHomeDir()
	return protectedPaths{
		roots:    resolveNonEmpty(home, l.Checkout, l.Worktree, config.UserFile()),
		subtrees: resolveNonEmpty(l.CommonDir, l.WorktreesDir),
	}
}

// findExposed returns a protected path that would be writable if path were writable, or "".
func (p protectedPaths) findExposed(path string) string {
	for _, protected := range slices.Concat(p.roots, p.subtrees) {
		if paths.Contains(path, protected) {
			return protected
		}
	}
	if isUnderAny(p.subtrees, path) {
		return path
	}
	return ""
}

func resolveNonEmpty(candidates ...string) []string {
	var resolved []string
	for _, path := range candidates {
		if path != "" {
			resolved = append(resolved, paths.Resolve(path))
		}
	}
	return resolved
}

// isUnderAny reports whether path is one of dirs or is inside one of them.
func isUnderAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Contains(dir, path) })
}
