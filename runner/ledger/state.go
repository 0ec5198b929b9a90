package ledger

import "github.com/nightlane/nightlane/runner/config"

// State is the stage of a lane's life cycle.
type State string

// The values of [State]. A lane in an active state whose lock is free has crashed; the next holder of the lock records that.
const (
	StateQueued  State = "queued"
	StateRunning State = "running"
	StatePaused  State = "paused"
	StateWaiting State = "waiting"
	StateAsking  State = "asking" // the process has exited, and the lane waits for the answer to a question
	StateDone    State = "done"
	StateStopped State = "stopped"
	StateFailed  State = "failed"
	StateCrashed State = "crashed"
)

// IsActive reports whether the lane has a process.
func (s State) IsActive() bool {
	return s == StateQueued || s == StateRunning || s == StatePaused || s == StateWaiting
}

// IsTerminal reports whether the lane has ended, and needs neither crash recovery nor an answer.
func (s State) IsTerminal() bool { return !s.IsActive() && s != StateCrashed && s != StateAsking }

// MayHaveProcesses reports whether the lane's child processes may be running. They can outlive a crash.
func (s State) MayHaveProcesses() bool { return s.IsActive() || s == StateCrashed }

// Reason is why a lane ended, is paused or is waiting. It is one of the constants below, or a [Failure].
type Reason string

// The values of [Reason] that are not failures.
const (
	ReasonGoalMet       Reason = "goal_met"
	ReasonNothingToDo   Reason = "nothing_to_do"
	ReasonMaxIterations Reason = "max_iterations"
	ReasonMaxTime       Reason = "max_time"
	ReasonMaxTokens     Reason = "max_tokens"
	ReasonMaxCost       Reason = "max_cost"
	ReasonWindow        Reason = "window"
	ReasonNoProgress    Reason = "no_progress"
	ReasonUser          Reason = "user"
	ReasonFailureStreak Reason = "failure_streak"
	ReasonDenied        Reason = "sandbox_denied"
)

// LimitKey returns the config key of a reason that is a limit, such as [ReasonMaxTime], and otherwise the zero value.
func (r Reason) LimitKey() config.Key {
	key, _ := config.LookupKey(string(r))
	if key.Scope != config.ScopeResume {
		return config.Key{}
	}
	return key
}

// CrashDetail is the [LaneState.Detail] of a crashed lane.
const CrashDetail = "the lane's process died; resume shelves the unfinished work and continues"
