package lanetest

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

// waitTimeout bounds every wait. Only a failing test reaches it.
const waitTimeout = 60 * time.Second

// Output is the result of a command.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

func (o Output) String() string {
	return fmt.Sprintf("exit %d\n-- stdout --\n%s-- stderr --\n%s", o.ExitCode, o.Stdout, o.Stderr)
}

// Command returns a command that runs the binary in Repo without a terminal.
func (env *Env) Command(args ...string) *exec.Cmd { return env.Program(env.Binary, args...) }

// Program is like [Env.Command] for another program, given as an absolute path or as a name in Bin.
func (env *Env) Program(program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(env.Bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = env.Repo, append(slices.Clone(env.Vars), "PWD="+env.Repo)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// StartCommand starts cmd and returns a function that waits for it to exit.
func (env *Env) StartCommand(cmd *exec.Cmd) (wait func() Output) {
	env.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, 10*time.Second
	env.requireNoError(cmd.Start())
	return func() Output {
		env.t.Helper()
		killTimer := time.AfterFunc(waitTimeout, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		out := Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
		if !killTimer.Stop() || (err != nil && out.ExitCode == 0) {
			env.t.Fatalf("%.200q timed out, or left its output pipe open (%v): %s", cmd.Args, err, out)
		}
		return out
	}
}

// RunCommand runs cmd and waits for it to exit.
func (env *Env) RunCommand(cmd *exec.Cmd) Output {
	env.t.Helper()
	return env.StartCommand(cmd)()
}

// Run runs the binary with args and waits for it to exit.
func (env *Env) Run(args ...string) Output {
	env.t.Helper()
	return env.RunCommand(env.Command(args...))
}

// RunExpectingExit is like [Env.Run], but fails the test unless the exit code equals code.
func (env *Env) RunExpectingExit(code int, args ...string) Output {
	env.t.Helper()
	out := env.Run(args...)
	if out.ExitCode != code {
		env.t.Fatalf("nightlane %.200q: expected exit code %d, actual %s", args, code, out)
	}
	return out
}

// StartLane runs "nightlane run --detach" with args and returns the lane ID.
func (env *Env) StartLane(args ...string) string {
	env.t.Helper()
	return strings.TrimSuffix(env.RunExpectingExit(0, append([]string{"run", "--detach"}, args...)...).Stdout, "\n")
}

// Lane is the decoded output of show --json. A JSON null decodes to the zero value.
type Lane struct {
	ID, Title, Agent, State, Reason, Branch, Worktree string

	PID              int
	WakeAt           time.Time `json:"wake_at"`
	Landed, Archived bool
	Commits          []string
	Usage            ledger.Usage
	Iterations       []Iteration
}

// Iteration is one entry of a [Lane].
type Iteration struct {
	Outcome, Failure, Detail, Summary, Commit, Shelf string

	N     int
	Flags []string
	Usage ledger.Usage
}

// FormatTrace formats the iteration outcomes and the lane's state on one line, such as "repairing:verify_failed committed ->
// done:goal_met".
func (l Lane) FormatTrace() string {
	var parts []string
	for _, it := range l.Iterations {
		parts = append(parts, strings.TrimSuffix(it.Outcome+":"+it.Failure, ":"))
	}
	return strings.Join(append(parts, "->", strings.TrimSuffix(l.State+":"+l.Reason, ":")), " ")
}

// ShowLane returns the current output of show --json for lane.
func (env *Env) ShowLane(lane string) (shown Lane) {
	env.t.Helper()
	env.requireNoError(json.Unmarshal([]byte(env.RunExpectingExit(0, "show", lane, "--json").Stdout), &shown))
	return shown
}

// WaitForState waits until lane is in state and returns the lane. It fails the test early if the lane reaches a
// different terminal state.
func (env *Env) WaitForState(lane, state string) (shown Lane) {
	env.t.Helper()
	pollUntil(waitTimeout, func() bool {
		shown = env.ShowLane(lane)
		return slices.Contains([]string{state, "done", "stopped", "failed"}, shown.State)
	})
	if shown.State != state {
		env.t.Fatalf("expected lane state %s, actual lane %+v", state, shown)
	}
	return shown
}

// WaitUntil polls condition until it returns true. description completes "waiting until" in the timeout message.
func (env *Env) WaitUntil(description string, condition func() bool) {
	env.t.Helper()
	if !pollUntil(waitTimeout, condition) {
		env.t.Fatalf("timed out waiting until %s; status output: %s", description, env.Run("status"))
	}
}

func pollUntil(timeout time.Duration, condition func() bool) bool {
	deadline := time.Now().Add(timeout)
	for interval := 2 * time.Millisecond; !condition(); interval = min(2*interval, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(interval)
	}
	return true
}
