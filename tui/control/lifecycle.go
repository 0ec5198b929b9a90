package control

import (
	"cmp"
	"context"
	"errors"
	"os/exec"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// LifecycleRunner is the part of the runner that [Lifecycle] uses.
type LifecycleRunner interface {
	Pause(ctx context.Context, id string) error
	Resume(ctx context.Context, id string, overrides []config.Override) error
	Stop(ctx context.Context, id string) error
	Kill(ctx context.Context, id string) error
	Steer(ctx context.Context, id, instruction string, interrupt bool) error
	Attach(ctx context.Context, id string, shell bool) (cmd *exec.Cmd, detach func() error, err error)
}

// Lifecycle implements the actions that pause, resume, steer, stop, kill and attach to lanes.
type Lifecycle struct {
	Config
	Runner LifecycleRunner
	// rejectedInstruction is the last instruction that could not be delivered. The steer form starts with it.
	rejectedInstruction string
}

// Handlers returns the handlers of those actions.
func (l *Lifecycle) Handlers() ui.Handlers {
	return ui.Handlers{
		keymap.Pause:    {Run: l.togglePause, DisabledReason: l.checkPause, Label: l.pauseLabel},
		keymap.PauseAll: {Run: l.togglePauseAll, DisabledReason: l.checkPauseAll},
		keymap.Steer:    {Run: l.steerLane, DisabledReason: func() string { return checkLedger(l.Lanes.Selected()) }},
		keymap.Stop:     {Run: l.stopLane, DisabledReason: l.checkStop},
		keymap.Kill:     {Run: l.killLane, DisabledReason: l.checkKill},
		keymap.Attach:   {Run: l.attachToLane, DisabledReason: func() string { return checkAvailable(l.Lanes.Selected()) }},
	}
}

func (l *Lifecycle) checkStop() string {
	lane := l.Lanes.Selected()
	if lane.Stopping && lane.State.IsActive() {
		return lane.ID + " is already stopping after this iteration"
	}
	return cmp.Or(checkActive(lane, keymap.Stop), checkNoRequest(lane))
}

func (l *Lifecycle) stopLane() tea.Cmd {
	return l.Requester.SendOperation(l.Lanes.Selected().Lane, "stopping", "stops after this iteration", l.Runner.Stop)
}

func (l *Lifecycle) checkKill() string {
	lane := l.Lanes.Selected()
	if lane.IsKillable() {
		return ""
	}
	return checkActive(lane, keymap.Kill)
}

func (l *Lifecycle) killLane() tea.Cmd {
	lane := l.Lanes.Selected().Lane
	return l.Host.Confirm(forms.NewKill(lane), func() tea.Cmd {
		return l.Requester.SendOperation(lane, "killing", "was killed; its work is kept", l.Runner.Kill)
	})
}

func (l *Lifecycle) steerLane() tea.Cmd {
	lane := l.Lanes.Selected().Lane
	input := forms.SteerInput{Text: l.rejectedInstruction}
	l.rejectedInstruction = ""
	return l.Host.OpenForm(forms.NewSteer(lane, &input), func() tea.Cmd {
		outcome := "receives the instruction in its next iteration"
		switch {
		case input.Interrupt:
			outcome = "receives the instruction now; work is kept"
		case !lane.State.IsActive():
			outcome = "receives the instruction when it is resumed"
		}
		return l.Requester.Send(lanelist.Request{
			Lane:     lane,
			Activity: "steering",
			Run: func(ctx context.Context) (string, error) {
				return lane.ID + " " + outcome, l.Runner.Steer(ctx, lane.ID, input.Text, input.Interrupt)
			},
			OnDone: func(err error) {
				if err != nil {
					l.rejectedInstruction = input.Text
				}
			},
		})
	})
}

// attachToLane suspends the workstation to run the agent's interactive session or a shell, and then detaches from the lane.
func (l *Lifecycle) attachToLane() tea.Cmd {
	var useShell bool
	lane := l.Lanes.Selected().Lane
	return l.Host.OpenForm(forms.NewAttach(lane, &useShell), func() tea.Cmd {
		endRequest := l.Lanes.BeginRequest(lane.Ref, "attaching")
		finish := func(err error) tea.Msg {
			return async.Msg(func() tea.Cmd {
				endRequest()
				return l.Host.ShowResult("Detached from "+lane.ID, err)
			})
		}
		return func() tea.Msg {
			cmd, detach, err := l.Runner.Attach(l.Ctx, lane.ID, useShell)
			if err != nil {
				return finish(err)
			}
			return tea.ExecProcess(cmd, func(err error) tea.Msg {
				// A shell exits with the status of its last command, which is not a failure to attach.
				if _, isExitError := errors.AsType[*exec.ExitError](err); isExitError && useShell {
					err = nil
				}
				// detach may block, so it runs as a command.
				detachCmd := func() tea.Msg { return finish(errors.Join(err, detach())) }
				return async.Msg(func() tea.Cmd { return detachCmd })
			})()
		}
	})
}
