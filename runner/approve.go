package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// Approve applies the candidates of proposal at indexes, and closes the proposal. It fails if the stored proposal
// differs from the one that the user saw. No other function writes an agent's draft into the backlog.
func (i *Inbox) Approve(ctx context.Context, proposal status.Proposal, indexes []int) (message string, err error) {
	var newItems []string
	err = i.proposals.update(func(file *proposalsFile) error {
		index := slices.IndexFunc(file.Open, func(open status.Proposal) bool { return open.ID == proposal.ID && open.At.Equal(proposal.At) })
		if index < 0 {
			return fmt.Errorf("proposal %s was answered or redrafted after it was displayed; see: nightlane inbox", proposal.ID)
		}
		file.Open = slices.Delete(file.Open, index, index+1)
		var errs []error
		for _, index := range indexes {
			candidate := proposal.Candidates[index]
			switch {
			case candidate.DropDefect != "":
				file.clearTriaged(candidate.DropDefect)
				errs = append(errs, backlog.RemoveDefect(backlog.DefectsPath(i.repo.Root()), candidate.DropDefect))
			case candidate.DropQuestion != "":
				errs = append(errs, i.dropQuestion(ctx, candidate.DropQuestion))
			default:
				newItems = append(newItems, candidate.Title+"\n"+candidate.Body)
			}
		}
		if len(newItems) > 0 {
			errs = append(errs, backlog.Add(backlog.Path(i.repo.Root()), newItems...))
		}
		return errors.Join(errs...)
	})
	switch {
	case err != nil:
		return "", err
	case len(indexes) == 0:
		return proposal.ID + " is dismissed", nil
	case len(newItems) == 0:
		return "applied " + text.Pluralize(len(indexes), "removal"), nil
	}
	return fmt.Sprintf("added %s to .nightlane/crew.md", text.Pluralize(len(newItems), "item")), nil
}

// dropQuestion closes the question itemID without an answer, if it is still open.
func (i *Inbox) dropQuestion(ctx context.Context, itemID string) error {
	lane, question, err := i.finder.FindQuestion(itemID)
	if err != nil {
		return nil //nolint:nilerr // the question was answered after the proposal was drafted
	}
	return i.controller.RecordEvent(ctx, lane.ID, ledger.Event{Type: ledger.EventQuestionRedrafted, N: question.N})
}
