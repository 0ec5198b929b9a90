package worktree

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/store"
)

const (
	// trashPrefix starts the name of a worktree that is being deleted. The worktree is renamed first,
	// so that a partial deletion can never be mistaken for uncommitted changes.
	trashPrefix = ".removed-"
	// minBackgroundEntries is the number of files and directories from which deletion runs in the background.
	minBackgroundEntries = 1000
)

// Remove deletes the worktree at path with all of its files, and unregisters it from git.
func Remove(repo git.Git, repoStore store.Store, path string) error {
	defer forceRemoveAll(getTrashPath(path))
	return moveToTrash(repo, repoStore, path)
}

// RemoveInBackground is [Remove], except that a detached process deletes the files of a large worktree, which is slow.
func RemoveInBackground(repo git.Git, repoStore store.Store, path string) error {
	defer deleteInBackground(getTrashPath(path))
	return moveToTrash(repo, repoStore, path)
}

// EmptyTrash completes the deletions of worktrees in parentDir that a kill or a reboot interrupted.
func EmptyTrash(parentDir string) {
	entries, _ := os.ReadDir(parentDir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), trashPrefix) {
			forceRemoveAll(filepath.Join(parentDir, entry.Name()))
		}
	}
}

func getTrashPath(path string) string {
	return filepath.Join(filepath.Dir(path), trashPrefix+filepath.Base(path))
}

// moveToTrash renames the worktree at path to its trash path, and deletes its git directory.
func moveToTrash(repo git.Git, repoStore store.Store, path string) error {
	commonDir := filepath.Dir(string(repoStore))
	gitDir := FindGitDir(commonDir, path)
	trashPath := getTrashPath(path)
	forceRemoveAll(trashPath)
	if err := os.Rename(path, trashPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lock, err := repoStore.Lock(worktreesLock)
	if err != nil {
		return err
	}
	defer lock.Release()
	// git worktree remove also only deletes gitDir, but first reads the metadata of every other worktree.
	gitDirTrashPath := repoStore.Path("removed-worktree")
	forceRemoveAll(gitDirTrashPath)
	defer forceRemoveAll(gitDirTrashPath)
	if gitDir != "" && os.Rename(gitDir, gitDirTrashPath) == nil {
		killpoint.After("worktree unregistered")
		return nil
	}
	// The store may be on another file system. This command fails only if the worktree is already unregistered.
	_ = repo.WithoutHooks().Run("worktree", "remove", "--force", "--", path)
	return nil
}

// deleteInBackground is forceRemoveAll in a detached process. It deletes a small directory synchronously.
func deleteInBackground(dir string) {
	const script = `command -p rm -rf "$0" || { command -p chmod -R u+rwX "$0"; command -p rm -rf "$0"; }`
	if filepath.IsAbs(dir) && hasAtLeastEntries(dir, minBackgroundEntries) {
		cmd := exec.Command("/bin/sh", "-c", script, dir)
		cmd.Dir = "/"
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if cmd.Start() == nil {
			go func() { _ = cmd.Wait() }()
			return
		}
	}
	forceRemoveAll(dir)
}

// hasAtLeastEntries reports whether the tree at dir has minCount or more files and directories.
func hasAtLeastEntries(dir string, minCount int) bool {
	count := 0
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
		count++
		if count == minCount {
			return fs.SkipAll
		}
		return nil
	})
	return count == minCount
}

// forceRemoveAll is os.RemoveAll that also deletes read-only directories, such as those of Go's module cache.
func forceRemoveAll(path string) {
	if os.RemoveAll(path) != nil {
		_ = exec.Command("chmod", "-R", "u+rwX", path).Run()
		_ = os.RemoveAll(path)
	}
}
