package privategit

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// importIndex makes the private index the worktree's index, so that a forced add, an intent to add and the staging of
// a hook take effect. It keeps the real index if the private one is unchanged, missing or invalid.
func (d *Dir) importIndex(written manifest) error {
	privateIndex := d.privatePath(indexFile)
	info, err := os.Lstat(privateIndex)
	if err != nil || !info.Mode().IsRegular() || formatStamp(info) == written[indexFile].Stamp {
		return nil // There is no index to import.
	}
	candidate := d.statePath("candidate.index")
	defer os.Remove(candidate)
	_ = os.Remove(candidate + ".lock")
	if err := errors.Join(os.Chmod(privateIndex, 0o644), copyFile(privateIndex, candidate)); err != nil { //nolint:gosec // git's own mode for this file
		return err
	}
	g := d.git.WithIndex(candidate).WithEnv("GIT_WORK_TREE=" + d.layout.Worktree)
	g.Dir = d.layout.Worktree
	if !exists(g.Dir) {
		return nil
	}
	err = checkIndexPaths(g)
	if err == nil {
		err = d.importObjects(g, "--indexed-objects")
	}
	if errors.Is(err, errCorrupt) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := d.applyUserStaging(g); err != nil {
		return err
	}
	return os.Rename(candidate, d.realPath(indexFile))
}

// checkIndexPaths returns errCorrupt unless git can read the index of g, and all of its paths are in the worktree.
func checkIndexPaths(g git.Git) error {
	paths, err := g.OutputFields("ls-files", "-z", "--sparse")
	if err != nil {
		return classifyReadError(err)
	}
	for _, path := range paths {
		if !filepath.IsLocal(path) || strings.Contains("/"+strings.ToLower(path)+"/", "/.git/") {
			return errCorrupt
		}
	}
	return nil
}

// applyUserStaging repeats, in the index of g, the changes that the user made to the real index during a pause.
func (d *Dir) applyUserStaging(g git.Git) error {
	suspendedIndex := d.statePath(suspendedIndexFile)
	if !exists(suspendedIndex) {
		return nil
	}
	before, beforeErr := g.WithIndex(suspendedIndex).OutputFields("ls-files", "-z", "--stage")
	after, afterErr := g.WithIndex(d.realPath(indexFile)).OutputFields("ls-files", "-z", "--stage")
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	var updates strings.Builder
	// Each entry has the form "MODE OBJECT STAGE\tPATH". The mode 0 removes the path.
	for _, removed := range subtractEntries(before, after) {
		_, rest, _ := strings.Cut(removed, " ")
		updates.WriteString("0 " + rest + "\x00")
	}
	for _, added := range subtractEntries(after, before) {
		updates.WriteString(added + "\x00")
	}
	if updates.Len() == 0 {
		return nil
	}
	return g.WithInput(updates.String()).Run("update-index", "-z", "--index-info")
}

// subtractEntries returns the elements of entries that are not in excluded.
func subtractEntries(entries, excluded []string) []string {
	excluded = slices.Sorted(slices.Values(excluded))
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		_, isExcluded := slices.BinarySearch(excluded, entry)
		return isExcluded
	})
}
