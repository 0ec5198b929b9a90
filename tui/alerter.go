package tui

import (
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// alerter rings the bell or sends a desktop notification when an item enters the inbox.
type alerter struct {
	// mode is the value of the config key alert.
	mode   string
	inTmux bool
	// knownItems contains the items of the previous call. It is nil before the first call.
	knownItems map[itemKey]bool
}

type itemKey struct {
	laneID, itemID string
	kind           status.ItemKind
}

func newAlerter(mode string) *alerter { return &alerter{mode: mode, inTmux: os.Getenv("TMUX") != ""} }

// alertOnNewItem returns an alert for the first of items that the previous call did not have, or nil.
// The first call never alerts.
func (a *alerter) alertOnNewItem(items []status.Item) (alert tea.Cmd) {
	current := map[itemKey]bool{}
	for _, item := range items {
		key := itemKey{laneID: item.Lane, itemID: item.ID, kind: item.Kind}
		current[key] = true
		if alert == nil && a.knownItems != nil && !a.knownItems[key] {
			alert = a.buildAlert(item)
		}
	}
	a.knownItems = current
	return alert
}

func (a *alerter) buildAlert(item status.Item) tea.Cmd {
	const bell = "\a"
	switch a.mode {
	case "bell":
		return tea.Raw(bell)
	case "desktop":
		notification := ansi.Notify(text.SingleLine("nightlane: "+item.Lane+": "+item.Text, 200))
		if a.inTmux {
			notification = ansi.TmuxPassthrough(notification)
		}
		// A terminal without notifications ignores the sequence silently, so ring the bell too.
		return tea.Raw(notification + bell)
	}
	return nil
}
