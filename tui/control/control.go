// Package control implements the actions that change a lane: [Lifecycle] for its
// process, and [History] for its commits, its worktree and its landings.
package control

import (
	"cmp"
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that the actions use.
type Host interface {
	ui.Notifier
	ui.FormOpener
	TopModal() ui.Modal
	// ReloadHead returns a command that reads the HEAD of the user's checkout again.
	ReloadHead() tea.Cmd
}

// Config contains the dependencies that [Lifecycle] and [History] share.
type Config struct {
	Ctx       context.Context
	Host      Host
	Keys      keymap.Map
	Lanes     *lanelist.List
	Requester *lanelist.Requester
}

// Each check function in this package returns why an action is disabled, or "" if it is enabled.

// checkLedger requires a readable ledger.
func checkLedger(lane *panes.LaneRow) string {
	if lane.LedgerErr != nil {
		return fmt.Sprintf("The ledger of %s cannot be read: %s", lane.ID, lane.Detail)
	}
	return ""
}

// checkNoRequest requires that no request to lane is pending.
func checkNoRequest(lane *panes.LaneRow) string {
	if lane.Pending != "" {
		return fmt.Sprintf("%s is still %s", lane.ID, lane.Pending)
	}
	return ""
}

// checkAvailable requires a readable ledger and no pending request.
func checkAvailable(lane *panes.LaneRow) string {
	return cmp.Or(checkLedger(lane), checkNoRequest(lane))
}

// checkActive requires that lane has a process for action to affect.
func checkActive(lane *panes.LaneRow, action keymap.Action) string {
	switch {
	case lane.State == ledger.StateAsking:
		return fmt.Sprintf("Nothing to %s: %s is waiting for your answer", action, lane.ID)
	case !lane.State.IsActive():
		return fmt.Sprintf("Nothing to %s: %s has already ended (%s)", action, lane.ID, lane.State)
	}
	return ""
}
