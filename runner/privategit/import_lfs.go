package privategit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// importLFSObjects copies the private Git LFS objects to the shared LFS store. It skips those that do not match their IDs.
func (d *Dir) importLFSObjects() error {
	sourceDir := d.privatePath("lfs/objects")
	if !exists(sourceDir) {
		return nil
	}
	settings, err := loadConfig(d.git, d.layout)
	if err != nil {
		return err
	}
	storage := cmp.Or(settings.LFSStorage, "lfs")
	if !filepath.IsAbs(storage) {
		storage = d.commonPath(storage)
	}
	return filepath.WalkDir(sourceDir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || !objectIDPattern().MatchString(file.Name()) {
			return err
		}
		id := file.Name()
		destination := filepath.Join(storage, "objects", id[:2], id[2:4], id)
		if exists(destination) {
			return nil
		}
		return copyLFSObject(path, destination, filepath.Join(storage, "tmp"))
	})
}

// copyLFSObject copies source through tempDir to destination, if the name of destination is the SHA-256 of the content.
func copyLFSObject(source, destination, tempDir string) error {
	input, _, err := openRegularFile(source, os.O_RDONLY)
	if err != nil {
		return nil // An unreadable object is skipped like a corrupt one.
	}
	defer input.Close()
	if err := errors.Join(os.MkdirAll(tempDir, 0o755), os.MkdirAll(filepath.Dir(destination), 0o755)); err != nil {
		return err
	}
	output, err := os.CreateTemp(tempDir, "nightlane-")
	if err != nil {
		return err
	}
	defer os.Remove(output.Name())
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(output, hash), input)
	if err := errors.Join(err, output.Chmod(0o644), output.Sync(), output.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != filepath.Base(destination) {
		return nil
	}
	return os.Rename(output.Name(), destination)
}
