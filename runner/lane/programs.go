package lane

import (
	"errors"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/ports"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
)

// memoryReleaseDelay is how long a program must run before the lane returns its free memory to the system.
// A lane spends most of its time waiting for programs, and needs little memory for that.
const memoryReleaseDelay = time.Second

// programRunner runs a lane's commands and agents through the executor, and records what the user must know about them.
type programRunner struct {
	state *ledger.LaneState
	dir   store.LaneDir
	// sandbox is nil if the sandbox is disabled.
	sandbox *sandbox.Sandbox
	// sandboxSettings are the settings with which sandbox was opened.
	sandboxSettings config.Sandbox
	ports           ports.Block
	executor        *executor.Executor
	recorder        *recorder
	worktrees       *worktreeManager
}

func (p *programRunner) isSandboxed() bool { return p.sandbox != nil }

// newEnvironment returns the environment for programs in the worktree that layout describes.
func (p *programRunner) newEnvironment(layout sandbox.Layout) executor.Environment {
	return executor.NewEnvironment(executor.EnvironmentOptions{Layout: layout, Sandbox: p.sandbox}).WithLane(p.state.ID, p.ports)
}

// newWorktreeEnvironment returns the environment for programs in the lane's worktree, which must be open.
func (p *programRunner) newWorktreeEnvironment() executor.Environment {
	return p.newEnvironment(p.worktrees.buildLayout(p.worktrees.tree.GitDir()))
}

// runAgent runs the agent of request in the lane's worktree. The result contains its usage even with a [stopError].
func (p *programRunner) runAgent(request executor.Request) (executor.AgentResult, error) {
	defer time.AfterFunc(memoryReleaseDelay, proc.ReleaseMemory).Stop()
	if err := p.reopenSandboxIfChanged(); err != nil {
		return executor.AgentResult{}, err
	}
	result, err := p.executor.RunAgent(p.newWorktreeEnvironment(), request)
	for _, change := range result.SettingsChanges {
		if err := p.recorder.recordNotice("%s", change); err != nil {
			return result, err
		}
	}
	if err := p.recorder.recordDenials(result.Denials); err != nil {
		return result, err
	}
	if err != nil {
		return result, p.convertLimitError(err)
	}
	// The gates must have any access that the user allowed during the call.
	return result, p.reopenSandboxIfChanged()
}

// runCommand runs argv in env, and writes its output to the file logName in the lane's directory.
// If the command failed because the disk is full, it returns an error, since that says nothing about the work.
func (p *programRunner) runCommand(env executor.Environment, argv []string, logName string) (ledger.Check, error) {
	defer time.AfterFunc(memoryReleaseDelay, proc.ReleaseMemory).Stop()
	logPath := p.dir.Path(logName)
	result, err := p.executor.RunCommand(env, argv, logPath)
	result.Log = logName
	if err := p.recorder.recordDenials(result.Denials); err != nil {
		return result.Check, err
	}
	if result.Passed {
		result.Denials = nil
	}
	if err != nil || result.Passed {
		return result.Check, p.convertLimitError(err)
	}
	if err := p.worktrees.checkDiskSpace(store.ReadExcerpt(logPath, executor.DiagnosticExcerptBytes)); err != nil {
		return result.Check, err
	}
	if result.SandboxNotice != "" {
		return result.Check, p.recorder.recordNoticeOnce(result.SandboxNotice)
	}
	return result.Check, nil
}

// runStep records step, and runs the configured shell command that belongs to it.
func (p *programRunner) runStep(env executor.Environment, step ledger.Step, command, logName string) (ledger.Check, error) {
	// The previous command may have deleted the working directory.
	if p.worktrees.isWorktreeMissing() {
		return ledger.Check{Command: command, ExitCode: -1}, nil
	}
	if err := p.recorder.recordStep(step, string(step.Kind)+": "+command); err != nil {
		return ledger.Check{}, err
	}
	check, err := p.runCommand(env, executor.ShellArgv(command), logName)
	check.Command = command
	return check, err
}

// convertLimitError converts an [executor.LimitError] to a [stopError], and returns any other err unchanged.
func (p *programRunner) convertLimitError(err error) error {
	if limitErr, ok := errors.AsType[*executor.LimitError](err); ok {
		return newStopError(policy.NewLimitStop(p.state, limitErr.Limit))
	}
	return err
}
