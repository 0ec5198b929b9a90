package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// lockFile is the name of the lock file in a [Dir].
const lockFile = "lock"

// Dir is a directory that one process at a time can lock, and whose lock other processes can probe.
type Dir string

// Path returns the path of the file name in d.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// TryLock acquires the directory's lock, or returns [ErrLocked] if another process has it.
func (d Dir) TryLock() (Lock, error) {
	file, err := openLockFile(d.Path(lockFile))
	if err != nil {
		return Lock{}, err
	}
	err = flock(file, unix.LOCK_EX|unix.LOCK_NB)
	// A concurrent IsLocked call takes a shared lock for an instant. That is no owner, so retry.
	for errors.Is(err, unix.EWOULDBLOCK) && !d.IsLocked() {
		time.Sleep(time.Millisecond)
		err = flock(file, unix.LOCK_EX|unix.LOCK_NB)
	}
	if err == nil {
		return Lock{File: file}, nil
	}
	file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return Lock{}, ErrLocked
	}
	return Lock{}, err
}

// IsLocked reports whether a process has the directory's lock. It returns true if the probe fails.
func (d Dir) IsLocked() bool {
	file, err := os.Open(d.Path(lockFile))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer Lock{File: file}.Release()
	return flock(file, unix.LOCK_SH|unix.LOCK_NB) != nil
}

// Unlocked returns a channel that is closed when no process has the directory's lock.
func (d Dir) Unlocked() <-chan struct{} {
	unlocked := make(chan struct{})
	go func() {
		defer close(unlocked)
		file, err := os.Open(d.Path(lockFile))
		if err != nil {
			return
		}
		defer Lock{File: file}.Release()
		_ = flock(file, unix.LOCK_SH)
	}()
	return unlocked
}
