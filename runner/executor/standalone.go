package executor

import (
	"context"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/ports"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/scratch"
	"github.com/nightlane/nightlane/runner/store"
)

// Workspace is a directory in which programs run outside a lane's process.
type Workspace struct {
	layout sandbox.Layout
	// logDir receives the output of commands.
	logDir store.Dir
	tag    proc.EnvTag
	// unconfined disables the sandbox regardless of the settings.
	unconfined bool
}

// NewScratchWorkspace returns the workspace of a scratch worktree.
func NewScratchWorkspace(worktree *scratch.Worktree) Workspace {
	return Workspace{layout: worktree.Layout, logDir: worktree.ParentDir, tag: worktree.Tag()}
}

// NewCheckoutWorkspace returns an unconfined workspace in the user's checkout dir. Command output is written to logDir.
func NewCheckoutWorkspace(dir string, logDir store.Dir) Workspace {
	return Workspace{layout: sandbox.Layout{Worktree: dir}, logDir: logDir, tag: proc.NewEnvTag(string(logDir)), unconfined: true}
}

// openEnvironment returns the environment for programs in w. The caller must call closeEnvironment.
func (w Workspace) openEnvironment(settings config.Settings) (env Environment, closeEnvironment func(), err error) {
	if w.unconfined {
		settings.Sandbox.Enabled = false
	}
	opened, err := OpenSandbox(settings, w.layout.Checkout)
	if err != nil {
		return Environment{}, nil, err
	}
	block, err := ports.Reserve(w.layout.Worktree, opened.ListForwardedPorts())
	if err != nil {
		opened.Close()
		return Environment{}, nil, err
	}
	closeEnvironment = func() {
		opened.Close()
		block.Release()
	}
	return NewEnvironment(EnvironmentOptions{Layout: w.layout, Sandbox: opened}).WithLane("", block), closeEnvironment, nil
}

// newExecutor returns an executor for programs in w, with a running clock that starts at zero.
func (w Workspace) newExecutor(controller Controller) *Executor {
	clock := NewClock(0)
	clock.Start()
	return &Executor{Controller: controller, Clock: clock, Tag: w.tag}
}

// contextController is the [Controller] of programs outside a lane's process. Only its context interrupts them.
type contextController struct {
	ctx      context.Context
	settings config.Settings
	usage    ledger.Usage
}

func (c *contextController) Settings() config.Settings { return c.settings }

func (c *contextController) Usage() ledger.Usage { return c.usage }

func (c *contextController) InterruptRequested() bool { return false }

func (c *contextController) Wait(timeout time.Duration, exited, outputChanged <-chan struct{}) error {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-exited:
	case <-outputChanged:
	case <-c.ctx.Done():
	}
	return c.ctx.Err()
}
