package policy

import (
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

const (
	// maxReviewRounds is the number of requests for changes at which the lane fails and the user decides.
	maxReviewRounds = 2
	// ProgressCheckInterval is the number of commits between progress checks.
	ProgressCheckInterval = 5
)

// isReviewEnabled reports whether a review applies to a lane that is about to end with stop.
func isReviewEnabled(lane *ledger.LaneState, stop *Stop) bool {
	return lane.Settings.Review != config.ReviewOff &&
		stop.State != ledger.StateAsking &&
		stop.Reason != ledger.Reason(ledger.FailureInterrupted) &&
		len(lane.Commits()) > 0
}

// IsApprovalRequired reports whether the lane may end with stop only if the reviewer approves.
// Otherwise the review is advisory, and a review that cannot be obtained does not change stop.
func IsApprovalRequired(lane *ledger.LaneState, stop *Stop) bool {
	return lane.Settings.Review == config.ReviewGate && stop.State == ledger.StateDone
}

// NeedsReview reports whether the lane must call the reviewer before it ends with stop.
func NeedsReview(lane *ledger.LaneState, stop *Stop) bool {
	verdict := lane.HeadVerdict()
	return isReviewEnabled(lane, stop) && (verdict == "" || IsApprovalRequired(lane, stop) && !verdict.IsApproval())
}

// ReviewAction is what a lane does after the review.
type ReviewAction int

// The values of [ReviewAction].
const (
	// ReviewActionProceed ends the lane with its original stop, after landing if that is configured.
	ReviewActionProceed ReviewAction = iota + 1
	// ReviewActionFail ends the lane with [ReviewDecision.Stop].
	ReviewActionFail
	// ReviewActionRework evaluates the stop conditions again, so that an iteration can make the requested changes.
	ReviewActionRework
)

// ReviewDecision is the result of [DecideReview].
type ReviewDecision struct {
	Action ReviewAction
	// Stop is set for [ReviewActionFail].
	Stop *Stop
	// Notice, if not empty, is a message to record for the user.
	Notice string
}

// DecideReview applies review to a lane that is about to end with stop. If [NeedsReview] was true,
// review is the call that the lane just made and recorded; otherwise it is lane.LastReview().
func DecideReview(lane *ledger.LaneState, stop *Stop, review ledger.AuxiliaryCall) ReviewDecision {
	if !isReviewEnabled(lane, stop) {
		return ReviewDecision{Action: ReviewActionProceed}
	}
	verdict := review.Review.Verdict
	required := IsApprovalRequired(lane, stop)
	switch {
	case verdict == "" && required:
		return newRejection("the reviewer gave no verdict: %s; resume the lane to repeat the review", review.Detail)
	case verdict == "":
		return ReviewDecision{Action: ReviewActionProceed, Notice: "the lane was not reviewed: " + review.Detail}
	case !required || verdict.IsApproval():
		return ReviewDecision{Action: ReviewActionProceed}
	case verdict == ledger.VerdictEscalate:
		return newRejection("the reviewer escalated the decision to you: %s", review.Review.Notes)
	case lane.ReviewRounds >= maxReviewRounds:
		return newRejection("the reviewer still requests changes: %s", review.Review.Notes)
	default:
		return ReviewDecision{Action: ReviewActionRework}
	}
}

func newRejection(format string, args ...any) ReviewDecision {
	stop := NewFailureStop(ledger.FailureReviewRejected, fmt.Sprintf(format, args...))
	return ReviewDecision{Action: ReviewActionFail, Stop: stop}
}

// NeedsProgressCheck reports whether the reviewer must check, before the next iteration, that the lane still follows its goal.
func NeedsProgressCheck(lane *ledger.LaneState) bool {
	last := lane.LastFinished()
	if lane.Settings.Review == config.ReviewOff || last.Outcome != ledger.OutcomeCommitted || last.N <= lane.InitialTreeIteration {
		return false
	}
	if lane.HasUndeliveredInstructions() || lane.ChangesRequested() {
		return false
	}
	alreadyChecked := slices.ContainsFunc(lane.AuxiliaryCalls, func(call ledger.AuxiliaryCall) bool {
		mustRepeat := call.Failure == ledger.FailureInterrupted || call.Failure.IsRetryable()
		return call.Role == ledger.RoleProgress && call.AfterIteration == last.N && !mustRepeat
	})
	return !alreadyChecked && len(lane.Commits())%ProgressCheckInterval == 0
}

// ProgressStopCondition returns the stop that the result of a progress check calls for, or nil.
// For [ledger.VerdictGoalMet] the caller must record evidence first, because a verdict is not evidence.
func ProgressStopCondition(lane *ledger.LaneState, result ledger.ReviewResult) *Stop {
	switch {
	case result.Verdict == ledger.VerdictNoProgress:
		detail := "the progress check found unrequested work: " + result.Notes
		return &Stop{State: ledger.StateStopped, Reason: ledger.ReasonNoProgress, Detail: detail}
	case result.Verdict == ledger.VerdictGoalMet && hasCurrentEvidence(lane) && len(lane.Evidence.Missing) == 0:
		return NewGoalMetStop(lane, "the progress check found the goal met: "+result.Notes)
	default:
		return nil
	}
}
