package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// tempFilePrefix starts the name of a file that has not been renamed to its final path yet.
const tempFilePrefix = ".new-"

// WriteFileAtomic replaces the file at path with data, and syncs the file and its directory.
// A reader sees either the old content or the new content, even after a power failure.
func WriteFileAtomic(path string, data []byte) error {
	if err := replaceFile(path, data, (*os.File).Sync); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// WriteCacheFile is [WriteFileAtomic] without the syncs. A power failure can leave the file
// empty or truncated, so use it only for data that the reader validates or can rebuild.
func WriteCacheFile(path string, data []byte) error {
	return replaceFile(path, data, func(*os.File) error { return nil })
}

// replaceFile writes data to a temporary file, calls flush on that file, and renames it to path.
func replaceFile(path string, data []byte, flush func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), tempFilePrefix)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = flush(file)
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// syncDir makes the entries of the directory at path durable.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	// Some network and FUSE file systems cannot sync a directory.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
