package policy

import (
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// Stop is a decision to end a lane's process. Its fields are those of the [ledger.EventEnded] event.
type Stop struct {
	State  ledger.State
	Reason ledger.Reason
	// Detail is the message for the user, including the remedy if there is one.
	Detail string
}

// NewFailureStop returns the stop for a lane that failed.
func NewFailureStop(failure ledger.Failure, detail string) *Stop {
	return &Stop{State: ledger.StateFailed, Reason: ledger.Reason(failure), Detail: detail}
}

// NewUserStop returns the stop for the user's stop command.
func NewUserStop() *Stop {
	return &Stop{State: ledger.StateStopped, Reason: ledger.ReasonUser, Detail: "stopped by the user"}
}

// NewRequestedStop returns the stop for a lane with Stopping set, which the user or the crew requested.
func NewRequestedStop(lane *ledger.LaneState) *Stop {
	if lane.StopReason == "" {
		return NewUserStop()
	}
	return &Stop{State: ledger.StateStopped, Reason: lane.StopReason, Detail: "the crew was stopped; the next crew run resumes this lane"}
}

// NewLimitStop returns the stop for a lane that reached limit, such as [ledger.ReasonMaxTime].
func NewLimitStop(lane *ledger.LaneState, limit ledger.Reason) *Stop {
	key := limit.LimitKey()
	return &Stop{State: ledger.StateStopped, Reason: limit, Detail: ledger.DescribeLimit(key, key.FormatValue(lane.Settings))}
}

// NewGoalMetStop returns the stop for a lane that met its goal. It extends detail if the bug was not reproduced.
func NewGoalMetStop(lane *ledger.LaneState, detail string) *Stop {
	if slices.Contains(lane.Evidence.Flags, ledger.FlagNotReproduced) {
		detail += ", but the bug was not reproduced on the base"
	}
	return &Stop{State: ledger.StateDone, Reason: ledger.ReasonGoalMet, Detail: detail}
}

// NeedsPush reports whether the lane is configured to push and its head commit is not on the remote.
func NeedsPush(lane *ledger.LaneState) bool {
	return lane.Settings.Push && lane.Head != lane.BaseCommit && lane.Head != lane.PushedCommit
}

// ApplyPushFailure returns a push failure in place of stop if the head commit could not be pushed.
// It returns stop itself if no push is pending, or if the lane has already failed or is asking.
func ApplyPushFailure(lane *ledger.LaneState, stop *Stop, pushLogPath string) *Stop {
	if !NeedsPush(lane) || stop.State == ledger.StateFailed || stop.State == ledger.StateAsking {
		return stop
	}
	if lane.NeedsFastForward() {
		return NewFailureStop(ledger.FailurePush, fmt.Sprintf("%s, but %s is pushed only once it has the lane's commits; then run: nightlane resume %d",
			stop.Detail, lane.BaseBranch, lane.Number()))
	}
	detail := fmt.Sprintf("%s, but the push to %s failed (see %s); fix the cause and run: nightlane resume %d",
		stop.Detail, lane.Remote, pushLogPath, lane.Number())
	return NewFailureStop(ledger.FailurePush, detail)
}
