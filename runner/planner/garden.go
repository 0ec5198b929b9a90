package planner

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// gardenAnswer matches [brief.GardenSchema].
type gardenAnswer struct {
	Redrafts []json.RawMessage `json:"redrafts"`
	Stale    []removal         `json:"stale"`
	Fixed    []removal         `json:"fixed"`
}

// removal is a question or a defect that the agent proposes to remove.
type removal struct {
	ID     string `json:"id"`
	Reason string `json:"why"`
}

// listQuestionsAwaitingRedraft returns the questions for which the user requested other options,
// if lane is at a limit and so cannot redraft them itself.
func listQuestionsAwaitingRedraft(lane *status.Lane) []ledger.QuestionRecord {
	if lane.State.IsActive() || lane.IsArchived() || !lane.HasUndeliveredInstructions() || lane.LimitReached() == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(lane.Questions), func(question ledger.QuestionRecord) bool {
		return !question.Reply.Redraft || question.LastAffectedIteration < len(lane.Iterations)
	})
}

// HasRedraftRequests reports whether one of lanes has a question that [Planner.Garden] must redraft.
func HasRedraftRequests(lanes []status.Lane) bool {
	return slices.ContainsFunc(lanes, func(lane status.Lane) bool { return len(listQuestionsAwaitingRedraft(&lane)) > 0 })
}

func (p *Planner) buildGardenInput(lanes []status.Lane) (input brief.GardenInput) {
	for i := range lanes {
		lane := &lanes[i]
		describeQuestion := func(question ledger.QuestionRecord) brief.GardenQuestion {
			return brief.GardenQuestion{ID: lane.QuestionID(question), Goal: lane.Title, QuestionRecord: question}
		}
		for _, question := range listQuestionsAwaitingRedraft(lane) {
			input.Redraft = append(input.Redraft, describeQuestion(question))
		}
		for _, question := range lane.OpenQuestions() {
			// A question is not stale while its lane is active or waits for the answer.
			if !lane.State.IsActive() && !lane.IsArchived() && !question.Blocking {
				input.Questions = append(input.Questions, describeQuestion(question))
			}
		}
	}
	// Triage reports an unreadable defects file.
	defects, _ := backlog.ReadDefects(backlog.DefectsPath(p.runner.Root()))
	for _, defect := range defects {
		input.Defects = append(input.Defects, defect.Title)
	}
	return input
}

// CleanupFingerprint returns a hash of the input of [Planner.Garden]: the removable questions and defects, and HEAD.
// It returns "" if there is nothing to remove.
func (p *Planner) CleanupFingerprint(lanes []status.Lane) string {
	input := p.buildGardenInput(lanes)
	if len(input.Questions) == 0 && len(input.Defects) == 0 {
		return ""
	}
	head, _ := p.runner.Git().Output("rev-parse", "HEAD")
	return text.Fingerprint(head + string(brief.RenderGarden(input)))
}

// Garden redrafts the questions that have a redraft request, and proposes the removal of stale questions and fixed
// defects. The proposal is nil if there is nothing to remove.
func (p *Planner) Garden(ctx context.Context, lanes []status.Lane) (*status.Proposal, error) {
	plan, err := PlanReadOnlyCall(p.runner)
	if err != nil {
		return nil, err
	}
	input := p.buildGardenInput(lanes)
	answer, callErr := QueryJSON[gardenAnswer](ctx, p.runner, runner.Query{
		Plan:   plan,
		Role:   ledger.RoleGarden,
		Brief:  brief.RenderGarden(input),
		Schema: brief.GardenSchema,
	})
	if callErr != nil && !isPermanentCallFailure(ctx, callErr) {
		return nil, callErr
	}
	redraftErr := p.recordRedrafts(ctx, input.Redraft, answer.Redrafts)
	proposal, saveErr := p.saveRemovals(listRemovalCandidates(input, answer))
	return proposal, errors.Join(callErr, redraftErr, saveErr)
}

// recordRedrafts reopens each of requests with its redraft. A question without a redraft is reopened unchanged,
// because it would otherwise cause the same call again.
func (p *Planner) recordRedrafts(ctx context.Context, requests []brief.GardenQuestion, redrafts []json.RawMessage) error {
	var errs []error
	for _, request := range requests {
		question := request.Question
		for _, redraft := range redrafts {
			if id, drafted := agent.ParseQuestion(redraft); id == request.ID && drafted.Text != "" {
				question = drafted
				question.Blocking = request.Blocking
			}
		}
		laneNumber, _, _ := strings.Cut(request.ID, ".")
		if lane, err := p.runner.FindLaneWithoutGit(laneNumber); err == nil {
			errs = append(errs, p.runner.RecordEvent(ctx, lane.ID, ledger.Event{Type: ledger.EventQuestionRedrafted, N: request.N, Question: question}))
		}
	}
	return errors.Join(errs...)
}

// listRemovalCandidates returns the removals in answer that refer to a question or a defect in input.
func listRemovalCandidates(input brief.GardenInput, answer gardenAnswer) (candidates []status.Candidate) {
	for _, stale := range answer.Stale {
		index := slices.IndexFunc(input.Questions, func(question brief.GardenQuestion) bool { return question.ID == stale.ID })
		if index >= 0 {
			title := "Drop the question: " + input.Questions[index].Text
			candidates = append(candidates, status.Candidate{Title: title, Body: text.SingleLine(stale.Reason, 500), DropQuestion: stale.ID})
		}
	}
	for _, fixed := range answer.Fixed {
		if number, _ := strconv.Atoi(fixed.ID); number >= 1 && number <= len(input.Defects) {
			defect := input.Defects[number-1]
			candidates = append(candidates, status.Candidate{Title: "Drop the defect: " + defect, Body: text.SingleLine(fixed.Reason, 500), DropDefect: defect})
		}
	}
	return candidates[:min(len(candidates), 3*MaxCandidates)]
}

// saveRemovals stores candidates as a proposal, which replaces any open proposal of the garden role.
func (p *Planner) saveRemovals(candidates []status.Candidate) (*status.Proposal, error) {
	if len(candidates) == 0 {
		return nil, nil //nolint:nilnil // there is nothing to propose
	}
	open, err := p.runner.ReadProposals()
	if err != nil {
		return nil, err
	}
	proposal := &status.Proposal{Candidates: candidates}
	if index := slices.IndexFunc(open, func(other status.Proposal) bool { return other.Goal == "" }); index >= 0 {
		proposal.ID = open[index].ID
	}
	return proposal, p.runner.SaveProposal(proposal, nil)
}
