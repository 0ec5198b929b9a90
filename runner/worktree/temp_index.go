package worktree

import (
	"errors"
	"io/fs"
	"os"

	"github.com/nightlane/nightlane/runner/git"
)

// tempIndex is a Git that uses a copy of the worktree's index, and that syncs the objects and refs it writes.
type tempIndex struct {
	git.Git
	path string
}

// createTempIndex copies the worktree's index to laneDir. The caller must call remove.
func (w *Worktree) createTempIndex() (tempIndex, error) {
	path := w.laneDir.Path("shelf.index")
	_ = os.Remove(path + ".lock")
	index := tempIndex{Git: w.WithIndex(path).WithConfig("core.fsync", "committed,reference"), path: path}
	return index, copyIndex(w.indexPath(), path)
}

func (i tempIndex) remove() { _ = os.Remove(i.path) }

// copyIndex preserves the modification time, which git uses to decide whether the cached stat data is reliable.
// If source does not exist, it removes destination.
func copyIndex(source, destination string) error {
	info, err := os.Stat(source)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(destination)
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	if err := os.WriteFile(destination, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(destination, info.ModTime(), info.ModTime())
}
