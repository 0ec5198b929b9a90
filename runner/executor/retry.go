package executor

import (
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// Attempt is one finished call of an agent within [RetryCall].
type Attempt struct {
	ledger.AuxiliaryCall
	// ResetAt is when the provider's limit expires, or zero if that is unknown.
	ResetAt time.Time
}

// Caller supplies the steps of [RetryCall] that differ between a lane, which waits for the provider,
// and a standalone call, which does not. An error from any method ends the loop.
// retryCount is the number of attempts so far that ended in a retryable failure.
type Caller interface {
	// SelectAgent returns the agent for the next attempt, or an error if no attempt may start.
	SelectAgent(retryCount int) (config.AgentModel, error)
	// RunAttempt calls the agent once, parses its answer and records the call.
	RunAttempt(agentModel config.AgentModel) (Attempt, error)
	// HandleProviderFailure handles a failure that is retryable or requires user action. It returns nil to try again.
	HandleProviderFailure(attempt Attempt, retryCount int) error
	// PrepareSecondAttempt is called after the first attempt in which the agent ran but gave no valid answer.
	// It reports whether to try once more.
	PrepareSecondAttempt(attempt Attempt) bool
}

// RetryCall repeats a call that is not an iteration until the agent gives a valid answer, or has twice given none.
// It returns the last attempt, whose Failure is set if there was no valid answer.
func RetryCall(caller Caller) (ledger.AuxiliaryCall, error) {
	retryCount := 0
	isSecondAttempt := false
	for {
		agentModel, err := caller.SelectAgent(retryCount)
		if err != nil {
			return ledger.AuxiliaryCall{}, err
		}
		attempt, err := caller.RunAttempt(agentModel)
		if err != nil || attempt.Failure == "" {
			return attempt.AuxiliaryCall, err
		}
		if attempt.Failure.IsRetryable() {
			retryCount++
		}
		if attempt.Failure.IsRetryable() || attempt.Failure.RequiresUserAction() {
			if err := caller.HandleProviderFailure(attempt, retryCount); err != nil {
				return attempt.AuxiliaryCall, err
			}
			continue
		}
		if isSecondAttempt || !caller.PrepareSecondAttempt(attempt) {
			return attempt.AuxiliaryCall, nil
		}
		isSecondAttempt = true
	}
}
