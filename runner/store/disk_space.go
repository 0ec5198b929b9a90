package store

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"syscall"
)

const (
	// minFreeBytes is the free space below which a disk is full, whatever the program's output is.
	minFreeBytes = 256 << 10
	// minFreeBytesIfReported is the threshold when the output reports a full disk.
	// It is higher because a failing program may delete large temporary files before it exits.
	minFreeBytesIfReported = 1 << 30

	reserveFile  = "reserve"
	reserveBytes = 64 << 10
)

// IsDiskFullMessage reports whether message, from Go or from git, reports a full disk or an exceeded quota.
func IsDiskFullMessage(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, syscall.ENOSPC.Error()) ||
		strings.Contains(message, syscall.EDQUOT.Error()) ||
		strings.Contains(message, "out of diskspace")
}

// IsDiskFull reports whether a program that failed with output ran out of space or inodes in one of dirs.
// The output alone is not evidence, because a test may print the same message.
func IsDiskFull(output string, dirs ...string) bool {
	threshold := uint64(minFreeBytes)
	if IsDiskFullMessage(output) {
		threshold = minFreeBytesIfReported
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		var stat syscall.Statfs_t
		if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 {
			return false
		}
		freeBytes := stat.Bavail * uint64(stat.Bsize)
		outOfInodes := stat.Files > 0 && stat.Ffree == 0
		return freeBytes < threshold || outOfInodes
	})
}

// ReserveSpace writes a small file, if there is space for it.
// A lane that fills the disk releases the file so that it can record why it stopped.
func (d LaneDir) ReserveSpace() {
	// Random bytes, because a compressing file system allocates no space for zeros.
	data := make([]byte, reserveBytes)
	_, _ = rand.Read(data)
	_ = os.WriteFile(d.Path(reserveFile), data, 0o600)
}

// ReleaseReservedSpace removes the file that [LaneDir.ReserveSpace] wrote.
func (d LaneDir) ReleaseReservedSpace() { _ = os.Remove(d.Path(reserveFile)) }
