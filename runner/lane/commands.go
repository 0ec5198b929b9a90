package lane

import (
	"os"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

// controller handles the commands and signals that a running lane receives, and changes the lane's state between
// running, paused, waiting and queued. It implements [executor.Controller].
type controller struct {
	state    *ledger.LaneState
	process  process
	recorder *recorder
	mailbox  *mailbox
	executor *executor.Executor
	// interruptRequested is set by an instruction that must not wait for the agent to finish.
	// The next iteration, whose brief contains that instruction, clears it.
	interruptRequested bool
}

func (c *controller) Settings() config.Settings { return c.state.Settings }

func (c *controller) Usage() ledger.Usage { return c.state.Usage }

// InterruptRequested is false outside an iteration: only an iteration can act on the instruction,
// so aborting a review or a progress check would lose its verdict and gain nothing.
func (c *controller) InterruptRequested() bool {
	return c.interruptRequested && c.state.Current != nil
}

// Wait returns after timeout, when either channel is ready, or after it has handled a signal.
// It does not return while the lane is paused.
func (c *controller) Wait(timeout time.Duration, exited, outputChanged <-chan struct{}) error {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-exited:
	case <-outputChanged:
	case err := <-c.process.inhibitorLost:
		return c.recorder.recordNotice("%v", err)
	case received := <-c.process.signals:
		if err := checkSignal(received); err != nil {
			return err
		}
		return c.processCommands()
	}
	return nil
}

// checkSignal returns a [stopError] if received terminates the lane.
func checkSignal(received os.Signal) error {
	if received != syscall.SIGTERM && received != syscall.SIGINT {
		return nil
	}
	return newStopError(&policy.Stop{
		State:  ledger.StateStopped,
		Reason: ledger.Reason(ledger.FailureInterrupted),
		Detail: "stopped by a signal (" + received.String() + ")",
	})
}

// processCommands handles the commands in the mailbox. It does not return while the lane is paused.
func (c *controller) processCommands() error {
	for {
		if err := c.mailbox.dispatchCommands(c.handleCommand); err != nil {
			return err
		}
		if c.state.State != ledger.StatePaused {
			return nil
		}
		if err := checkSignal(<-c.process.signals); err != nil {
			return err
		}
	}
}

func (c *controller) handleCommand(command store.Command) error {
	switch command.Type {
	case store.CommandPause:
		return c.setState(ledger.Event{State: ledger.StatePaused, Reason: ledger.ReasonUser, Ack: command.ID})
	case store.CommandResume:
		if err := c.mailbox.applySettings(command); err != nil {
			return err
		}
		return c.setState(ledger.Event{State: ledger.StateRunning, Ack: command.ID})
	case store.CommandStop:
		return c.requestStop(command)
	case store.CommandKill:
		return newKillError(command)
	default:
		if command.Type == store.CommandSteer && command.Interrupt {
			c.interruptRequested = true
		}
		return c.mailbox.recordCommand(command)
	}
}

// requestStop records that the lane ends after the current iteration, and ends any pause or wait.
func (c *controller) requestStop(command store.Command) error {
	err := c.recorder.recordEvent(ledger.Event{Type: ledger.EventStopRequested, Reason: ledger.Reason(command.Text), Ack: command.ID})
	if err != nil || c.state.State == ledger.StateRunning {
		return err
	}
	return c.setState(ledger.Event{State: ledger.StateRunning})
}

// setState records event as a [ledger.EventStateChanged]. The running program and the clock are stopped or
// restarted first, so a reader who sees the paused state knows that no process is modifying the worktree.
func (c *controller) setState(event ledger.Event) error {
	if event.State == ledger.StateRunning {
		if c.state.State == ledger.StatePaused {
			if err := c.executor.Resume(); err != nil {
				return err
			}
		}
		c.executor.Clock.Start()
	} else {
		if err := c.executor.Suspend(); err != nil {
			return err
		}
		c.executor.Clock.Stop()
	}
	event.Type = ledger.EventStateChanged
	return c.recorder.recordEvent(event)
}

// wallClockInterval is the longest uninterrupted sleep. Timers do not advance while the machine is suspended,
// so it bounds how late the lane notices that a wake time has passed.
const wallClockInterval = 30 * time.Second

// sleepInState keeps the lane in event.State until event.WakeAt, or until the user resumes or stops it.
func (c *controller) sleepInState(event ledger.Event) error {
	if err := c.setState(event); err != nil {
		return err
	}
	for c.state.State == event.State {
		if !time.Now().Before(event.WakeAt) {
			return c.setState(ledger.Event{State: ledger.StateRunning})
		}
		if err := c.Wait(min(time.Until(event.WakeAt), wallClockInterval), nil, nil); err != nil {
			return err
		}
	}
	return nil
}
