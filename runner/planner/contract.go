package planner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// ErrPlanRejected means that the reviewer rejected the contract that was drafted for a backlog item.
var ErrPlanRejected = errors.New("the reviewer did not approve the item's plan")

// DraftContract has a read-only agent draft the contract for goal.
func (p *Planner) DraftContract(ctx context.Context, plan runner.LaunchPlan, goal string) (status.ContractDraft, error) {
	return QueryJSON[status.ContractDraft](ctx, p.runner, runner.Query{
		Plan:   plan,
		Role:   ledger.RolePlan,
		Brief:  brief.RenderPlan(strings.TrimSpace(goal + "\n\n" + plan.Rules)),
		Schema: brief.PlanSchema,
	})
}

// ReviewPlan has the reviewer check that the backlog item with the text item authorizes draft.
// Without an approval it returns a [runner.UsageError], which wraps [ErrPlanRejected] if the reviewer gave a verdict.
func (p *Planner) ReviewPlan(ctx context.Context, plan runner.LaunchPlan, item string, draft status.ContractDraft) error {
	if plan.Settings.Review == config.ReviewOff {
		return nil
	}
	input := brief.PlanReviewInput{Item: item, Rules: plan.Rules, Intent: draft.Intent, Scope: draft.Scope, MustNot: draft.MustNot, Accept: draft.Accept}
	answer, err := QueryJSON[json.RawMessage](ctx, p.runner, runner.Query{
		Plan:   plan,
		Role:   ledger.RoleReview,
		Brief:  brief.RenderPlanReview(input),
		Schema: agent.ReviewSchema,
	})
	if err != nil {
		return err
	}
	review, failure, detail := agent.Outcome{Answer: answer}.ParseReview(ledger.ReviewVerdicts()...)
	if failure != "" {
		return runner.UsageErrorf("the item's plan was not reviewed: %s; the next crew retries the review", detail)
	}
	if !review.Verdict.IsApproval() {
		return runner.UsageErrorf("%w: %s; reword the item", ErrPlanRejected, text.SingleLine(cmp.Or(review.Notes, string(review.Verdict)), 500))
	}
	return nil
}
