package lane

import (
	"errors"
	"fmt"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

// reviewer requests the final review and the periodic progress checks.
type reviewer struct {
	state     *ledger.LaneState
	goal      string
	repo      git.Git
	recorder  *recorder
	shelver   *shelver
	verifier  *verifier
	auxiliary *auxiliaryCaller
}

// reviewBeforeStop has the head commit reviewed if the lane's settings require that before it ends with stop.
func (r *reviewer) reviewBeforeStop(stop *policy.Stop) (policy.ReviewDecision, error) {
	review := r.state.LastReview()
	if policy.NeedsReview(r.state, stop) {
		var err error
		review, err = r.reviewHead(policy.IsApprovalRequired(r.state, stop))
		if err != nil {
			return policy.ReviewDecision{}, err
		}
	}
	decision := policy.DecideReview(r.state, stop, review)
	if decision.Notice == "" {
		return decision, nil
	}
	return decision, r.recorder.recordNotice("%s", decision.Notice)
}

func (r *reviewer) reviewHead(approvalRequired bool) (ledger.AuxiliaryCall, error) {
	if err := r.shelver.shelveRetainedWork(); err != nil {
		return ledger.AuxiliaryCall{}, err
	}
	reviewBrief, err := brief.RenderReview(r.repo, r.state, r.goal)
	if err != nil {
		return ledger.AuxiliaryCall{}, err
	}
	review, err := r.auxiliary.requestReview(reviewRequest{
		role:     ledger.RoleReview,
		brief:    reviewBrief,
		schema:   agent.ReviewSchema,
		verdicts: ledger.ReviewVerdicts(),
	})
	// An advisory review that cannot be obtained does not change how the lane ends. A kill command still does.
	if stop, ok := errors.AsType[*stopError](err); ok && !approvalRequired && stop.commandID == "" {
		review.Detail = describeSkippedReview(review, stop)
		return review, nil
	}
	return review, err
}

// describeSkippedReview explains why stop ended an advisory review, whose last attempt was review. The lane does not
// end with stop, and may be done, so the result omits the advice to resume that stop.Detail can contain.
func describeSkippedReview(review ledger.AuxiliaryCall, stop *stopError) string {
	failure := ledger.Failure(stop.Reason)
	switch {
	case failure == ledger.FailureBudget:
		return "the night's budget is used up"
	case failure.RequiresUserAction():
		return fmt.Sprintf("%s failed (%s): %s", review.Agent, failure, review.Detail)
	default:
		return stop.Detail
	}
}

// checkProgress asks whether the lane still follows its goal. It returns nil if the lane may continue.
func (r *reviewer) checkProgress() (*policy.Stop, error) {
	progressBrief, err := brief.RenderProgress(r.repo, r.state, r.goal, policy.ProgressCheckInterval)
	if err != nil {
		return nil, err
	}
	check, err := r.auxiliary.requestReview(reviewRequest{
		role:   ledger.RoleProgress,
		brief:  progressBrief,
		schema: agent.ProgressSchema,
		// The approvals of a review are accepted too, and mean that the lane continues.
		verdicts: []ledger.Verdict{
			ledger.VerdictContinue, ledger.VerdictGoalMet, ledger.VerdictNoProgress,
			ledger.VerdictApprove, ledger.VerdictApproveWithNotes,
		},
	})
	if err != nil {
		return nil, err
	}
	if check.Review.Verdict == ledger.VerdictGoalMet {
		if err := r.verifier.collectEvidence(); err != nil {
			return nil, err
		}
	}
	return policy.ProgressStopCondition(r.state, check.Review), nil
}
