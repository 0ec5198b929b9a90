package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/nightlane/nightlane/runner/git"
)

// Shelf is a commit of changes that were rolled back.
type Shelf struct {
	// Ref is empty if there were no changes.
	Ref     string
	Changes []git.Change
}

// Shelve saves all changes since acceptedCommit as a commit on a ref named after baseRef, and then rolls the worktree
// back to acceptedCommit. It keeps ignored files, and shelves those that the rollback overwrites.
// HEAD must be at acceptedCommit.
func (w *Worktree) Shelve(acceptedCommit, baseRef, message string) (Shelf, error) {
	builder, err := w.newShelfBuilder(acceptedCommit, baseRef, message)
	if err != nil {
		return Shelf{}, err
	}
	defer builder.index.remove()
	snapshot, err := w.stageAll(builder.index.Git, acceptedCommit)
	if err == nil {
		err = builder.commit(snapshot)
	}
	if err == nil {
		err = w.rollBack(acceptedCommit, builder.addFiles)
	}
	return builder.shelf, err
}

// RemoveUntracked deletes the untracked files, except ignored files and artifacts.
// Unless baseRef is "", it first shelves them on a ref named after baseRef.
func (w *Worktree) RemoveUntracked(acceptedCommit, baseRef string) error {
	if baseRef == "" {
		return w.deleteUntracked(func([]string) error { return nil })
	}
	builder, err := w.newShelfBuilder(acceptedCommit, baseRef, "Files that appeared while the gates ran")
	if err != nil {
		return err
	}
	defer builder.index.remove()
	return w.deleteUntracked(builder.addFiles)
}

// rollBack resets the index and the files to acceptedCommit. It calls saveFiles before it destroys any file.
func (w *Worktree) rollBack(acceptedCommit string, saveFiles func(paths []string) error) error {
	// Reset the index first. A hard reset deletes every file that is only in the index,
	// including a normally ignored file that was staged after an edit to .gitignore.
	if err := w.Run("read-tree", "--reset", acceptedCommit); err != nil {
		return err
	}
	obstructions, err := w.collectObstructions()
	if err != nil {
		return err
	}
	if len(obstructions) > 0 {
		if err := saveFiles(obstructions); err != nil {
			return err
		}
	}
	if err := w.Run("reset", "--quiet", "--hard", "--no-recurse-submodules", acceptedCommit); err != nil {
		return err
	}
	// Reverting the agent's ignore rules exposes the files that those rules matched, which must be saved too.
	return w.deleteUntracked(saveFiles)
}

// collectObstructions returns the files that checking out the index would overwrite or delete. These include
// ignored files, which staging skips. It moves the git directories among them to laneDir instead of returning them.
func (w *Worktree) collectObstructions() ([]string, error) {
	changedPaths, err := w.OutputFields("diff-files", "-z", "--name-only", "--ignore-submodules")
	if err != nil {
		return nil, err
	}
	var obstructions []string
	for _, path := range changedPaths {
		obstructions = append(obstructions, git.ListObstructions(w.Dir, path)...)
	}
	slices.Sort(obstructions)
	var files []string
	for _, path := range slices.Compact(obstructions) {
		if filepath.Base(path) != ".git" {
			files = append(files, path)
		} else if err := w.moveToLaneDir(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// deleteUntracked passes the untracked files to saveFiles and deletes them.
// It repeats until none is left, because deleting a .gitignore file can expose more.
func (w *Worktree) deleteUntracked(saveFiles func(paths []string) error) error {
	for {
		paths, err := w.listUntrackedFiles(w.Git)
		if err != nil || len(paths) == 0 {
			return err
		}
		if slices.ContainsFunc(paths, isNestedRepo) {
			if _, err := w.flattenNestedRepos(w.Git, nil); err != nil {
				return err
			}
			continue
		}
		if err := saveFiles(paths); err != nil {
			return err
		}
		if err := w.deleteFiles(paths); err != nil {
			return err
		}
	}
}

// deleteFiles deletes paths and the directories that become empty.
// It does not use git clean, which would also delete a file created after paths were saved.
func (w *Worktree) deleteFiles(paths []string) error {
	for _, path := range paths {
		if err := os.Remove(filepath.Join(w.Dir, path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
			if syscall.Rmdir(filepath.Join(w.Dir, dir)) != nil {
				break
			}
		}
	}
	return nil
}

// shelfBuilder builds one shelf incrementally in a temporary index.
type shelfBuilder struct {
	worktree                       *Worktree
	index                          tempIndex
	parentCommit, baseRef, message string
	shelf                          Shelf
}

func (w *Worktree) newShelfBuilder(parentCommit, baseRef, message string) (*shelfBuilder, error) {
	index, err := w.createTempIndex()
	if err != nil {
		return nil, err
	}
	return &shelfBuilder{worktree: w, index: index, parentCommit: parentCommit, baseRef: baseRef, message: message}, nil
}

// addFiles adds paths to the shelf, even if they are ignored.
func (b *shelfBuilder) addFiles(paths []string) error {
	input := strings.Join(paths, "\x00") + "\x00"
	if err := b.index.WithInput(input).Run("update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	snapshot, err := snapshotIndex(b.index.Git, b.parentCommit)
	if err != nil {
		return err
	}
	return b.commit(snapshot)
}

// commit makes snapshot the content of the shelf, unless it has no changes. The first commit creates the ref.
func (b *shelfBuilder) commit(snapshot Snapshot) error {
	if len(snapshot.Changes) == 0 {
		return nil
	}
	commit, err := createCommit(b.index.Git, snapshot.Tree, b.message+"\n", b.parentCommit)
	if err != nil {
		return err
	}
	b.shelf.Changes = snapshot.Changes
	if b.shelf.Ref != "" {
		return b.index.Run("update-ref", b.shelf.Ref, commit)
	}
	b.shelf.Ref, err = b.worktree.createUniqueRef(b.baseRef, commit)
	return err
}
