package inbox

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
)

// seenTracker records which items the user has seen.
type seenTracker struct {
	// state contains the items that any workstation had shown at startup, and sessionItems.
	state status.SeenState
	// sessionItems are the items that this workstation has shown.
	sessionItems []status.Item
	pendingCount int
}

// SetSeenState sets the stored record of the items that workstations have shown. Call it once, at startup.
func (in *Inbox) SetSeenState(state status.SeenState) { in.seen.state = state }

// PendingCount returns the number of items that need the user.
func (in *Inbox) PendingCount() int { return in.seen.pendingCount }

// HasUnseenItems reports whether any item has not been shown.
func (in *Inbox) HasUnseenItems() bool { return len(in.seen.state.Unseen(in.AllItems())) > 0 }

// FocusFirstUnseen focuses the tab on the first unseen item, under a summary of the activity since the last session.
// It requires [Inbox.HasUnseenItems].
func (in *Inbox) FocusFirstUnseen(now time.Time) {
	in.summarizeActivity(now)
	in.Focus.SetScope(keymap.ScopeInbox)
	in.selectItem(in.seen.state.Unseen(in.AllItems())[0])
}

// Refresh recomputes the pending count and the activity summary. Call it after the lanes or the proposals change.
func (in *Inbox) Refresh(now time.Time) {
	in.seen.pendingCount = in.seen.state.CountPending(in.AllItems())
	// A stale summary would describe a branch as untouched after a landing on it.
	if in.activitySummary != "" {
		in.summarizeActivity(now)
	}
}

func (in *Inbox) summarizeActivity(now time.Time) {
	in.activitySummary = panes.FormatActivitySince(in.Lanes.Lanes(), in.seen.state.LastClosedAt, now)
}

// MarkLaneSeen marks the items of the lane with laneID as seen, except its questions.
func (in *Inbox) MarkLaneSeen(laneID string) tea.Cmd {
	return in.markSeen(slices.DeleteFunc(slices.Clone(in.listItems()), func(item status.Item) bool {
		return item.Lane != laneID || item.NeedsAnswer()
	}))
}

// markSeen records items as seen, and returns a command that stores that record.
func (in *Inbox) markSeen(items []status.Item) tea.Cmd {
	unseen := in.seen.state.Unseen(items)
	if len(unseen) == 0 {
		return nil
	}
	if in.seen.state.Items == nil {
		in.seen.state.Items = map[string]time.Time{}
	}
	for _, item := range unseen {
		in.seen.state.Items[item.ID] = item.At
	}
	in.seen.sessionItems = append(in.seen.sessionItems, unseen...)
	in.seen.pendingCount = in.seen.state.CountPending(in.listItems())
	return func() tea.Msg {
		// If this fails, the next workstation shows the items as unseen again.
		_ = in.Runner.MarkSeen(unseen)
		return nil
	}
}

// Close stores the session's seen items and its closing time. Call it after the update loop has ended.
func (in *Inbox) Close() { _ = in.Runner.MarkSeen(in.seen.sessionItems) }
