package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/worktree"
)

// Attach pauses lane id, and returns a command that opens the agent's interactive session in the lane's worktree,
// or the user's shell if useShell is set. The caller runs cmd on its terminal, and then calls detach.
// detach resumes the lane if this call paused it.
func (c *Controller) Attach(ctx context.Context, id string, useShell bool) (cmd *exec.Cmd, detach func() error, err error) {
	lane := c.host.ReadLane(id)
	switch {
	case lane.LedgerErr != nil:
		return nil, nil, lane.LedgerErr
	case !worktree.Exists(lane.Worktree):
		return nil, nil, fmt.Errorf("%s has no worktree now; restore it with: nightlane restore %[1]s", id)
	case lane.State == ledger.StateCrashed:
		return nil, nil, fmt.Errorf("%s has crashed, and its agent may still be running; resume or kill it first", id)
	}
	cmd = newAttachCommand(lane, useShell)
	if cmd.Err != nil {
		return nil, nil, fmt.Errorf("attach to %s: %w", id, cmd.Err)
	}
	if !lane.State.IsActive() || lane.State == ledger.StatePaused {
		return cmd, func() error { return nil }, nil
	}
	if err := c.Pause(ctx, id); err != nil {
		return nil, nil, err
	}
	return cmd, func() error {
		// Another command may have killed or resumed the lane during the session.
		if c.host.ReadLane(id).State != ledger.StatePaused {
			return nil
		}
		return c.Resume(context.WithoutCancel(ctx), id, nil)
	}, nil
}

func newAttachCommand(lane status.Lane, useShell bool) *exec.Cmd {
	adapter, known := agent.ForSettings(lane.Settings, cmp.Or(lane.LatestIteration().Agent, lane.Settings.Agent))
	if useShell || !known {
		return executor.NewInteractiveCommand(lane.Worktree, lane.ID, cmp.Or(os.Getenv("SHELL"), "/bin/sh"))
	}
	program := lane.Settings.AgentProgram(adapter.Name()).Command
	return executor.NewInteractiveCommand(lane.Worktree, lane.ID, program, adapter.InteractiveArgs(lane.FindLatestSession(adapter))...)
}
