package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Tags of "git ls-files -v". A lowercase tag means that the entry is assume-unchanged.
const (
	tagCached       = 'H'
	tagSkipWorktree = 'S'
)

// ClearSkipFlags clears the assume-unchanged and skip-worktree flags in the index, because a change to a flagged
// file would be verified but not committed. A file that a sparse checkout omits stays flagged while it is absent.
func (w *Worktree) ClearSkipFlags() error {
	if w.isIndexCached() {
		return nil
	}
	entries, err := w.OutputFields("ls-files", "-v", "-z")
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(entries, func(entry string) bool { return entry[0] != tagCached }) {
		w.cacheIndex("")
		return nil
	}
	var assumeUnchanged, skipWorktree []string
	for _, entry := range entries {
		tag, path := rune(entry[0]), entry[2:]
		if unicode.IsLower(tag) {
			assumeUnchanged = append(assumeUnchanged, path)
		}
		if unicode.ToUpper(tag) != tagSkipWorktree {
			continue
		}
		if _, err := os.Lstat(filepath.Join(w.Dir, path)); err == nil {
			skipWorktree = append(skipWorktree, path)
		}
	}
	if err := w.clearIndexFlag("assume-unchanged", assumeUnchanged); err != nil {
		return err
	}
	return w.clearIndexFlag("skip-worktree", skipWorktree)
}

func (w *Worktree) clearIndexFlag(flag string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return w.WithInput(strings.Join(paths, "\x00")+"\x00").Run("update-index", "--no-"+flag, "-z", "--stdin")
}
