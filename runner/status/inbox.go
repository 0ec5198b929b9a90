package status

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// ItemKind is the reason why an [Item] is in the inbox.
type ItemKind string

// The kinds of inbox item.
const (
	ItemQuestion ItemKind = "question"
	// ItemConfirmation is a change to a high-risk path, or one that was shelved for a secret. The user answers it like a question.
	ItemConfirmation ItemKind = "confirmation"
	// ItemProposal is a [Proposal]. Its options are the candidates, and the user can choose several.
	ItemProposal ItemKind = "proposal"
	// ItemDenial lists the accesses of one kind that were denied to a lane. The user allows or dismisses them.
	ItemDenial ItemKind = "denial"
	// ItemStuck is a lane that ended without meeting its goal, and that the user did not stop.
	ItemStuck ItemKind = "stuck"
	// ItemReady is a lane that ended with unlanded commits.
	ItemReady ItemKind = "ready"
)

// Item is an entry of the inbox.
type Item struct {
	// ID is the lane's number. For a question it is "LANE.ITERATION", for denials "LANE.KIND", and for a proposal the proposal's id.
	ID   string
	Kind ItemKind
	// Lane is the lane's id.
	Lane string
	Text string
	At   time.Time

	// Options are addressed by letter. Recommended is the letter of the agent's choice.
	Options     []string
	Recommended string
	Blocking    bool
	// N is the iteration that asked the question.
	N int
	// DependentCommits are the commits that assume the recommended option.
	DependentCommits []string
	// PendingChange is the change that a confirmation applies to.
	PendingChange CommitRange
	// Denials is set for an [ItemDenial].
	Denials []ledger.Denial
}

// NeedsAnswer reports whether the item is a question or a confirmation.
func (i Item) NeedsAnswer() bool { return i.Kind == ItemQuestion || i.Kind == ItemConfirmation }

// priority is the item's sort key. A lower value is more urgent.
func (i Item) priority() int {
	if i.Blocking {
		return 0
	}
	return 1 + slices.Index([]ItemKind{ItemQuestion, ItemDenial, ItemStuck, ItemProposal, ItemReady}, i.Kind)
}

// BuildInbox returns the items of lanes and proposals, sorted by urgency and then by age.
func BuildInbox(lanes []Lane, proposals []Proposal) []Item {
	var items []Item
	for i := range lanes {
		items = append(items, lanes[i].listItems()...)
	}
	for _, proposal := range proposals {
		items = append(items, proposal.toItem())
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(a.priority()-b.priority(), a.At.Compare(b.At)) })
	return items
}

func (l *Lane) listItems() (items []Item) {
	if l.IsArchived() {
		return nil
	}
	for _, question := range l.OpenQuestions() {
		items = append(items, l.newQuestionItem(question))
	}
	items = append(items, l.listDenialItems()...)
	if l.State.IsActive() || l.State == ledger.StateAsking {
		return items
	}
	item := Item{ID: strconv.Itoa(l.Number()), Lane: l.ID, At: cmp.Or(l.EndedAt, l.UpdatedAt)}
	unlandedCount := l.UnlandedCount()
	switch {
	case l.isStuck(unlandedCount):
		item.Kind = ItemStuck
		item.Text = l.Detail
	case unlandedCount > 0:
		item.Kind = ItemReady
		item.Text = text.Pluralize(unlandedCount, "commit") + " ready to review; " + l.Detail
	default:
		return items
	}
	return append(items, item)
}

func (l *Lane) newQuestionItem(question ledger.QuestionRecord) Item {
	item := Item{
		ID:               l.QuestionID(question),
		Kind:             ItemQuestion,
		Lane:             l.ID,
		Text:             question.Text,
		At:               question.At,
		Options:          question.Options,
		Recommended:      question.Recommended,
		Blocking:         question.Blocking,
		N:                question.N,
		DependentCommits: l.DependentCommits(question),
	}
	if question.Tree != "" {
		item.Kind = ItemConfirmation
		item.PendingChange = CommitRange{From: cmp.Or(question.BaseCommit, l.Head), To: question.Tree}
	}
	return item
}

// isStuck reports whether an ended lane belongs in the inbox as [ItemStuck].
func (l *Lane) isStuck(unlandedCount int) bool {
	switch {
	case l.State == ledger.StateCrashed:
		return true
	case unlandedCount == 0 && l.AllCommitsLanded():
		return false
	case l.State == ledger.StateFailed:
		return true
	case unlandedCount > 0:
		return false
	case l.State == ledger.StateStopped:
		return l.Reason != ledger.ReasonUser
	}
	return l.Reason == ledger.ReasonNothingToDo && (l.GateStatus() == ledger.GatesFail || len(l.Evidence.Missing) > 0)
}
