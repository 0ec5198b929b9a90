package worktree

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

// IsCheckedOut reports whether the files have been checked out, which creates the index.
func (w *Worktree) IsCheckedOut() bool { return w.hasGitFile("index") }

// Checkout checks out HEAD in a worktree that [Add] created.
func (w *Worktree) Checkout() error {
	// A new index has no skip flags, unless the checkout is sparse.
	isCacheable := !w.IsCheckedOut() && !w.hasGitFile("info/sparse-checkout")
	parallelGit := w.WithConfig("checkout.workers", "0").WithConfig("checkout.thresholdForParallelism", "500")
	if err := parallelGit.Run("reset", "--quiet", "--hard", "--no-recurse-submodules"); err != nil {
		return err
	}
	if isCacheable {
		w.cacheIndex("")
	}
	return nil
}

// CheckoutTree replaces the index and the files with tree. HEAD does not move, so the difference is uncommitted.
func (w *Worktree) CheckoutTree(tree string) error { return checkoutTree(w.Git, tree) }

func checkoutTree(g git.Git, tree string) error {
	return g.Run("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
}

// CheckIgnoredOverwrite returns an error if checking out tree would overwrite an ignored file.
// archive is an archive of the current state, which does not include ignored files.
func (w *Worktree) CheckIgnoredOverwrite(archive, tree string) error {
	changes, err := w.DiffTrees(archive, tree)
	if err != nil {
		return err
	}
	if paths := git.ListOverwrittenFiles(w.Dir, changes); len(paths) > 0 {
		return fmt.Errorf("the ignored %s in %s would be overwritten; move those files first",
			text.SingleLine(strings.Join(paths, ", "), 1000), w.Dir)
	}
	return nil
}

// CopyIgnored copies the paths that match patterns from the checkout sourceDir, and returns the patterns with no match.
// It copies only paths that git ignores in this worktree, so that a copied secret cannot be committed.
func (w *Worktree) CopyIgnored(sourceDir string, patterns []string) (unmatched []string, err error) {
	for _, pattern := range patterns {
		matches, err := globOutsideSubmodules(sourceDir, pattern)
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w", pattern, err)
		}
		ignored := listIgnored(w.Git, matches)
		if len(ignored) == 0 {
			unmatched = append(unmatched, pattern)
		}
		for _, path := range ignored {
			if err := w.copyIfMissing(sourceDir, path); err != nil {
				return nil, err
			}
		}
	}
	return unmatched, nil
}

// globOutsideSubmodules returns the paths in root that match pattern, with a trailing slash on directories.
// It omits paths inside submodules, because git check-ignore aborts at the first one.
func globOutsideSubmodules(root, pattern string) ([]string, error) {
	matches, err := doublestar.Glob(os.DirFS(root), filepath.Clean(pattern), doublestar.WithNoFollow())
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, path := range matches {
		if isInsideSubmodule(root, path) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(root, path)); err == nil && info.IsDir() {
			path += "/"
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func isInsideSubmodule(root, path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if Exists(filepath.Join(root, dir)) {
			return true
		}
	}
	return false
}

// copyIfMissing copies the relative path from sourceDir to the worktree recursively, unless the worktree has it.
func (w *Worktree) copyIfMissing(sourceDir, path string) error {
	destination := filepath.Join(w.Dir, path)
	if _, err := os.Lstat(destination); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(destination), 0o755); err != nil {
		return err
	}
	// -H follows path if it is a symbolic link, because a relative link would dangle in the worktree.
	output, err := exec.Command("cp", "-RHp", filepath.Join(sourceDir, path), destination).CombinedOutput()
	if err != nil {
		// The next call would skip a partial copy.
		forceRemoveAll(destination)
		return fmt.Errorf("copy %s: %s: %w", path, output, err)
	}
	return nil
}
