package namespace

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// RunOnTemporaryThread runs fn on an OS thread that exits when fn returns.
func RunOnTemporaryThread(fn func() error) error {
	result := make(chan error)
	go func() {
		// The runtime terminates the thread of a goroutine that exits while it is locked.
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			result <- fn()
			return
		}
		// The main thread is never terminated. While it is locked here, a new goroutine gets a different thread.
		defer runtime.UnlockOSThread()
		result <- RunOnTemporaryThread(fn)
	}()
	return <-result
}

// RestrictThread applies no_new_privs and a Landlock ruleset to this thread and its future children.
// Call it inside [RunOnTemporaryThread].
func RestrictThread(rulesetFD int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("set no_new_privs: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rulesetFD), 0, 0); errno != 0 {
		return fmt.Errorf("apply Landlock ruleset: %w", errno)
	}
	return nil
}

// dropCapabilities empties every capability set of this thread. With an empty bounding set, not even root regains any on exec.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			break // The kernel has no higher capability.
		}
		if err != nil {
			return err
		}
	}
	// Emptying the permitted set also empties the ambient set.
	var emptySets [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &emptySets[0])
}

// Sets of Landlock access rights.
const (
	readAccess = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// privateDirAccess is every right, including those of future kernels, except the creation of devices.
	privateDirAccess = 1<<32 - 1 - unix.LANDLOCK_ACCESS_FS_MAKE_CHAR - unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// grantAccess adds a rule for the directory path to a ruleset.
// It adds one right at a time, because the kernel rejects a rule with a right that the ruleset does not handle.
func grantAccess(rulesetFD int, path string, access uint64) error {
	fd, err := openPath(path)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for ; access != 0; access &= access - 1 {
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access & -access, Parent_fd: int32(fd)}
		_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(rulesetFD), unix.LANDLOCK_RULE_PATH_BENEATH,
			uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if errno != 0 && errno != unix.EINVAL {
			return errno
		}
	}
	return nil
}
