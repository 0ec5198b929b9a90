package proc

import (
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

const (
	// gracePeriod is how long a process has to exit after SIGTERM, or to stop after SIGSTOP.
	gracePeriod = 2 * time.Second
	// killTimeout is how long terminate waits for processes to exit after SIGKILL.
	killTimeout     = 10 * time.Second
	maxPollInterval = 50 * time.Millisecond
)

// processTree selects the processes that match any of its non-zero fields, and their descendants.
type processTree struct {
	// parentPID matches the children of that process.
	parentPID int
	// root matches that process and the members of its session.
	root ledger.Process
	// tag matches the processes that have it in their environment.
	tag EnvTag
}

// listMembers scans the process table for the tree's members. It omits zombies, this process and its sandboxes' init processes.
func (t processTree) listMembers() []processInfo {
	table := listProcesses()
	// After root's session has ended, an unrelated process may reuse root's PID as its own session ID.
	isRootPIDReused := slices.ContainsFunc(table, func(p processInfo) bool {
		return p.PID == t.root.PID && p.Process != t.root
	})
	matchSession := t.root.PID != 0 && !isRootPIDReused

	var members []processInfo
	childrenByParent := map[int][]processInfo{}
	for _, p := range table {
		if p.PID == os.Getpid() || p.isZombie || p.isOwnInit {
			continue
		}
		isMember := (t.parentPID != 0 && p.parentPID == t.parentPID) ||
			p.Process == t.root ||
			(matchSession && p.sessionID == t.root.PID) ||
			(t.tag != "" && hasEnvTag(p.PID, t.tag))
		if isMember {
			members = append(members, p)
		} else {
			childrenByParent[p.parentPID] = append(childrenByParent[p.parentPID], p)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, childrenByParent[members[i].PID]...)
	}
	return members
}

// suspend sends SIGSTOP until no member is running, because a process can fork just before it stops.
func (t processTree) suspend() {
	pollUntil(gracePeriod, func() bool {
		running := slices.DeleteFunc(t.listMembers(), func(p processInfo) bool { return p.isStopped })
		return len(signalAll(running, syscall.SIGSTOP)) == 0
	})
}

// terminate sends SIGTERM to every member, and SIGKILL to those that remain after gracePeriod.
func (t processTree) terminate() {
	signalled := signalAll(t.listMembers(), syscall.SIGTERM)
	// A stopped process cannot handle SIGTERM until it is continued.
	signalled = signalAll(signalled, syscall.SIGCONT)
	if len(signalled) == 0 {
		return
	}
	// A process leaves the tree when its parent exits, so the signalled processes are tracked separately.
	listRemaining := func() []processInfo {
		signalled = slices.DeleteFunc(signalled, hasExited)
		return append(t.listMembers(), signalled...)
	}
	pollUntil(gracePeriod, func() bool { return len(listRemaining()) == 0 })
	t.suspend()
	pollUntil(killTimeout, func() bool { return len(signalAll(listRemaining(), syscall.SIGKILL)) == 0 })
}

func hasExited(p processInfo) bool {
	current, ok := lookupProcess(p.PID)
	return !ok || current.isZombie || current.Process != p.Process
}

// signalAll sends sig to each of processes, and returns those for which it succeeded. It modifies processes.
func signalAll(processes []processInfo, sig syscall.Signal) []processInfo {
	return slices.DeleteFunc(processes, func(p processInfo) bool { return syscall.Kill(p.PID, sig) != nil })
}

// pollUntil calls isDone with exponential backoff until it returns true or timeout has elapsed.
func pollUntil(timeout time.Duration, isDone func() bool) {
	deadline := time.Now().Add(timeout)
	interval := time.Millisecond
	for !isDone() && time.Now().Before(deadline) {
		time.Sleep(interval)
		interval = min(2*interval, maxPollInterval)
	}
}
