// Package namespace runs programs in Linux user, mount, PID and network namespaces.
//
// [Open] executes this binary again as the init process (PID 1) of the new namespaces. The init process starts
// programs on request, reaps them, and exits when its parent closes the control socket or is killed.
//
// The init process runs inside this package's init function. Go initializes a package as soon as its imports are
// initialized, so this package must import only basic ones (not path/filepath, regexp, net or os/exec).
// The init process then skips the costly initialization of the rest of the binary.
package namespace

import (
	"encoding/binary"
	"io"
	"os"
	"syscall"
)

// InitName is the command name of the init process in the process table.
const InitName = "nightlane-init"

// MountKind is what a [Mount] shows at its path.
type MountKind string

// The kinds of mount. Every path that no mount covers is read-only.
const (
	// Writable shows the original file or directory.
	Writable MountKind = "writable"
	// ReadOnly shows the original file, directory or symbolic link, which cannot be changed, renamed or removed.
	ReadOnly MountKind = "read-only"
	// Private shows the directory [Mount.Source] instead of the original, or an empty directory in memory.
	Private MountKind = "private"
	// Masked denies all access, except to the mounts under the path.
	Masked MountKind = "masked"
)

// Mount is one entry of a program's view of the file system. It is skipped if Path does not exist,
// or if a directory in Path is a symbolic link.
type Mount struct {
	Kind MountKind
	// Path is absolute and clean.
	Path string
	// Source applies to [Private] only, and may be empty.
	Source string
}

// Program describes a program to start in a new session.
type Program struct {
	Path string
	Args []string
	Env  []string
	Dir  string
	// Mounts lists each directory before the paths under it.
	Mounts []Mount
	// ControllingTerminal makes Stdout the controlling terminal.
	ControllingTerminal   bool
	Stdin, Stdout, Stderr *os.File
	// RulesetFD is the Landlock ruleset to apply. Rules for /proc and the [Private] mounts are added to it.
	RulesetFD int
}

// Process is a started program. It and its descendants are all the descendants of the init process.
type Process struct {
	// InitPID is the ID of the init process in the caller's PID namespace.
	InitPID int

	exitPipe *os.File
	release  func()
}

// Exit describes how a program ended.
type Exit struct {
	Status syscall.WaitStatus
	// HasSurvivors is set if descendants of the program are still running.
	HasSurvivors bool
}

// Wait waits for the program to exit. Call it once.
func (p *Process) Wait() Exit {
	defer p.exitPipe.Close()
	var exit Exit
	if err := binary.Read(p.exitPipe, binary.NativeEndian, &exit); err != nil {
		// The init process has exited, so the kernel kills every process of the namespace.
		return Exit{Status: syscall.WaitStatus(syscall.SIGKILL)}
	}
	return exit
}

// Release allows the next program to start, which kills any survivor of this one.
func (p *Process) Release() { p.release() }

// writeTo sends e to [Process.Wait]. It ignores errors, because the parent may have exited.
func (e Exit) writeTo(exitPipe io.Writer) { _ = binary.Write(exitPipe, binary.NativeEndian, e) }
