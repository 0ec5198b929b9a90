package lane

import (
	"errors"
	"fmt"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

// errResumed ends the dispatch of commands, and leaves the remaining ones to the new process.
var errResumed = errors.New("lane was resumed")

// ProcessOfflineCommands handles the mailbox of a lane that has no process. The caller must hold the lane's lock.
// If resumed is true, the caller must start a process that inherits the lock.
func ProcessOfflineCommands(gitDir, id string) (resumed bool, err error) {
	offline, err := OpenOffline(gitDir, id)
	if err != nil {
		return false, err
	}
	defer offline.Close()
	err = offline.core.mailbox.dispatchCommands(offline.handleCommand)
	if errors.Is(err, errResumed) {
		return true, nil
	}
	return false, err
}

func (o Offline) handleCommand(command store.Command) error {
	switch command.Type {
	case store.CommandPause:
		return o.core.mailbox.rejectCommand(command, fmt.Sprintf("the lane is %s, so there is nothing to pause", o.State))
	case store.CommandStop, store.CommandKill:
		return o.handleStop(command)
	case store.CommandResume:
		return o.handleResume(command)
	default:
		return o.core.mailbox.recordCommand(command)
	}
}

// handleStop ends a lane that has crashed or is asking. For a lane that has ended, the command succeeds without effect.
func (o Offline) handleStop(command store.Command) error {
	if o.State.IsTerminal() {
		return o.core.mailbox.rejectCommand(command, "")
	}
	if err := o.core.recovery.recoverLane(false); err != nil {
		return o.core.mailbox.rejectCommand(command, err.Error())
	}
	stop := newKillError(command)
	if command.Type == store.CommandStop {
		stop.Stop = *policy.NewUserStop()
	}
	return o.core.finalizer.endLane(o.core.branches.fastForwardBeforeStop(stop))
}

// handleResume records the lane as queued and returns errResumed, unless [policy.CanResume] refuses.
func (o Offline) handleResume(command store.Command) error {
	if refusal := policy.CanResume(o.LaneState, policy.ResumeInput{Settings: command.Settings}); refusal != nil {
		return o.core.mailbox.rejectCommand(command, refusal.Message())
	}
	if err := o.core.mailbox.applySettings(command); err != nil {
		return err
	}
	if err := o.core.recorder.recordEvent(ledger.Event{Type: ledger.EventStateChanged, State: ledger.StateQueued, Ack: command.ID}); err != nil {
		return err
	}
	return errResumed
}
