package privategit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// maxTextFileBytes limits how much of a file that a confined program wrote is read into memory.
const maxTextFileBytes = 256 << 20

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// formatStamp returns a string that changes when the file of info is modified or replaced.
func formatStamp(info fs.FileInfo) string {
	var inode uint64
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		inode = stat.Ino
	}
	return strconv.FormatUint(inode, 36) + "." + strconv.FormatInt(info.Size(), 36) + "." +
		strconv.FormatInt(info.ModTime().UnixNano(), 36) + "." + strconv.FormatUint(uint64(info.Mode()), 36)
}

// readStamp returns the stamp of the file at path, or "" if there is none. It follows symbolic links.
func readStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return formatStamp(info)
}

// stampSet maps paths to their stamps at the time when data was derived from them.
type stampSet map[string]string

func (s stampSet) add(paths ...string) {
	for _, path := range paths {
		s[path] = readStamp(path)
	}
}

// isCurrent reports whether s has paths, and all of them are unchanged.
func (s stampSet) isCurrent() bool {
	for path, stamp := range s {
		if readStamp(path) != stamp {
			return false
		}
	}
	return len(s) > 0
}

// openRegularFile opens path unless it is a symbolic link or a special file.
func openRegularFile(path string, flag int) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, flag|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// readUntrustedFile returns the content of path, which a confined program may have replaced with a link or a FIFO.
func readUntrustedFile(path string) (string, error) {
	file, _, err := openRegularFile(path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxTextFileBytes))
	return string(content), err
}

// copyFile replaces destination with a copy of source, or removes it if source does not exist.
// It preserves the modification time, which git uses to decide whether the stat data in an index is reliable.
func copyFile(source, destination string) error {
	_ = os.Remove(destination)
	input, err := os.Open(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer input.Close()
	info, err := input.Stat()
	if err != nil {
		return err
	}
	output, err := os.OpenFile(destination, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(output, input)
	return errors.Join(err, output.Close(), os.Chtimes(destination, info.ModTime(), info.ModTime()))
}

// removeIrregularFiles removes the symbolic links and special files under dir, and makes its directories accessible.
func removeIrregularFiles(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			if info, err := entry.Info(); err == nil && info.Mode()&0o700 != 0o700 {
				return os.Chmod(path, info.Mode()|0o700)
			}
			return nil
		case entry.Type().IsRegular():
			return nil
		}
		return os.Remove(path)
	})
}

// writeGitFile points the worktree's .git file at gitDir. It leaves a .git directory in place, because that may
// contain commits, and does not recreate a deleted worktree. Package worktree handles both.
func (d *Dir) writeGitFile(gitDir string) error {
	path := filepath.Join(d.layout.Worktree, ".git")
	content := "gitdir: " + gitDir + "\n"
	if overwriteFile(path, content) == nil {
		return nil
	}
	info, err := os.Lstat(path)
	if err == nil && info.IsDir() {
		return nil
	}
	_ = os.Remove(path)
	if siblings, _ := os.ReadDir(d.layout.Worktree); err != nil && len(siblings) == 0 {
		return nil
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// overwriteFile replaces the content of the .git file at path in place, which is faster than a rename.
// Git ignores trailing newlines, so the file is valid after each step.
func overwriteFile(path, content string) error {
	file, info, err := openRegularFile(path, os.O_WRONLY)
	if err != nil {
		return err
	}
	paddingBytes := max(int(info.Size())-len(content), 0)
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || stat.Nlink != 1 || paddingBytes > len(content) {
		return errors.Join(fmt.Errorf("%s is not the file that git created", path), file.Close())
	}
	_, err = file.WriteString(content + strings.Repeat("\n", paddingBytes))
	if err == nil && paddingBytes > 0 {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}
