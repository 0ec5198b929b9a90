package host

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/lane"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/store"
)

const (
	// wakeInterval is the time between two wake signals to a lane that has not acknowledged a command.
	wakeInterval = 50 * time.Millisecond
	// killTimeout is how long a lane may take to acknowledge a kill command before it gets SIGKILL.
	killTimeout = 10 * time.Second
	// exitTimeout is how long the process of an ended lane may keep the lane's lock.
	exitTimeout = 5 * time.Second
)

// SendCommand implements [Host]. If the lane has no process, the calling process handles the command.
func (h *Local) SendCommand(ctx context.Context, id string, command store.Command) error {
	reader := h.newLaneReader(id)
	if err := reader.refresh(nil).LedgerErr; err != nil {
		return fmt.Errorf("%s %s: %w", command.Type, id, err)
	}
	commandID, err := reader.dir.Enqueue(command)
	if err != nil {
		return err
	}
	var lastWake time.Time
	poller := NewPoller()
	for {
		if err := h.processCommandsIfOffline(ctx, id); err != nil {
			reader.dir.RemoveCommand(commandID)
			return fmt.Errorf("%s %s: %w", command.Type, id, err)
		}
		var ack ledger.Event
		current := reader.refresh(func(event ledger.Event) {
			if event.Ack == commandID {
				ack = event
			}
		})
		switch {
		case ack.Type == ledger.EventCommandRejected && ack.Text != "":
			return fmt.Errorf("cannot %s %s: %s", command.Type, id, ack.Text)
		case ack.Ack != "" || current.LedgerErr != nil:
			return current.LedgerErr
		case command.Type == store.CommandKill && time.Since(poller.Start) > killTimeout:
			proc.Signal(current.Process, syscall.SIGKILL)
		case time.Since(lastWake) >= wakeInterval:
			lastWake = time.Now()
			// Another program may have sent SIGSTOP to the lane's process.
			proc.Signal(current.Process, syscall.SIGCONT)
			proc.Signal(current.Process, lane.WakeSignal)
		}
		if err := poller.Sleep(ctx); err != nil {
			return fmt.Errorf("%s has not acknowledged the command yet; the command stays in its mailbox: %w", id, err)
		}
	}
}

// processCommandsIfOffline handles the mailbox of lane id if no process holds its lock.
func (h *Local) processCommandsIfOffline(ctx context.Context, id string) error {
	lock, err := h.store.LaneDir(id).TryLock()
	if errors.Is(err, store.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	resumed, err := lane.ProcessOfflineCommands(h.repo.CommonDir, id)
	if !resumed {
		lock.Release()
		return err
	}
	_, err = h.spawn(ctx, id, lock)
	return err
}

// WithOffline locks lane id, which must have no process, and calls apply. operation is the verb in error messages.
func (h *Local) WithOffline(operation, id string, apply func(lane.Offline) error) error {
	lock, err := h.lockEndedLane(id)
	if errors.Is(err, store.ErrLocked) {
		return fmt.Errorf("cannot %s %s while the lane is running; stop or kill it first", operation, id)
	}
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := h.applyOffline(id, apply); err != nil {
		return fmt.Errorf("cannot %s %s: %w", operation, id, err)
	}
	return nil
}

func (h *Local) applyOffline(id string, apply func(lane.Offline) error) error {
	if err := h.ReadLane(id).LedgerErr; err != nil {
		return err
	}
	offline, err := lane.OpenOffline(h.repo.CommonDir, id)
	if err != nil {
		return err
	}
	defer offline.Close()
	return apply(offline)
}

// lockEndedLane takes the lock of lane id. If the lane has ended, it waits up to exitTimeout for the process to exit.
func (h *Local) lockEndedLane(id string) (store.Lock, error) {
	deadline := time.Now().Add(exitTimeout)
	for {
		lock, err := h.store.LaneDir(id).TryLock()
		if !errors.Is(err, store.ErrLocked) || time.Now().After(deadline) || h.ReadLane(id).State.IsActive() {
			return lock, err
		}
		time.Sleep(wakeInterval)
	}
}
