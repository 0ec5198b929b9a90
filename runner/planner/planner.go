// Package planner has read-only agents draft work for the user: proposals, contracts, and the clean-up of stale
// questions and defects. Nothing that it drafts takes effect without approval.
package planner

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
)

// MaxCandidates is the maximum number of items in one draft. Three drafts then have a letter for each candidate.
const MaxCandidates = 8

// Planner drafts work for one repository. Its methods may block, and are safe for concurrent use.
type Planner struct {
	runner *runner.Runner
}

// New returns the planner of the repository of r.
func New(r *runner.Runner) *Planner { return &Planner{runner: r} }

// PlanReadOnlyCall returns the settings and the commit for a query that belongs to no lane.
func PlanReadOnlyCall(r *runner.Runner) (runner.LaunchPlan, error) {
	// The call uses a scratch worktree and lands nothing, so the preflight of those two settings does not apply.
	return r.Preflight([]config.Override{
		{Key: "worktree", Values: []string{"true"}},
		{Key: "land", Values: []string{config.LandManual}},
	})
}

// QueryJSON runs query, and decodes the agent's answer as an Answer. It sets query.ParseAnswer.
func QueryJSON[Answer any](ctx context.Context, r *runner.Runner, query runner.Query) (answer Answer, err error) {
	query.ParseAnswer = func(outcome agent.Outcome) (ledger.Failure, string) {
		var decoded Answer
		if json.Unmarshal(outcome.Answer, &decoded) != nil {
			return ledger.FailureBadResult, "the agent's answer does not match the schema"
		}
		answer = decoded
		return "", ""
	}
	err = r.QueryAgent(ctx, query)
	return answer, err
}

// isPermanentCallFailure reports whether err is a call in which the agent ran but gave no valid answer.
// Repeating such a call would cost money, and is unlikely to succeed.
func isPermanentCallFailure(ctx context.Context, err error) bool {
	callErr, ok := errors.AsType[executor.CallError](err)
	return ok && ctx.Err() == nil && !callErr.Failure.IsRetryable() && !callErr.Failure.RequiresUserAction()
}
