// Package executor runs commands and agents. It builds the environment of every program, and applies every
// timeout and spending limit, both in a lane's process and in the standalone calls that other processes make.
package executor

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/proc"
)

// Controller is the owner of an [Executor]: a lane's process, or a standalone call.
// The executor queries it again after every wait, because the user can change a lane's settings while a program runs.
type Controller interface {
	// Settings returns the settings whose limits apply.
	Settings() config.Settings
	// Usage returns the usage of the calls that have finished, which counts towards the token and cost limits.
	Usage() ledger.Usage
	// InterruptRequested reports whether a new instruction from the user must end the running agent.
	InterruptRequested() bool
	// Wait blocks until timeout elapses or either channel is ready, and may return earlier.
	// An error terminates the running program, and is returned to the executor's caller.
	Wait(timeout time.Duration, exited, outputChanged <-chan struct{}) error
}

// Executor runs one program at a time. It is not safe for concurrent use.
type Executor struct {
	Controller Controller
	// Clock measures the time that counts towards max_time and iteration_timeout.
	Clock *Clock
	// Tag, RecordPath and IsSubreaper are passed on in [proc.Spec].
	Tag         proc.EnvTag
	RecordPath  string
	IsSubreaper bool

	// job is the running program, or nil.
	job *proc.Job
	// privateGit is the git directory of the latest program, or nil if that is unconfined.
	privateGit *privategit.Dir
	resumedAt  time.Time
}

// Suspend stops the processes of the running program, if there is one, and gives the worktree its real git
// directory back. [Controller.Wait] may call it.
func (e *Executor) Suspend() error {
	if e.job == nil {
		return nil
	}
	e.job.Suspend()
	return e.privateGit.Suspend()
}

// Resume reverses [Executor.Suspend], and restarts the idle timeout.
func (e *Executor) Resume() error {
	e.resumedAt = time.Now()
	if e.job == nil {
		return nil
	}
	defer e.job.Resume()
	return e.privateGit.Resume()
}

// ResumedAt returns the time of the latest [Executor.Resume], or the zero time.
func (e *Executor) ResumedAt() time.Time { return e.resumedAt }

// exitStatus describes how a program ended.
type exitStatus struct {
	code int
	// abortReason is set if the executor terminated the program as failed.
	abortReason ledger.Failure
}

// activatePrivateGit prepares the git directory for a program in env. It must precede [Environment.buildPolicy],
// because only an existing directory can be made writable. startJob and superviseJob deactivate the directory.
func (e *Executor) activatePrivateGit(env Environment) error {
	e.privateGit = env.OpenPrivateGit(e.Tag)
	return e.privateGit.Activate()
}

// OpenPrivateGit returns the git directory of the programs in e, or nil if they use the real one.
// tag is added to the git commands that maintain the directory.
func (e Environment) OpenPrivateGit(tag proc.EnvTag) *privategit.Dir {
	if e.Sandbox == nil {
		return nil
	}
	return privategit.New(e.layout, append(git.Environ(os.Environ()), string(tag)))
}

// startJob starts spec in env. spec.Env is appended to env.Env.
func (e *Executor) startJob(env Environment, spec proc.Spec) (*proc.Job, error) {
	spec.Dir = env.Dir
	spec.Env = env.WithVariables(spec.Env...).Env
	spec.Tag = e.Tag
	spec.RecordPath = e.RecordPath
	spec.IsSubreaper = e.IsSubreaper
	job, err := proc.Start(spec)
	if err != nil {
		return nil, errors.Join(err, e.privateGit.Deactivate())
	}
	return job, nil
}

// superviseJob waits until job exits or reaches a limit. When it returns, no process of job is alive.
// call is nil unless job is an agent.
func (e *Executor) superviseJob(job *proc.Job, call *agentCall) (status exitStatus, err error) {
	e.job = job
	// The clean-up is deferred so that it also runs after a panic.
	defer func() {
		status.code = job.Terminate()
		e.job = nil
		err = cmp.Or(e.privateGit.Deactivate(), err)
	}()
	status.abortReason, err = e.waitForJob(job, call)
	return status, err
}

// waitForJob returns once job has exited or must be terminated.
func (e *Executor) waitForJob(job *proc.Job, call *agentCall) (abortReason ledger.Failure, err error) {
	var outputChanged <-chan struct{}
	if call != nil {
		outputChanged = call.transcript.Changed()
	}
	startedAt := e.Clock.Elapsed()
	for !hasExited(job) {
		settings := e.Controller.Settings()
		state := programState{totalTime: e.Clock.Elapsed()}
		state.runTime = state.totalTime - startedAt
		if call != nil {
			state.agent = e.readAgentState(call)
		}
		decision := checkLimits(settings, state)
		if decision.exceededLimit != "" {
			return decision.failure, newLimitError(decision.exceededLimit, settings)
		}
		if decision.terminate {
			return decision.failure, nil
		}
		if err := e.Controller.Wait(decision.recheckAfter, job.Exited(), outputChanged); err != nil {
			return ledger.FailureInterrupted, err
		}
	}
	return "", nil
}

// readAgentState returns the inputs of [checkLimits] that come from the output of call.
func (e *Executor) readAgentState(call *agentCall) *agentState {
	status := call.transcript.Status()
	now := e.Clock.Elapsed()
	if !status.Closed || !call.wasClosed {
		call.closedAt = now
	}
	call.wasClosed = status.Closed
	return &agentState{
		progress:           status.Progress,
		totalUsage:         e.Controller.Usage().Add(call.request.computeUsage(status.Usage)),
		idleTime:           min(time.Since(status.LastOutput), time.Since(e.resumedAt)),
		timeSinceClosed:    now - call.closedAt,
		interruptRequested: e.Controller.InterruptRequested(),
	}
}

func hasExited(job *proc.Job) bool {
	select {
	case <-job.Exited():
		return true
	default:
		return false
	}
}
