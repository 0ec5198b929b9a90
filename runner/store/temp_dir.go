package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/nightlane/nightlane/runner/text"
)

// tempDirPattern matches the names that [CreateTempDir] generates, and captures the PID.
var tempDirPattern = text.LazyRegexp(`^nl-(\d{1,7})-\d{5,10}$`)

// CreateTempDir creates a temporary directory and returns its path with symbolic links resolved.
// The name contains the PID, so that [ListAbandonedTempDirs] finds the directory if this process is killed.
// The name is short because programs create Unix sockets in it, whose path length is limited.
func CreateTempDir() (string, error) {
	dir, err := os.MkdirTemp(tempRoot(), fmt.Sprintf("nl-%d-", os.Getpid()))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("create temporary directory: %w; set TMPDIR to a writable directory", err)
	}
	return dir, nil
}

// MacOSUserDir returns the directory in which macOS stores the user's temporary files and caches.
// ok is false unless TMPDIR has its macOS default value.
func MacOSUserDir() (dir string, ok bool) {
	tempDir := filepath.Clean(os.TempDir())
	ok, _ = filepath.Match("/var/folders/*/*/T", tempDir)
	return filepath.Dir(tempDir), ok
}

// tempRoot returns the parent of the temporary directories. It avoids the default
// TMPDIR of macOS, which uses more than half of the 104 bytes allowed for a socket path.
func tempRoot() string {
	if _, ok := MacOSUserDir(); ok {
		return "/tmp"
	}
	return os.TempDir()
}

// ListAbandonedTempDirs returns this user's directories from [CreateTempDir] whose process has exited.
func ListAbandonedTempDirs() []string {
	entries, _ := os.ReadDir(tempRoot())
	var dirs []string
	for _, entry := range entries {
		match := tempDirPattern().FindStringSubmatch(entry.Name())
		if match == nil || !isPrivateDir(entry) {
			continue
		}
		pid, _ := strconv.Atoi(match[1])
		if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			dirs = append(dirs, filepath.Join(tempRoot(), entry.Name()))
		}
	}
	return dirs
}

// isPrivateDir reports whether entry is a directory with mode 0700 that this user owns.
func isPrivateDir(entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
