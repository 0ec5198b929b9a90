package executor

import (
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

const (
	// exitGracePeriod is how long an agent may keep running after its closing event.
	exitGracePeriod = 3 * time.Second
	// noTimeout is the wait when no timeout is pending.
	noTimeout = 1000 * time.Hour
)

// LimitError reports that a program was terminated because its [Controller] reached max_time, max_tokens or max_cost.
type LimitError struct {
	Limit ledger.Reason
	// Value is the configured limit, formatted as on the command line.
	Value string
}

func newLimitError(limit ledger.Reason, settings config.Settings) *LimitError {
	return &LimitError{Limit: limit, Value: limit.LimitKey().FormatValue(settings)}
}

func (e *LimitError) Error() string {
	return ledger.DescribeLimit(e.Limit.LimitKey(), e.Value)
}

// programState is a snapshot of a running program.
type programState struct {
	// totalTime is the controller's working time, and runTime the part of it since the program started.
	totalTime, runTime time.Duration
	// agent is nil if the program is a command.
	agent *agentState
}

// agentState is the part of a [programState] that only an agent has.
type agentState struct {
	progress agent.Progress
	// totalUsage includes the controller's earlier calls.
	totalUsage ledger.Usage
	// idleTime is the time since the latest output or the end of the latest pause.
	idleTime time.Duration
	// timeSinceClosed is valid if progress.Closed is set.
	timeSinceClosed    time.Duration
	interruptRequested bool
}

// limitDecision is the result of [checkLimits].
type limitDecision struct {
	terminate bool
	// failure is empty if the output of the terminated program determines its outcome.
	failure ledger.Failure
	// exceededLimit is set if the limit also forbids further programs.
	exceededLimit ledger.Reason
	// recheckAfter is the time until the next timeout can expire, if terminate is false.
	recheckAfter time.Duration
}

// checkLimits decides whether a running program must be terminated. It does no I/O.
func checkLimits(settings config.Settings, program programState) limitDecision {
	limits := settings.Limits
	timeouts := timeoutSet{next: noTimeout}
	state := program.agent
	switch {
	case state != nil && state.progress.Closed:
		// The agent has delivered its result, so no limit may discard it.
		if timeouts.isExpired(exitGracePeriod, state.timeSinceClosed) {
			return limitDecision{terminate: true}
		}
	case timeouts.isExpired(time.Duration(limits.Time), program.totalTime):
		return limitDecision{terminate: true, failure: ledger.FailureTimeout, exceededLimit: ledger.ReasonMaxTime}
	case timeouts.isExpired(time.Duration(limits.IterationTimeout), program.runTime):
		return limitDecision{terminate: true, failure: ledger.FailureTimeout}
	case state != nil:
		return checkAgentLimits(settings, *state, timeouts)
	}
	return limitDecision{recheckAfter: timeouts.next}
}

// checkAgentLimits applies the limits that do not apply to commands.
func checkAgentLimits(settings config.Settings, state agentState, timeouts timeoutSet) limitDecision {
	idleTimeout := time.Duration(settings.Limits.IdleTimeout)
	exceededLimit := ledger.ExceededLimit(settings.Limits, 0, state.totalUsage)
	switch {
	case exceededLimit != "":
		return limitDecision{terminate: true, failure: ledger.FailureBudget, exceededLimit: exceededLimit}
	case state.progress.Overage && !settings.AllowOverage:
		return limitDecision{terminate: true, failure: ledger.FailureUsageLimit}
	case state.interruptRequested:
		return limitDecision{terminate: true, failure: ledger.FailureInterrupted}
	case state.progress.Retrying && timeouts.isExpired(agent.UsageLimitWaitThreshold, state.idleTime),
		state.progress.Retrying && timeouts.isExpired(idleTimeout, state.idleTime):
		// The provider's error becomes the outcome, and the caller decides whether to wait.
		return limitDecision{terminate: true}
	case state.progress.Busy:
		// A running tool may be silent. Its end is not signalled, so poll once per idle timeout.
		timeouts.isExpired(idleTimeout, 0)
	case timeouts.isExpired(idleTimeout, state.idleTime):
		return limitDecision{terminate: true, failure: ledger.FailureIdleTimeout}
	}
	return limitDecision{recheckAfter: timeouts.next}
}

// timeoutSet tracks the earliest expiry among the timeouts that it has checked.
type timeoutSet struct{ next time.Duration }

// isExpired reports whether elapsed has reached timeout, and otherwise lowers s.next to the remaining time.
// A timeout of zero never expires.
func (s *timeoutSet) isExpired(timeout, elapsed time.Duration) bool {
	if timeout > elapsed {
		s.next = min(s.next, timeout-elapsed)
	}
	return timeout > 0 && elapsed >= timeout
}
