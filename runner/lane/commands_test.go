package lane

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

func TestDispatchCommands_DoesNotRepeatAcknowledgedCommand(t *testing.T) {
	c := newTestCore(t)
	command := store.Command{Type: store.CommandSteer, Text: "use tabs"}
	command.ID = enqueueCommand(t, c, command)
	// This is the state after a crash between the acknowledgement and the removal.
	requireNoError(t, c.mailbox.recordCommand(command))
	requireNoError(t, c.mailbox.dispatchCommands(c.mailbox.recordCommand))
	if actual := len(c.state.Instructions); actual != 1 {
		t.Errorf("lane has %d instructions, expected 1", actual)
	}
	assertPendingCommandCount(t, c, 0)
}

func TestProcessCommands_RejectsInvalidCommand(t *testing.T) {
	for name, content := range map[string]string{
		"empty file":              "",
		"unknown type":            `{"verb":"teleport"}`,
		"malformed event":         `{"verb":"record","event":"{"}`,
		"answer without question": `{"verb":"record","event":"{\"type\":\"answered\",\"reply\":{\"n\":1}}"}`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newTestCore(t)
			id := enqueueCommand(t, c, store.Command{})
			requireNoError(t, os.WriteFile(c.dir.Path(filepath.Join("mailbox", id)), []byte(content), 0o600))
			requireNoError(t, newTestWorker(c).controller.processCommands())
			if event := readLastEvent(t, c); event.Type != ledger.EventCommandRejected || event.Ack != id || event.Text == "" {
				t.Errorf("last event = %+v, expected a rejection of %s with a reason", event, id)
			}
			assertPendingCommandCount(t, c, 0)
		})
	}
}

func TestProcessCommands_PausedLaneWaitsForSignal(t *testing.T) {
	c := newTestCore(t)
	c.clock.Start()
	enqueueCommand(t, c, store.Command{Type: store.CommandPause})
	err := newTestWorker(c, syscall.SIGHUP, WakeSignal, syscall.SIGTERM).controller.processCommands()
	_ = requireStop(t, err, ledger.StateStopped, ledger.Reason(ledger.FailureInterrupted))
	if c.state.State != ledger.StatePaused || c.clock.Elapsed() != c.state.ActiveDuration {
		t.Errorf("state = %s and clock = %s, expected paused at %s", c.state.State, c.clock.Elapsed(), c.state.ActiveDuration)
	}
}

func TestProcessCommands_StopEndsPause(t *testing.T) {
	c := newTestCore(t)
	enqueueCommand(t, c, store.Command{Type: store.CommandPause})
	enqueueCommand(t, c, store.Command{Type: store.CommandStop})
	requireNoError(t, newTestWorker(c).controller.processCommands())
	if c.state.State != ledger.StateRunning || !c.state.Stopping {
		t.Errorf("state = %s and Stopping = %t, expected running and true", c.state.State, c.state.Stopping)
	}
}

func TestProcessCommands_KillRemainsInMailboxUntilLaneHasEnded(t *testing.T) {
	c := newTestCore(t)
	id := enqueueCommand(t, c, store.Command{Type: store.CommandKill})
	stop := requireStop(t, newTestWorker(c).controller.processCommands(), ledger.StateStopped, ledger.ReasonUser)
	assertPendingCommandCount(t, c, 1)
	requireNoError(t, c.finalizer.endLane(stop))
	assertPendingCommandCount(t, c, 0)
	if c.state.LastAck != id {
		t.Errorf("LastAck = %q, expected %q", c.state.LastAck, id)
	}
}

func TestProcessCommands_OnlyImmediateSteerInterrupts(t *testing.T) {
	c := newTestCore(t)
	controller := newTestWorker(c).controller
	iteration := &ledger.Iteration{IterationSummary: ledger.IterationSummary{N: 1}}
	requireNoError(t, c.recorder.recordEvent(ledger.Event{Type: ledger.EventIterationStarted, Iteration: iteration}))
	for _, interrupt := range []bool{false, true} {
		enqueueCommand(t, c, store.Command{Type: store.CommandSteer, Text: "use tabs", Interrupt: interrupt})
		requireNoError(t, controller.processCommands())
		if actual := controller.InterruptRequested(); actual != interrupt {
			t.Errorf("InterruptRequested = %t, expected %t", actual, interrupt)
		}
	}
}

func TestOfflineResume_LeavesLaterCommandsToNewProcess(t *testing.T) {
	c := newTestCore(t)
	requireNoError(t, c.finalizer.endLane(newStopError(policy.NewUserStop())))
	enqueueCommand(t, c, store.Command{Type: store.CommandResume})
	enqueueCommand(t, c, store.Command{Type: store.CommandPause})
	err := c.mailbox.dispatchCommands(Offline{LaneState: c.state, core: c}.handleCommand)
	if !errors.Is(err, errResumed) || c.state.State != ledger.StateQueued {
		t.Fatalf("error = %v and state = %s, expected errResumed and queued", err, c.state.State)
	}
	commands, err := c.dir.ReadCommands()
	requireNoError(t, err)
	if len(commands) == 0 || commands[len(commands)-1].Type != store.CommandPause {
		t.Errorf("mailbox = %+v, expected the pause to remain", commands)
	}
}
