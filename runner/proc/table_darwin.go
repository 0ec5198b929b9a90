package proc

import (
	"bytes"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

// Process states, from sys/proc.h.
const (
	stateStopped = 4
	stateZombie  = 5
)

// SetSubreaper returns false. macOS reparents orphans to launchd, so only their session or [EnvTag] identifies them.
func SetSubreaper() bool { return false }

func listProcesses() []processInfo {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]processInfo, 0, len(rows))
	for i := range rows {
		if rows[i].Proc.P_pid > 0 {
			table = append(table, newProcessInfo(&rows[i]))
		}
	}
	return table
}

func lookupProcess(pid int) (info processInfo, ok bool) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return processInfo{}, false
	}
	return newProcessInfo(row), true
}

func newProcessInfo(row *unix.KinfoProc) processInfo {
	info := processInfo{
		parentPID: int(row.Eproc.Ppid),
		isStopped: row.Proc.P_stat == stateStopped,
		isZombie:  row.Proc.P_stat == stateZombie,
	}
	info.PID = int(row.Proc.P_pid)
	info.Start = row.Proc.P_starttime.Nano()
	info.sessionID, _ = unix.Getsid(info.PID)
	return info
}

// hasEnvTag reports whether the environment of the process pid contains tag.
// It returns false for system programs such as sh and sleep, whose environment the kernel hides.
func hasEnvTag(pid int, tag EnvTag) bool {
	argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(argsAndEnv, []byte(tag+"\x00"))
}

// inhibitorArgv returns the command prefix that prevents system sleep while the rest of the command runs.
func inhibitorArgv(string) []string { return []string{"caffeinate", "-i", "-s"} }

// ListWorkingDirs returns the working directory of every process that this user can inspect.
func ListWorkingDirs() WorkingDirs {
	cmd := exec.Command("/usr/sbin/lsof", "-w", "-d", "cwd", "-Fn")
	// lsof escapes the characters that are not printable in its locale.
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"}
	output, _ := cmd.Output()
	var dirs WorkingDirs
	for line := range strings.SplitSeq(string(output), "\n") {
		if dir, ok := strings.CutPrefix(line, "n"); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// hasOnlyInitChildren returns false, because a sandbox has no init process on macOS.
func hasOnlyInitChildren() bool { return false }
