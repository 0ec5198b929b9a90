package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// Git converts line endings and stores only the executable bit.
// An archive therefore also stores the exact bytes and the permissions of each changed file.

// hashBatchSize limits the number of paths in one git hash-object command line.
const hashBatchSize = 200

// listChangedFiles returns the regular files that are staged relative to head, modified or untracked.
func (w *Worktree) listChangedFiles(head string) ([]string, error) {
	staged, err := w.OutputFields("diff-index", "-z", "--cached", "--name-only", "--no-renames", head, "--")
	if err != nil {
		return nil, err
	}
	unstaged, err := w.OutputFields(appendPathspec(w.Artifacts, "ls-files", "-z", "--modified", "--others", "--exclude-standard")...)
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(staged, unstaged)
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !w.isRegularFile(path) }), nil
}

// isRegularFile reports whether path is a regular file and none of its parents in the worktree is a symbolic link.
func (w *Worktree) isRegularFile(path string) bool {
	info, err := os.Lstat(filepath.Join(w.Dir, path))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(w.Dir, dir)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// readFileModes returns the permissions of those of paths whose mode is not 0644, keyed by escaped path.
func (w *Worktree) readFileModes(paths []string) map[string]fs.FileMode {
	modes := map[string]fs.FileMode{}
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(w.Dir, path)); err == nil && info.Mode().Perm() != 0o644 {
			modes[escapePath(path)] = info.Mode().Perm()
		}
	}
	return modes
}

// restoreFileModes applies the result of readFileModes.
func (w *Worktree) restoreFileModes(modes map[string]fs.FileMode) error {
	var errs []error
	for escapedPath, mode := range modes {
		if path := unescapePath(escapedPath); filepath.IsLocal(path) && w.isRegularFile(path) {
			errs = append(errs, os.Chmod(filepath.Join(w.Dir, path), mode))
		}
	}
	return errors.Join(errs...)
}

// stageVerbatim replaces the index of g with the exact bytes of the files that selectUnfiltered selects from paths.
func stageVerbatim(g git.Git, paths []string) error {
	paths, err := selectUnfiltered(g, paths)
	if err != nil {
		return err
	}
	ids, err := hashVerbatim(g, paths)
	if err != nil {
		return err
	}
	if err := g.Run("read-tree", "--empty"); err != nil {
		return err
	}
	if len(paths) == 0 {
		// write-tree does not store the empty tree after read-tree --empty, and git fsck would report it missing.
		return g.Run("mktree")
	}
	var entries strings.Builder
	for i, path := range paths {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", ids[i], path)
	}
	return g.WithInput(entries.String()).Run("update-index", "-z", "--index-info")
}

// selectUnfiltered returns those of paths that are in the index of g and have no filter attribute.
// A filter may encrypt a file or store it outside git, so it must not be bypassed.
func selectUnfiltered(g git.Git, paths []string) ([]string, error) {
	indexedPaths, err := g.OutputFields("ls-files", "-z")
	if err != nil {
		return nil, err
	}
	fields, err := g.WithInput(strings.Join(paths, "\x00")).OutputFields("check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return nil, err
	}
	var unfiltered []string
	for record := range slices.Chunk(fields, 3) {
		path, filter := record[0], record[2]
		_, isIndexed := slices.BinarySearch(indexedPaths, path)
		if isIndexed && (filter == "unspecified" || filter == "unset") {
			unfiltered = append(unfiltered, path)
		}
	}
	return unfiltered, nil
}

// hashVerbatim stores the exact bytes of each of paths as a blob, and returns the blob IDs.
func hashVerbatim(g git.Git, paths []string) ([]string, error) {
	var ids []string
	for batch := range slices.Chunk(paths, hashBatchSize) {
		output, err := g.Output(append([]string{"hash-object", "-w", "--no-filters", "--"}, batch...)...)
		if err != nil {
			return nil, err
		}
		ids = append(ids, strings.Fields(output)...)
	}
	return ids, nil
}

// restoreVerbatim overwrites each checked-out file whose bytes differ from its blob in commit.
func (w *Worktree) restoreVerbatim(commit string) error {
	entries, err := w.OutputFields("ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	var paths, expectedIDs []string
	for _, entry := range entries {
		// Each entry has the form "MODE TYPE OBJECT\tPATH".
		metadata, path, _ := strings.Cut(entry, "\t")
		if w.isRegularFile(path) {
			paths = append(paths, path)
			expectedIDs = append(expectedIDs, strings.Fields(metadata)[2])
		}
	}
	actualIDs, err := hashVerbatim(w.Git, paths)
	if err != nil {
		return err
	}
	for i, path := range paths {
		if actualIDs[i] == expectedIDs[i] {
			continue
		}
		content, err := w.ReadBlob(expectedIDs[i])
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(w.Dir, path), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// escapePath applies Go string escapes to path, because a path may be invalid UTF-8 and a JSON string may not.
func escapePath(path string) string {
	quoted := strconv.Quote(path)
	return quoted[1 : len(quoted)-1]
}

func unescapePath(escapedPath string) string {
	path, _ := strconv.Unquote(`"` + escapedPath + `"`)
	return path
}
