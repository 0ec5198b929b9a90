package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// ErrLocked is returned by [Dir.TryLock] and [Store.TryLock] when another process has the lock.
var ErrLocked = errors.New("locked by another process")

// Lock is an exclusive flock. The kernel releases it when its owner exits, and the lock file is never removed.
type Lock struct {
	// File is exported so that the command that starts a lane can pass the
	// descriptor to the lane process, with no unlocked interval between the two owners.
	File *os.File
}

// Release releases the lock and closes its file.
func (l Lock) Release() {
	_ = flock(l.File, unix.LOCK_UN)
	l.File.Close()
}

// InheritLock returns the lock that the parent process passed as descriptor fd.
// It sets close-on-exec on fd, so that child processes do not inherit the lock.
func InheritLock(fd int) (Lock, error) {
	unix.CloseOnExec(fd)
	file := os.NewFile(uintptr(fd), lockFile)
	return Lock{File: file}, flock(file, unix.LOCK_EX|unix.LOCK_NB)
}

// Lock blocks until it acquires the repository-wide lock called name.
// To avoid deadlock, acquire it after a lane's lock, never before.
func (s Store) Lock(name string) (Lock, error) { return s.acquireLock(name, unix.LOCK_EX) }

// TryLock acquires the lock called name, or returns [ErrLocked] if it has another owner.
func (s Store) TryLock(name string) (Lock, error) {
	lock, err := s.acquireLock(name, unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return Lock{}, ErrLocked
	}
	return lock, err
}

func (s Store) acquireLock(name string, operation int) (Lock, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return Lock{}, err
	}
	file, err := openLockFile(s.Path(name + ".lock"))
	if err != nil {
		return Lock{}, err
	}
	if err := flock(file, operation); err != nil {
		file.Close()
		return Lock{}, err
	}
	return Lock{File: file}, nil
}

func openLockFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// flock calls flock(2), and retries when a signal interrupts the call.
func flock(file *os.File, operation int) error {
	for {
		if err := unix.Flock(int(file.Fd()), operation); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
