package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/git"
)

const (
	// staleLockTimeout is the age at which a git lock file is considered abandoned. It is not zero because
	// the user's editor or shell prompt may run git in the worktree, and Nightlane does not kill those processes.
	staleLockTimeout = 2 * time.Second
	// staleReftableLockTimeout is longer because all lanes and the user share the reftable's lock.
	staleReftableLockTimeout = time.Minute
	lockPollInterval         = 20 * time.Millisecond
)

// ClearLocks removes the lock files that a killed git process left. Call it only when none of the lane's programs is running.
func (w *Worktree) ClearLocks() error {
	commonDir := w.readCommonDir()
	for _, dir := range []string{w.gitDir, commonDir} {
		lockPath := filepath.Join(dir, "reftable", "tables.list.lock")
		if info, err := os.Stat(lockPath); err == nil && time.Since(info.ModTime()) > staleReftableLockTimeout {
			_ = os.Remove(lockPath)
		}
	}
	for _, path := range []string{w.indexPath(), filepath.Join(w.gitDir, "HEAD"), filepath.Join(commonDir, git.HeadsPrefix, w.Branch)} {
		if err := clearStaleLock(path + ".lock"); err != nil {
			return err
		}
	}
	return nil
}

// clearStaleLock waits for the lock file at path to disappear, and removes it after staleLockTimeout.
func clearStaleLock(path string) error {
	start := time.Now()
	for {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		if err != nil {
			return err
		}
		if time.Since(info.ModTime()) > staleLockTimeout || time.Since(start) > staleLockTimeout {
			return os.Remove(path)
		}
		time.Sleep(lockPollInterval)
	}
}
