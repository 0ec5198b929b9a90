package lane

import (
	"errors"

	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// stopError is a decision to end the lane's process. It is an error so that it unwinds any step immediately.
type stopError struct {
	policy.Stop
	// commandID identifies the mailbox command that requested the stop, if one did.
	commandID string
	// landed is set if the work is on the base branch. A landing sends its own notification.
	landed bool
}

func (e *stopError) Error() string { return e.Detail }

func newStopError(stop *policy.Stop) *stopError { return &stopError{Stop: *stop} }

func newFailureError(failure ledger.Failure, detail string) *stopError {
	return newStopError(policy.NewFailureStop(failure, detail))
}

// newKillError returns the stop that a kill command requests.
func newKillError(command store.Command) *stopError {
	stop := policy.Stop{State: ledger.StateStopped, Reason: ledger.ReasonUser, Detail: "killed by the user"}
	return &stopError{Stop: stop, commandID: command.ID}
}

// isUnexpected reports whether err is neither nil nor a [stopError].
// After an unexpected error the caller must not modify the worktree, so that recovery finds the work intact.
func isUnexpected(err error) bool {
	_, isStop := errors.AsType[*stopError](err)
	return err != nil && !isStop
}

// finalizer records the end of a lane's process.
type finalizer struct {
	state     *ledger.LaneState
	dir       store.LaneDir
	clock     *executor.Clock
	notifier  *notifier
	recorder  *recorder
	worktrees *worktreeManager
	shelver   *shelver
}

// endLane records [ledger.EventEnded] for cause. If cause is a [stopError], it first shelves unfinished work.
// After an unexpected error it modifies no file, and leaves the work for recovery.
func (f *finalizer) endLane(cause error) error {
	stop, isStop := errors.AsType[*stopError](cause)
	if !isStop {
		stop = f.convertToFailure(cause)
	} else if err := f.releaseWorktree(stop); err != nil {
		failure := f.convertToFailure(err)
		failure.commandID = stop.commandID
		stop = failure
	}
	f.clock.Stop()
	f.dir.ReleaseReservedSpace()
	err := f.recorder.recordEvent(ledger.Event{
		Type:   ledger.EventEnded,
		State:  stop.State,
		Reason: stop.Reason,
		Text:   text.SingleLine(stop.Detail, maxMessageLength),
		Ack:    stop.commandID,
	})
	f.notifier.notifyStopped(stop)
	if err == nil && stop.commandID != "" {
		f.dir.RemoveCommand(stop.commandID)
	}
	return err
}

// releaseWorktree shelves retained work and removes an unused worktree, unless the lane waits for an answer.
func (f *finalizer) releaseWorktree(stop *stopError) error {
	if stop.State == ledger.StateAsking {
		return nil
	}
	if err := f.shelver.shelveRetainedWork(); err != nil {
		return err
	}
	return f.worktrees.removeUnusedWorktree()
}

// convertToFailure classifies an unexpected error as a full disk or an internal failure.
func (f *finalizer) convertToFailure(err error) *stopError {
	if store.IsDiskFullMessage(err.Error()) || f.worktrees.checkDiskSpace("") != nil {
		return newFailureError(ledger.FailureDiskFull, "the disk is full; nothing was deleted, so free some space and resume the lane")
	}
	return newFailureError(ledger.FailureInternal, err.Error())
}
