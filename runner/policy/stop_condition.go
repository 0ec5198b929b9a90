package policy

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// maxUnchangedStreak is the number of consecutive successful iterations without changes that ends a lane.
const maxUnchangedStreak = 2

// Spending contains the measurements that limits apply to and that are not in the ledger.
type Spending struct {
	// ActiveDuration is the current reading of the lane's clock.
	ActiveDuration time.Duration
	// BudgetExhausted is set if the repository's nightly budget is used up.
	BudgetExhausted bool
}

// StopCondition returns why the lane must not start another iteration, or nil if it may.
// If [NeedsEvidence] is true, the caller must record evidence first.
func StopCondition(lane *ledger.LaneState, spending Spending) *Stop {
	limit := cmp.Or(lane.LimitReached(), lane.ExceededLimit(spending.ActiveDuration, ledger.Usage{}))
	// An undelivered instruction may extend the goal, provided that another iteration can deliver it.
	canDeliverInstructions := lane.HasUndeliveredInstructions() && limit == "" && !lane.Stopping
	hasPendingWork := canDeliverInstructions || lane.ChangesRequested()
	question, blocked := lane.BlockingQuestion()
	failureCount := countFailureStreak(lane)
	maxFailures := int(lane.Settings.Limits.Failures)

	switch {
	case blocked && !lane.Stopping:
		return &Stop{State: ledger.StateAsking, Detail: question.Text}
	case claimsDone(lane) && hasCurrentEvidence(lane) && len(lane.Evidence.Missing) == 0 && !hasPendingWork:
		return NewGoalMetStop(lane, "the goal is met")
	case countUnchangedStreak(lane) >= maxUnchangedStreak && !hasPendingWork:
		return newNothingToDoStop(lane)
	case lane.Stopping:
		return NewRequestedStop(lane)
	case maxFailures > 0 && failureCount >= maxFailures:
		detail := fmt.Sprintf("%s in a row; last failure: %s", text.Pluralize(failureCount, "failure"), lane.LastFinished().Detail)
		return &Stop{State: ledger.StateFailed, Reason: ledger.ReasonFailureStreak, Detail: detail}
	case limit != "":
		return NewLimitStop(lane, limit)
	}
	return SpendingStopCondition(lane, spending)
}

// SpendingStopCondition returns why the lane must not start an agent call of any role, or nil if it may.
// Unlike [StopCondition] it ignores the iteration limit, which does not apply to reviews and retries.
func SpendingStopCondition(lane *ledger.LaneState, spending Spending) *Stop {
	if limit := lane.ExceededLimit(spending.ActiveDuration, ledger.Usage{}); limit != "" {
		return NewLimitStop(lane, limit)
	}
	if !spending.BudgetExhausted {
		return nil
	}
	detail := fmt.Sprintf("the night's budget of $%s is used up; raise budget.cost or wait until noon, then resume the lane", lane.Settings.Budget)
	return &Stop{State: ledger.StateStopped, Reason: ledger.Reason(ledger.FailureBudget), Detail: detail}
}

// NeedsEvidence reports whether the last iteration claims that the goal is met, and that claim has not been verified.
func NeedsEvidence(lane *ledger.LaneState) bool {
	_, blocked := lane.BlockingQuestion()
	return !blocked && claimsDone(lane) && !hasCurrentEvidence(lane)
}

// claimsDone reports whether the last iteration succeeded and claims that the goal is met.
// A claim from before a rewind or fork does not count.
func claimsDone(lane *ledger.LaneState) bool {
	last := lane.LastFinished()
	return last.Result.Done && last.Failure == "" && last.N > lane.InitialTreeIteration
}

// hasCurrentEvidence reports whether the evidence is for the head commit and no iteration has finished since.
func hasCurrentEvidence(lane *ledger.LaneState) bool {
	evidence, found := lane.HeadEvidence()
	return found && evidence.AfterIteration == len(lane.Iterations)
}

func newNothingToDoStop(lane *ledger.LaneState) *Stop {
	detail := "the agent found nothing more to change"
	if failed := ledger.FailedChecks(lane.Checks); len(failed) > 0 {
		detail += ", but verify still fails: " + failed[0].DescribeFailure()
	} else if hasCurrentEvidence(lane) && len(lane.Evidence.Missing) > 0 {
		detail += ", but " + lane.Evidence.Missing[0]
	}
	return &Stop{State: ledger.StateDone, Reason: ledger.ReasonNothingToDo, Detail: detail}
}

// countFailureStreak counts the consecutive failed iterations that apply to the failure limit.
func countFailureStreak(lane *ledger.LaneState) int {
	count := 0
	for _, it := range findStreak(lane, func(it ledger.IterationSummary) bool { return it.Failure != "" }) {
		// Most attempts do not improve a metric, so a measured regression is an expected result.
		isMeasuredRegression := it.Failure == ledger.FailureMetricWorse && it.Metric != nil
		if !it.Uncounted && !it.Outcome.RetainsChanges() && !isMeasuredRegression {
			count++
		}
	}
	return count
}

func countUnchangedStreak(lane *ledger.LaneState) int {
	return len(findStreak(lane, func(it ledger.IterationSummary) bool {
		return it.N > lane.InitialTreeIteration && it.Failure == "" && it.Outcome == ledger.OutcomeUnchanged
	}))
}

// findStreak returns the longest suffix of the iterations that satisfy match. A resume resets the streak.
func findStreak(lane *ledger.LaneState, match func(ledger.IterationSummary) bool) []ledger.IterationSummary {
	start := len(lane.Iterations)
	for start > lane.ResumedAtIteration && match(lane.Iterations[start-1]) {
		start--
	}
	return lane.Iterations[start:]
}
