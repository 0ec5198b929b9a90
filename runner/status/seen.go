package status

import (
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

// RepositoryState is the stored state of a repository that belongs to no lane.
type RepositoryState struct {
	// Proposals are the open proposals, oldest first.
	Proposals []Proposal
	// Calls are the agent calls that belong to no lane, oldest first.
	Calls []ledger.AuxiliaryCall
	Seen  SeenState
}

// SeenState records which inbox items the workstation has displayed.
type SeenState struct {
	// LastClosedAt is when a workstation was last closed, or zero.
	LastClosedAt time.Time `json:"left,omitzero"`
	// Items maps an item's id to its time when it was displayed. A lane that ends again is therefore unseen again.
	Items map[string]time.Time `json:"items"`
}

// Unseen returns the items that have not been displayed.
func (s SeenState) Unseen(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), s.contains)
}

// CountPending counts the items that need the user: every question, proposal and blocking item, and any other item that is unseen.
func (s SeenState) CountPending(items []Item) (count int) {
	for _, item := range items {
		if item.NeedsAnswer() || item.Blocking || item.Kind == ItemProposal || !s.contains(item) {
			count++
		}
	}
	return count
}

func (s SeenState) contains(item Item) bool {
	at, found := s.Items[item.ID]
	return found && at.Equal(item.At)
}
