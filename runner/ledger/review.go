package ledger

import (
	"slices"

	"github.com/nightlane/nightlane/runner/config"
)

// Verdict is a reviewer's decision. It is empty if the reviewer gave none.
type Verdict string

// The verdicts of a review.
const (
	VerdictApprove          Verdict = "approve"
	VerdictApproveWithNotes Verdict = "approve_with_notes"
	VerdictRequestChanges   Verdict = "request_changes"
	VerdictEscalate         Verdict = "escalate"
)

// The verdicts of a progress check.
const (
	VerdictContinue   Verdict = "continue"
	VerdictGoalMet    Verdict = "goal_met"
	VerdictNoProgress Verdict = "no_progress"
)

// ReviewVerdicts returns the valid verdicts of a review.
func ReviewVerdicts() []Verdict {
	return []Verdict{VerdictApprove, VerdictApproveWithNotes, VerdictRequestChanges, VerdictEscalate}
}

// IsApproval reports whether the verdict allows the work to land.
func (v Verdict) IsApproval() bool { return v == VerdictApprove || v == VerdictApproveWithNotes }

// Label returns the verdict in words, for display.
func (v Verdict) Label() string {
	switch v {
	case VerdictApprove:
		return "approved"
	case VerdictApproveWithNotes:
		return "approved with notes"
	case VerdictRequestChanges:
		return "changes requested"
	case VerdictEscalate:
		return "escalated"
	case VerdictContinue:
		return "on track"
	case VerdictGoalMet:
		return "goal met"
	case VerdictNoProgress:
		return "no progress"
	}
	return string(v)
}

// ReviewResult is a reviewer's answer.
type ReviewResult struct {
	Verdict Verdict `json:"verdict"`
	Notes   string  `json:"notes,omitempty"`
	// Met[i] is true if acceptance criterion i of the contract is met. The reviewer may omit trailing criteria.
	Met []bool `json:"met,omitempty"`
	// Unrequested are the numbers of the iterations whose commits the goal does not call for.
	Unrequested []int `json:"unrequested,omitempty"`
}

func (c AuxiliaryCall) isReviewWithVerdict() bool {
	return c.Role == RoleReview && c.Review.Verdict != ""
}

// Reviews returns the reviews that have a verdict, oldest first.
func (l *LaneState) Reviews() []AuxiliaryCall {
	return slices.DeleteFunc(slices.Clone(l.AuxiliaryCalls), func(call AuxiliaryCall) bool { return !call.isReviewWithVerdict() })
}

// LastReview returns the latest review that has a verdict, or the zero value.
func (l *LaneState) LastReview() AuxiliaryCall {
	for _, call := range slices.Backward(l.AuxiliaryCalls) {
		if call.isReviewWithVerdict() {
			return call
		}
	}
	return AuxiliaryCall{}
}

// HeadReview returns the result of the latest review if that reviewed the head commit, and otherwise the zero value.
func (l *LaneState) HeadReview() ReviewResult {
	if review := l.LastReview(); l.IsHead(review.Commit) {
		return review.Review
	}
	return ReviewResult{}
}

// HeadVerdict returns the verdict of [LaneState.HeadReview].
func (l *LaneState) HeadVerdict() Verdict { return l.HeadReview().Verdict }

// ChangesRequested reports whether a gating review has requested changes, and no counted iteration has run since.
// A rewind or fork after the review cancels the request.
func (l *LaneState) ChangesRequested() bool {
	review := l.LastReview()
	if l.Settings.Review != config.ReviewGate || review.Review.Verdict != VerdictRequestChanges {
		return false
	}
	if l.InitialTreeIteration > 0 && review.AfterIteration <= l.InitialTreeIteration {
		return false
	}
	return !slices.ContainsFunc(l.Iterations, func(it IterationSummary) bool { return it.N > review.AfterIteration && !it.Uncounted })
}
