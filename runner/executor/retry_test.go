package executor

import (
	"errors"
	"slices"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// scriptedCaller ends its attempts with failures, in order.
type scriptedCaller struct {
	failures    []ledger.Failure
	providerErr error
	// retryCounts has the argument of each SelectAgent call.
	retryCounts []int
}

func (c *scriptedCaller) SelectAgent(retryCount int) (config.AgentModel, error) {
	c.retryCounts = append(c.retryCounts, retryCount)
	return config.AgentModel{}, nil
}

func (c *scriptedCaller) RunAttempt(config.AgentModel) (Attempt, error) {
	return Attempt{AuxiliaryCall: ledger.AuxiliaryCall{Failure: c.failures[len(c.retryCounts)-1]}}, nil
}

func (c *scriptedCaller) HandleProviderFailure(Attempt, int) error { return c.providerErr }

func (c *scriptedCaller) PrepareSecondAttempt(attempt Attempt) bool {
	return attempt.Failure == ledger.FailureBadResult
}

func TestRetryCall(t *testing.T) {
	tests := []struct {
		name                string
		failures            []ledger.Failure
		providerErr         error
		expectedRetryCounts []int
	}{
		{"valid answer", []ledger.Failure{""}, nil, []int{0}},
		{"two invalid answers", []ledger.Failure{ledger.FailureBadResult, ledger.FailureBadResult}, nil, []int{0, 0}},
		{"caller declines a second attempt", []ledger.Failure{ledger.FailureIdleTimeout}, nil, []int{0}},
		{"provider failures do not use up the second attempt", []ledger.Failure{ledger.FailureTransient, ledger.FailureUsageLimit, ledger.FailureBadResult, ""}, nil, []int{0, 1, 2, 2}},
		{"auth failure does not increase the back-off", []ledger.Failure{ledger.FailureAuth, ""}, nil, []int{0, 0}},
		{"caller refuses to wait", []ledger.Failure{ledger.FailureRateLimit}, errors.New("refused"), []int{0}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			caller := &scriptedCaller{failures: test.failures, providerErr: test.providerErr}
			last, err := RetryCall(caller)
			if expected := test.failures[len(test.failures)-1]; last.Failure != expected || !errors.Is(err, test.providerErr) {
				t.Errorf("RetryCall = %q, %v; expected %q, %v", last.Failure, err, expected, test.providerErr)
			}
			if !slices.Equal(caller.retryCounts, test.expectedRetryCounts) {
				t.Errorf("retry counts = %v, expected %v", caller.retryCounts, test.expectedRetryCounts)
			}
		})
	}
}
