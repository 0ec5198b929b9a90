package inbox

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/allow"
	"github.com/nightlane/nightlane/tui/lanelist"
)

func isDenial(item status.Item) bool { return item.Kind == status.ItemDenial }

func (in *Inbox) checkHasDenial() string {
	if !slices.ContainsFunc(in.listItems(), isDenial) {
		return "The sandbox has denied nothing that waits for you"
	}
	return ""
}

// openDenials shows the open denials of the selected lane, or else those of the lane with the most urgent ones.
func (in *Inbox) openDenials() {
	if len(in.Lanes.Selected().ListDenials(ledger.DenialOpen)) == 0 {
		items := in.listItems()
		in.Lanes.Select(items[slices.IndexFunc(items, isDenial)].Lane)
	}
	lane := in.Lanes.Selected().Lane
	options := allow.Options{Subject: lane.ID, Denials: lane.ListDenials(ledger.DenialOpen), DismissLabel: "dismiss all"}
	if lane.State == ledger.StatePaused || !lane.State.IsActive() && !lane.IsGoalMet() {
		options.AllowLabel = "allow and resume"
	}
	if lane.IsBlockedByDenial() {
		options.DismissLabel = "continue without"
	}
	options.OnDecision = func(decision runner.DenialDecision) tea.Cmd {
		return in.Requester.Send(lanelist.Request{
			Lane:     lane,
			Activity: "recording the decision",
			Run:      func(ctx context.Context) (string, error) { return in.Runner.DecideDenials(ctx, lane.ID, decision) },
		})
	}
	in.Host.OpenModal(allow.NewModal(in.Host, options))
}
