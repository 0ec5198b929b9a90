package planner

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// Propose drafts backlog items for goal, and stores them as a proposal. With useLenses, it makes one draft for each lens.
func (p *Planner) Propose(ctx context.Context, goal string, useLenses bool) (*status.Proposal, error) {
	goal = strings.TrimSpace(text.Clean(goal))
	if goal == "" {
		return nil, runner.UsageErrorf(`the goal is empty; give one, as in: nightlane propose "Add CSV export"`)
	}
	return p.draftProposal(ctx, status.Proposal{Goal: goal, Lenses: useLenses}, nil)
}

// Redraft replaces proposal with a new draft that follows the user's feedback.
func (p *Planner) Redraft(ctx context.Context, proposal status.Proposal, feedback string) (*status.Proposal, error) {
	feedback, err := runner.NormalizeInstruction(feedback)
	if err != nil {
		return nil, err
	}
	if proposal.Goal == "" {
		return nil, runner.UsageErrorf("proposal %s contains only removals, and cannot be redrafted; approve or dismiss it", proposal.ID)
	}
	proposal.Feedback = append(slices.Clip(proposal.Feedback), feedback)
	return p.draftProposal(ctx, proposal, nil)
}

// draftProposal replaces the candidates of proposal with new drafts, and stores it.
// triagedDefects is as in [runner.ProposalStore.SaveProposal].
func (p *Planner) draftProposal(ctx context.Context, proposal status.Proposal, triagedDefects []string) (*status.Proposal, error) {
	// A draft that cannot be stored must not be paid for.
	if _, err := p.runner.ReadProposals(); err != nil {
		return nil, err
	}
	plan, err := PlanReadOnlyCall(p.runner)
	if err != nil {
		return nil, err
	}
	input, err := p.buildProposeInput(proposal)
	if err != nil {
		return nil, runner.NewUsageError(err)
	}
	lenses := []string{""}
	if proposal.Lenses {
		lenses = brief.Lenses()
	}
	drafts := make([][]status.Candidate, len(lenses))
	errs := make([]error, len(lenses))
	var group sync.WaitGroup
	for i, lens := range lenses {
		group.Go(func() { drafts[i], errs[i] = p.draftCandidates(ctx, plan, input, lens) })
	}
	group.Wait()

	// One successful draft is enough for a proposal.
	proposal.Candidates = slices.Concat(drafts...)
	if len(proposal.Candidates) > 0 {
		return &proposal, p.runner.SaveProposal(&proposal, triagedDefects)
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return nil, executor.CallError{AuxiliaryCall: ledger.AuxiliaryCall{Role: ledger.RolePropose, Failure: ledger.FailureBadResult, Detail: "the agent proposed nothing"}}
}

func (p *Planner) buildProposeInput(proposal status.Proposal) (brief.ProposeInput, error) {
	current, err := backlog.File(backlog.Path(p.runner.Root())).List()
	if err != nil {
		return brief.ProposeInput{}, err
	}
	input := brief.ProposeInput{Goal: proposal.Goal, Rules: current.Rules, Feedback: proposal.Feedback, MaxItems: MaxCandidates}
	for _, item := range current.Items {
		if !item.Checked {
			input.Queued = append(input.Queued, item.Title)
		}
	}
	for _, candidate := range proposal.Candidates {
		input.Earlier = append(input.Earlier, candidate.Label())
	}
	return input, nil
}

// proposeAnswer matches [brief.ProposeSchema].
type proposeAnswer struct {
	Items []struct {
		Title string `json:"title"`
		Body  string `json:"body"`
	} `json:"items"`
}

func (p *Planner) draftCandidates(ctx context.Context, plan runner.LaunchPlan, input brief.ProposeInput, lens string) (candidates []status.Candidate, err error) {
	input.Lens = lens
	answer, err := QueryJSON[proposeAnswer](ctx, p.runner, runner.Query{
		Plan:   plan,
		Role:   ledger.RolePropose,
		Brief:  brief.RenderPropose(input),
		Schema: brief.ProposeSchema,
	})
	for _, item := range answer.Items[:min(len(answer.Items), MaxCandidates)] {
		title := backlog.EscapeOptions(text.SingleLine(secrets.Redact(item.Title), 200))
		body := backlog.EscapeOptions(text.Head(secrets.Redact(text.Clean(item.Body)), 2000))
		if title != "" {
			candidates = append(candidates, status.Candidate{Title: title, Body: body, Lens: lens})
		}
	}
	return candidates, err
}
