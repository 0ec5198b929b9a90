package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// LockDirectory waits for an exclusive lock on the directory at path itself, and so creates no file in it.
func LockDirectory(path string) (io.Closer, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), dir.Close())
	}
	return dir, nil
}
