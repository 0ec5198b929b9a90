// Package inbox implements the tab that lists what waits for the user, and the modals that answer questions.
package inbox

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/diffview"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that an [Inbox] uses.
type Host interface {
	ui.Notifier
	Theme() *themes.Theme
	TopModal() ui.Modal
	OpenModal(ui.Modal)
	PushModal(ui.Modal)
	CloseModal(ui.Modal)
}

// Runner is the part of the runner that an [Inbox] uses.
type Runner interface {
	diffview.Source
	Answer(ctx context.Context, itemID, choice string) (message string, err error)
	AnswerAndRedo(ctx context.Context, itemID, choice string) (message string, err error)
	RequestRedraft(ctx context.Context, itemID, feedback string) (message string, err error)
	DecideDenials(ctx context.Context, id string, decision runner.DenialDecision) (message string, err error)
	MarkSeen(items []status.Item) error
}

// Config contains the dependencies of an [Inbox].
type Config struct {
	Ctx       context.Context
	Host      Host
	Runner    Runner
	Keys      keymap.Map
	Lanes     *lanelist.List
	Focus     *ui.Focus
	Requester *lanelist.Requester

	// OpenReview shows the review of the selected lane.
	OpenReview func()
	// OpenProposal shows the form that approves a proposal.
	OpenProposal func(status.Proposal) tea.Cmd
	// OfferHigherLimit shows the form that raises a limit of the selected lane, if the lane is stopped at one.
	OfferHigherLimit func() (cmd tea.Cmd, opened bool)
}

// Inbox is the list of items that wait for the user, from all lanes. It is also the content of the Inbox tab.
type Inbox struct {
	Config
	proposals []status.Proposal
	// cachedItems is valid for cacheKey.
	cachedItems []status.Item
	cacheKey    itemsKey
	// selectedID is an ID and not an index, so that a new item never moves another under the cursor.
	selectedID string
	// answering contains the IDs of the items whose answer is being sent.
	answering map[string]bool
	// rejectedForms contains, by item ID, the forms whose answer was rejected, so that the text need not be typed again.
	rejectedForms map[string]*forms.Answer
	seen          seenTracker
	// activitySummary describes what happened since the workstation was last closed.
	activitySummary string
}

// itemsKey changes whenever the items may have changed. A crash appends no event, but changes activeCount.
type itemsKey struct {
	laneCount, seqSum, activeCount, landedCount int
	proposalTimeSum                             int64
}

// New returns an empty inbox.
func New(cfg Config) *Inbox {
	return &Inbox{Config: cfg, answering: map[string]bool{}, rejectedForms: map[string]*forms.Answer{}}
}

// Proposals returns the open proposals.
func (in *Inbox) Proposals() []status.Proposal { return in.proposals }

// SetProposals replaces the open proposals.
func (in *Inbox) SetProposals(proposals []status.Proposal) { in.proposals = proposals }

// AllItems returns every item, including those whose answer is being sent. The caller must not modify the slice.
func (in *Inbox) AllItems() []status.Item {
	rows := in.Lanes.Rows()
	key := itemsKey{laneCount: len(rows)}
	for i := range rows {
		key.seqSum += rows[i].Seq
		key.landedCount += len(rows[i].LandedIterations)
		if rows[i].State.IsActive() {
			key.activeCount++
		}
	}
	for _, proposal := range in.proposals {
		key.proposalTimeSum += proposal.At.UnixMilli()
	}
	if key != in.cacheKey {
		in.cachedItems = status.BuildInbox(in.Lanes.Lanes(), in.proposals)
		in.cacheKey = key
	}
	return in.cachedItems
}

// listItems is [Inbox.AllItems] without the items whose answer is being sent.
func (in *Inbox) listItems() []status.Item {
	if len(in.answering) == 0 {
		return in.AllItems()
	}
	return slices.DeleteFunc(slices.Clone(in.AllItems()), func(item status.Item) bool { return in.answering[item.ID] })
}

func (in *Inbox) listQuestions() []status.Item {
	return slices.DeleteFunc(slices.Clone(in.listItems()), func(item status.Item) bool { return !item.NeedsAnswer() })
}

func indexByID(items []status.Item, id string) int {
	return slices.IndexFunc(items, func(item status.Item) bool { return item.ID == id })
}

// selectedIndex returns the index of the selected item in items, or 0 if items does not contain it.
func (in *Inbox) selectedIndex(items []status.Item) int {
	return max(indexByID(items, in.selectedID), 0)
}

// selectItem also selects the lane of item, so that the other panes and the keys apply to that lane.
func (in *Inbox) selectItem(item status.Item) {
	in.selectedID = item.ID
	in.Lanes.Select(item.Lane)
}

// Handlers returns the handlers of the inbox's actions.
func (in *Inbox) Handlers() ui.Handlers {
	return ui.Handlers{
		keymap.Answer:   {Run: async.Apply(in.openQuestions), DisabledReason: in.checkHasQuestion},
		keymap.Allow:    {Run: async.Apply(in.openDenials), DisabledReason: in.checkHasDenial},
		keymap.OpenItem: {Run: in.openSelectedItem, DisabledReason: in.checkHasItem},
	}
}

func (in *Inbox) checkHasQuestion() string {
	if !slices.ContainsFunc(in.listItems(), status.Item.NeedsAnswer) {
		return "No question is waiting for an answer"
	}
	return ""
}

func (in *Inbox) checkHasItem() string {
	if len(in.listItems()) == 0 {
		return "The inbox is empty"
	}
	return ""
}

// openSelectedItem opens the form or screen that resolves the item, or else the stream of its lane.
func (in *Inbox) openSelectedItem() tea.Cmd {
	items := in.listItems()
	item := items[in.selectedIndex(items)]
	in.Lanes.Select(item.Lane)
	switch {
	case item.NeedsAnswer():
		in.openQuestions()
		return nil
	case item.Kind == status.ItemDenial:
		in.openDenials()
		return nil
	case item.Kind == status.ItemProposal:
		index := slices.IndexFunc(in.proposals, func(proposal status.Proposal) bool { return proposal.ID == item.ID })
		return in.OpenProposal(in.proposals[index])
	case item.Kind == status.ItemReady:
		in.OpenReview()
		return nil
	case item.Kind == status.ItemStuck:
		if cmd, opened := in.OfferHigherLimit(); opened {
			return cmd
		}
	}
	in.Focus.SetScope(keymap.ScopeLive)
	return nil
}
