package runner

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// Inbox applies the user's responses to inbox items: answers, approvals, and marking items as seen.
type Inbox struct {
	repo       *Repository
	finder     *Finder
	controller *Controller
	proposals  *ProposalStore
}

// Answer responds to the inbox item itemID, and returns a message that describes the effect.
// For a question, choice is an option's letter or free text, and itemID is as in [Finder.FindQuestion].
// For a proposal, choice is as in [status.Proposal.ParseChoice].
func (i *Inbox) Answer(ctx context.Context, itemID, choice string) (message string, err error) {
	if isProposalID, _ := regexp.MatchString(`^[pP]\d+$`, itemID); isProposalID {
		proposals, err := i.proposals.ReadProposals()
		if err != nil {
			return "", err
		}
		// Without such a proposal, itemID may still be the prefix of a lane's slug.
		if proposal, found := findProposal(proposals, itemID); found {
			indexes, err := proposal.ParseChoice(choice)
			if err != nil {
				return "", NewUsageError(err)
			}
			return i.Approve(ctx, proposal, indexes)
		}
	}
	lane, question, err := i.finder.FindQuestion(itemID)
	if err != nil {
		return "", i.explainIfDenial(itemID, err)
	}
	reply, err := parseReply(question, choice)
	if err != nil {
		return "", err
	}
	return i.applyAnswer(ctx, lane, question, reply)
}

// AnswerAndRedo is like [Inbox.Answer], but first rewinds the lane to its last commit before the question.
func (i *Inbox) AnswerAndRedo(ctx context.Context, itemID, choice string) (message string, err error) {
	lane, question, err := i.finder.FindQuestion(itemID)
	if err != nil {
		return "", err
	}
	reply, err := parseReply(question, choice)
	if err != nil {
		return "", err
	}
	confirmsAssumption := reply.Letter != "" && reply.Letter == question.Recommended
	if len(lane.DependentCommits(question)) == 0 || confirmsAssumption {
		return "", UsageErrorf("no commit depends on an assumption that this answer contradicts; answer without --redo")
	}
	rewindTo := question.N - 1
	for rewindTo > 0 && !lane.Iterations[rewindTo-1].IsOnBranch() {
		rewindTo--
	}
	assumption := cmp.Or(question.Recommended, "the assumption")
	// A rewind would remove landed commits from the lane, but leave them on the target branch.
	if landedCount := lane.LandedCountAfter(rewindTo); landedCount > 0 {
		return "", fmt.Errorf("the work built on %s has landed (%s); answer without --redo so that the lane changes it, or first undo the landing with: nightlane undo",
			assumption, text.Pluralize(landedCount, "commit"))
	}
	if _, err := i.controller.KillAndRewind(ctx, lane.ID, rewindTo); err != nil {
		return "", err
	}
	message, err = i.applyAnswer(ctx, lane, question, reply)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("the work built on %s is archived; %s", assumption, message), nil
}

// RequestRedraft asks the agent for other options for the question itemID. feedback may describe them, or be empty.
func (i *Inbox) RequestRedraft(ctx context.Context, itemID, feedback string) (message string, err error) {
	lane, question, err := i.finder.FindQuestion(itemID)
	if err != nil {
		return "", err
	}
	feedback = strings.TrimSpace(feedback)
	if feedback != "" {
		feedback, err = NormalizeInstruction(feedback)
		if err != nil {
			return "", err
		}
	}
	return i.sendReply(ctx, lane.ID, ledger.Reply{N: question.N, Text: feedback, Redraft: true})
}

// parseReply interprets choice as an option's letter, an option's text, or free text, in that order.
func parseReply(question ledger.QuestionRecord, choice string) (ledger.Reply, error) {
	choice, err := NormalizeInstruction(choice)
	if err != nil {
		return ledger.Reply{}, err
	}
	letter := strings.ToUpper(choice)
	if question.Option(choice) != "" {
		return ledger.Reply{N: question.N, Letter: letter}, nil
	}
	for index, option := range question.Options {
		if strings.EqualFold(choice, option) {
			return ledger.Reply{N: question.N, Letter: ledger.OptionLetter(index)}, nil
		}
	}
	if len(question.Options) > 0 && len(letter) == 1 && letter >= "A" && letter <= "Z" {
		return ledger.Reply{}, UsageErrorf("there is no option %s; give a letter from A to %s, or free text", letter, ledger.OptionLetter(len(question.Options)-1))
	}
	return ledger.Reply{N: question.N, Text: choice}, nil
}

// applyAnswer sends reply to lane. If the chosen option queues a backlog item, it adds that item first.
func (i *Inbox) applyAnswer(ctx context.Context, lane status.Lane, question ledger.QuestionRecord, reply ledger.Reply) (message string, err error) {
	queuedItem := backlog.EscapeOptions(ledger.ParseQueuedItem(question.Option(reply.Letter)))
	if queuedItem == "" {
		return i.sendReply(ctx, lane.ID, reply)
	}
	if err := backlog.Add(backlog.Path(i.repo.Root()), queuedItem); err != nil {
		return "", err
	}
	message, err = i.sendReply(ctx, lane.ID, reply)
	return fmt.Sprintf("%s; %q is in the backlog", message, queuedItem), err
}

// sendReply records reply in the ledger of lane id, and resumes the lane if the reply gives it something to do.
func (i *Inbox) sendReply(ctx context.Context, id string, reply ledger.Reply) (message string, err error) {
	if err := i.controller.RecordEvent(ctx, id, ledger.Event{Type: ledger.EventAnswered, Reply: reply}); err != nil {
		return "", err
	}
	lane, err := i.finder.FindLaneWithoutGit(id)
	if err != nil {
		return "", err
	}
	question := lane.FindAnsweredQuestion(reply.N)
	_, stillBlocked := lane.BlockingQuestion()
	switch {
	case question.IsAssumptionConfirmed():
		return "the answer matches what " + id + " assumed, so nothing changes", nil
	case question.IsAboutSecrets() && reply.Text == "" && !question.ConfirmsFalseMatch():
		return fmt.Sprintf("iteration %d of %s stays shelved", reply.N, id), nil
	case lane.State.IsActive(), !lane.HasUndeliveredInstructions() && question.Tree == "":
		return id + " reads the answer at the start of its next iteration", nil
	case stillBlocked:
		return id + " still waits for another answer", nil
	}
	if err := i.controller.Resume(ctx, id, nil); err != nil {
		return "", fmt.Errorf("the answer is recorded, but the lane did not start: %w", err)
	}
	return id + " is resumed with the answer", nil
}
