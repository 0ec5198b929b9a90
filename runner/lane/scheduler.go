package lane

import (
	"fmt"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

// wakeTimeLayout formats the end of a wait in messages.
const wakeTimeLayout = "Mon 15:04"

// scheduler determines when the lane may call an agent, and which one, and waits until then.
type scheduler struct {
	state      *ledger.LaneState
	store      store.Store
	repo       git.Repo
	clock      *executor.Clock
	meter      budget.Meter
	recorder   *recorder
	controller *controller

	// unusableAgents are the fallback agents that failed with an error that requires user action.
	unusableAgents []string
	// ignoreUsageLimit allows one call despite a recorded usage limit. A resume sets it, because the user may
	// know that the limit has been lifted.
	ignoreUsageLimit bool
	// ignoreSchedule is set if the user resumed the lane outside the crew's hours.
	ignoreSchedule bool
}

// measureSpending returns the current inputs of the spending limits. After an error only ActiveDuration is valid.
func (s *scheduler) measureSpending() (policy.Spending, error) {
	isExhausted, err := s.meter.HasReached(s.state.Settings.Budget)
	return policy.Spending{ActiveDuration: s.clock.Elapsed(), BudgetExhausted: err == nil && isExhausted}, err
}

// evaluateStopCondition applies [policy.StopCondition]. An unreadable budget is an error only if the lane would continue.
func (s *scheduler) evaluateStopCondition() (*policy.Stop, error) {
	spending, err := s.measureSpending()
	if stop := policy.StopCondition(s.state, spending); stop != nil {
		return stop, nil
	}
	return nil, err
}

// checkSpending returns an error if a limit or the budget forbids a call of any role, or if the budget cannot be read.
func (s *scheduler) checkSpending() error {
	spending, err := s.measureSpending()
	if stop := policy.SpendingStopCondition(s.state, spending); stop != nil {
		return newStopError(stop)
	}
	return err
}

// waitForIteration waits until the next iteration may start, and returns its agent.
// waited is set if any event was recorded in between.
func (s *scheduler) waitForIteration() (agentModel config.AgentModel, waited bool, err error) {
	initialSeq := s.state.Seq
	if err := s.waitForCrewHours(); err != nil {
		return agentModel, false, err
	}
	if retryCount := countBackoffFailures(s.state); retryCount > 0 {
		last := s.state.LastFinished()
		if err := s.waitForProvider(budget.RetryAt(last.ResetAt, retryCount), last.Failure, last.Detail); err != nil {
			return agentModel, false, err
		}
	}
	agentModel, err = s.waitForAgent(policy.NextRole(s.state))
	if err != nil || s.state.Seq == initialSeq {
		return agentModel, false, err
	}
	// The crew's hours may have ended during the wait.
	return agentModel, true, s.waitForCrewHours()
}

// countBackoffFailures counts the latest consecutive iterations of this process whose failures require a back-off.
// A usage limit does not, because it has a reset time that all lanes share.
func countBackoffFailures(state *ledger.LaneState) int {
	count := 0
	for _, it := range slices.Backward(state.Iterations[min(state.ResumedAtIteration, len(state.Iterations)):]) {
		if !it.Failure.IsRetryable() || it.Failure == ledger.FailureUsageLimit {
			break
		}
		count++
	}
	return count
}

// waitForCrewHours makes a lane that the crew started wait outside the crew's hours. A resume ends the wait,
// and the lane then ignores those hours.
func (s *scheduler) waitForCrewHours() error {
	// Round removes the monotonic reading, so that the wait follows the wall clock.
	now := time.Now().Round(0)
	opensAt := s.state.Hours.NextOpen(now)
	if !opensAt.After(now) || s.ignoreSchedule || s.state.Stopping {
		return nil
	}
	err := s.controller.sleepInState(ledger.Event{
		State:  ledger.StateWaiting,
		Reason: ledger.ReasonWindow,
		Text:   "outside the crew's time window",
		WakeAt: opensAt,
	})
	s.ignoreSchedule = time.Now().Before(opensAt)
	return err
}

// waitForAgent returns the first of the agent for role and its fallbacks that is not at its usage limit.
// If all are, it waits for the earliest reset, unless the lane is stopping or has just been resumed.
func (s *scheduler) waitForAgent(role ledger.Role) (config.AgentModel, error) {
	candidates := s.listUsableAgents(role)
	for {
		agentModel, limit, err := executor.FindAvailableAgent(candidates)
		if err != nil {
			return agentModel, err
		}
		if limit == nil || s.ignoreUsageLimit || s.state.Stopping {
			s.ignoreUsageLimit = false
			return agentModel, nil
		}
		if err := s.waitForProvider(limit.Until, ledger.FailureUsageLimit, limit.Detail); err != nil {
			return config.AgentModel{}, err
		}
	}
}

// listUsableAgents returns the primary agent for role, followed by the fallbacks that have not proved unusable.
func (s *scheduler) listUsableAgents(role ledger.Role) []config.AgentModel {
	var usable []config.AgentModel
	for i, candidate := range s.state.Settings.AgentCandidates(string(role)) {
		if i == 0 || !slices.Contains(s.unusableAgents, candidate.Agent) {
			usable = append(usable, candidate)
		}
	}
	return usable
}

// waitForProvider waits after failure until the wall clock reaches wakeAt, or until the user resumes or stops the lane.
// It returns a [stopError] instead if the wait would exceed max_rate_limit_wait.
func (s *scheduler) waitForProvider(wakeAt time.Time, failure ledger.Failure, detail string) error {
	maxWait := s.state.Settings.Limits.RateLimitWait
	if maxWait > 0 && s.state.WaitDuration+time.Until(wakeAt) > time.Duration(maxWait) {
		stop := newFailureError(failure, fmt.Sprintf("waiting until %s would exceed --max-rate-limit-wait %s: %s",
			wakeAt.Local().Format(wakeTimeLayout), maxWait, detail))
		if failure != ledger.FailureTransient {
			stop.State = ledger.StateStopped
		}
		return stop
	}
	err := s.controller.sleepInState(ledger.Event{State: ledger.StateWaiting, Reason: ledger.Reason(failure), Text: detail, WakeAt: wakeAt})
	s.ignoreUsageLimit = time.Now().Before(wakeAt)
	return err
}

// handleUnusableAgent handles a failure that requires user action. If agentName is the primary agent for role,
// it returns a [stopError] with the remedy. If it is a fallback, the lane continues without it.
func (s *scheduler) handleUnusableAgent(role ledger.Role, agentName string, failure ledger.Failure, detail string) error {
	if adapter, ok := agent.ForSettings(s.state.Settings, agentName); ok {
		detail += "; " + adapter.Remedy(failure)
	}
	if agentName == s.state.Settings.AgentModelFor(string(role)).Agent {
		return newFailureError(failure, detail+", then resume")
	}
	s.unusableAgents = append(s.unusableAgents, agentName)
	return s.recorder.recordNotice("the fallback agent %s cannot be used: %s", agentName, detail)
}
