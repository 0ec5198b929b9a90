package lanetest

import (
	_ "embed" // for the scenario's functions
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

//go:embed scenario.sh
var scriptFunctions string

// BuildScript returns an executable shell script, such as a git hook, that runs text with the functions of scenario.sh.
func BuildScript(text string) string { return "#!/bin/sh\n. \"$SCRATCH/functions\"\n" + text + "\n" }

// ScratchPath returns the path of name in the directory that the test shares with its scripts as $SCRATCH.
func (env *Env) ScratchPath(name string) string { return filepath.Join(env.Home, ".claude", name) }

func (env *Env) installStubs() {
	env.t.Helper()
	env.WriteFile(env.ScratchPath("functions"), scriptFunctions)
	env.StubProgram("claude", `begin_call "$@"`+"\n"+`. "$SCRATCH/scenario"`)
	env.SetAgentScript(`write_step_file; report_done "Meet the goal"`)
	for _, inhibitor := range []string{"systemd-inhibit", "caffeinate"} {
		env.StubProgram(inhibitor, `echo $$ >>"$SCRATCH/inhibitors"; while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"`)
	}
	env.StubProgram("gh", `echo "$*" >>"$SCRATCH/gh"`)
}

// SetAgentScript sets the shell script that the stub for Claude Code runs in the worktree on each later call. $N is the
// iteration number, $BRIEF is the path of the brief, and scenario.sh defines the functions. For example:
//
//	case $N in
//	1) write_step_file; wait_at_barrier first; report_progress "Begin" ;;
//	*) report_done "Nothing is left" ;;
//	esac
func (env *Env) SetAgentScript(script string) {
	env.t.Helper()
	// Replace the file by renaming, so that a running call keeps reading the previous script.
	env.WriteFile(env.ScratchPath("scenario.new"), script+"\n")
	env.requireNoError(os.Rename(env.ScratchPath("scenario.new"), env.ScratchPath("scenario")))
}

// ListCalls lists the agent's calls so far, each as "LANE ITERATION ROLE".
func (env *Env) ListCalls() []string {
	return strings.FieldsFunc(env.ReadFile(env.ScratchPath("calls")), func(r rune) bool { return r == '\n' })
}

// ReadBrief returns what the agent last received for an iteration. lane is an id or its number.
func (env *Env) ReadBrief(lane string, iteration int) string {
	number, _, _ := strings.Cut(lane, "-")
	return env.ReadFile(env.ScratchPath(fmt.Sprintf("brief-%s-%d", number, iteration)))
}

// WaitForBarrier waits until a script calls wait_at_barrier with barrier, and returns the script's process ID
// from [Env.FindHostPID].
func (env *Env) WaitForBarrier(barrier string) (pid int) {
	env.t.Helper()
	env.WaitUntil("a script reaches the barrier "+barrier, func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(env.ReadFile(env.ScratchPath(barrier + ".reached"))))
		return pid > 0
	})
	return env.FindHostPID(pid)
}

// ReleaseBarrier unblocks the scripts that wait at barrier. Scripts that reach barrier later do not block.
func (env *Env) ReleaseBarrier(barrier string) {
	env.t.Helper()
	env.WriteFile(env.ScratchPath(barrier+".open"), "")
	if err := syscall.Mkfifo(env.ScratchPath(barrier+".fifo"), 0o600); !errors.Is(err, fs.ErrExist) {
		env.requireNoError(err)
	}
	// Keep the pipe open for a script that has checked for the .open file but has not started to read.
	pipe, err := os.OpenFile(env.ScratchPath(barrier+".fifo"), os.O_RDWR, 0)
	env.requireNoError(err)
	env.t.Cleanup(func() { pipe.Close() })
	_, err = pipe.WriteString(strings.Repeat("\n", 256))
	env.requireNoError(err)
}
