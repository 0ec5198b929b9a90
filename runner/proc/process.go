package proc

import (
	"os"
	"syscall"

	"github.com/nightlane/nightlane/runner/ledger"
)

// processInfo is one row of the process table.
type processInfo struct {
	ledger.Process
	parentPID, sessionID int
	isStopped, isZombie  bool
	// isOwnInit is set for the init process of a sandbox that this process has opened.
	isOwnInit bool
}

// Self returns the PID and start time of this process.
func Self() ledger.Process { return identifyProcess(os.Getpid()) }

// Signal sends sig to process. It does nothing if process has exited, even if its PID has been reused.
func Signal(process ledger.Process, sig syscall.Signal) {
	if processExists(process) {
		_ = syscall.Kill(process.PID, sig)
	}
}

// IsAlive reports whether pid is a running or stopped process, and not a zombie.
func IsAlive(pid int) bool {
	info, ok := lookupProcess(pid)
	return ok && !info.isZombie
}

// IsSuspended reports whether a signal has stopped the process pid.
func IsSuspended(pid int) bool {
	info, _ := lookupProcess(pid)
	return info.isStopped
}

// identifyProcess returns the PID and start time of the process pid, or the zero value if there is none.
func identifyProcess(pid int) ledger.Process {
	info, _ := lookupProcess(pid)
	return info.Process
}

// processExists reports whether the process table has an entry with the PID and start time of process.
func processExists(process ledger.Process) bool {
	return process.PID > 0 && identifyProcess(process.PID) == process
}
