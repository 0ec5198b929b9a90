package lane

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

// dependencyPollInterval is how often a queued lane reads the ledger of the lane that it depends on.
const dependencyPollInterval = time.Second

// waitInQueue makes a new lane wait until its NotBefore time, and then until the lane After has met its goal.
func (s *scheduler) waitInQueue() error {
	if s.state.Prepared || len(s.state.Iterations) > 0 {
		return nil
	}
	if err := s.waitForStartTime(); err != nil {
		return err
	}
	if s.state.After == "" {
		return nil
	}
	predecessor, err := s.waitForPredecessor()
	if err != nil {
		return err
	}
	base, err := landing.ResolveDependentBase(s.repo, s.state.BaseBranch, s.state.BaseCommit, predecessor)
	if err != nil {
		return newFailureError(ledger.FailureMergeConflict, err.Error())
	}
	if err := s.recorder.recordEvent(ledger.Event{Type: ledger.EventBaseChanged, Commit: base}); err != nil {
		return err
	}
	return s.controller.setState(ledger.Event{State: ledger.StateRunning})
}

func (s *scheduler) waitForStartTime() error {
	startAt := s.state.NotBefore
	if !time.Now().Before(startAt) {
		return nil
	}
	err := s.controller.sleepInState(ledger.Event{
		State:  ledger.StateQueued,
		Text:   "starts at " + startAt.Local().Format(wakeTimeLayout),
		WakeAt: startAt,
	})
	if err == nil && s.state.Stopping {
		return newStopError(policy.NewRequestedStop(s.state))
	}
	return err
}

// waitForPredecessor returns the state of the lane After once that lane has met its goal.
func (s *scheduler) waitForPredecessor() (*ledger.LaneState, error) {
	reader := ledger.NewReader(s.store.LaneDir(s.state.After).LedgerPath())
	var recordedInactiveState ledger.State
	for {
		if err := reader.Read(nil); err != nil {
			return nil, err
		}
		dependency := policy.DependencyStatus(&reader.State)
		if dependency == policy.DependencyMet {
			return &reader.State, nil
		}
		if s.state.Stopping {
			return nil, newStopError(policy.NewRequestedStop(s.state))
		}
		var inactiveState ledger.State
		if dependency != policy.DependencyActive {
			inactiveState = reader.State.State
		}
		if s.state.State != ledger.StateQueued || inactiveState != recordedInactiveState {
			description := describeDependency(s.state.After, inactiveState)
			if err := s.controller.setState(ledger.Event{State: ledger.StateQueued, Text: description}); err != nil {
				return nil, err
			}
			recordedInactiveState = inactiveState
		}
		if err := s.controller.Wait(dependencyPollInterval, nil, nil); err != nil {
			return nil, err
		}
	}
}

// describeDependency explains a wait for the lane predecessorID. inactiveState is empty while that lane has a process.
func describeDependency(predecessorID string, inactiveState ledger.State) string {
	description := fmt.Sprintf("starts once %s has met its goal", predecessorID)
	if inactiveState != "" {
		description += fmt.Sprintf("; that lane is %s", inactiveState)
	}
	return description
}
