package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/nightlane/nightlane/runner/sandbox/namespace"
)

// Indexes of the fields that follow the command name in /proc/PID/stat.
const (
	statState     = 0
	statParentPID = 1
	statSessionID = 3
	statStartTime = 19
)

// SetSubreaper makes this process the parent of its orphaned descendants, and reports whether it succeeded.
func SetSubreaper() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

func listProcesses() []processInfo {
	entries, _ := os.ReadDir("/proc")
	var table []processInfo
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if info, ok := lookupProcess(pid); ok {
			table = append(table, info)
		}
	}
	return table
}

func lookupProcess(pid int) (info processInfo, ok bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The command name is in parentheses, and may itself contain spaces and parentheses.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= statStartTime {
		return processInfo{}, false
	}
	info.PID = pid
	info.Start, _ = strconv.ParseInt(fields[statStartTime], 10, 64)
	info.parentPID, _ = strconv.Atoi(fields[statParentPID])
	info.sessionID, _ = strconv.Atoi(fields[statSessionID])
	info.isStopped = strings.ContainsAny(fields[statState], "Tt")
	info.isZombie = strings.ContainsAny(fields[statState], "ZX")
	// The name guards against the reuse of the PID of an init process that was killed.
	info.isOwnInit = namespace.IsOwnInit(pid) && bytes.Contains(stat, []byte("("+namespace.InitName+")"))
	return info, true
}

// hasOnlyInitChildren reports whether every child of this process is the init process of a sandbox.
// It returns false if the kernel does not list children. The caller must be the only reaper of the other children.
func hasOnlyInitChildren() bool {
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		return false
	}
	for _, thread := range threads {
		children, err := os.ReadFile("/proc/self/task/" + thread.Name() + "/children")
		if err != nil {
			return false
		}
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			if info, _ := lookupProcess(pid); !info.isOwnInit {
				return false
			}
		}
	}
	return true
}

// hasEnvTag reports whether the environment of the process pid contains tag.
func hasEnvTag(pid int, tag EnvTag) bool {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return bytes.Contains(env, []byte(tag+"\x00"))
}

// inhibitorArgv returns the command prefix that prevents system sleep while the rest of the command runs.
func inhibitorArgv(reason string) []string {
	return []string{"systemd-inhibit", "--what=idle:sleep", "--who=nightlane", "--why=" + reason}
}

// ListWorkingDirs returns the working directory of every process that this user can inspect.
func ListWorkingDirs() WorkingDirs {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	var dirs WorkingDirs
	for _, link := range links {
		if dir, err := os.Readlink(link); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
