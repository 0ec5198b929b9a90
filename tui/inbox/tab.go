package inbox

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/ui"
)

func (in *Inbox) isFocused() bool { return in.Focus.Scope() == keymap.ScopeInbox }

func (in *Inbox) buildView() panes.Inbox {
	items := in.listItems()
	return panes.Inbox{
		Items:    items,
		Selected: in.selectedIndex(items),
		Focused:  in.isFocused(),
		Lane:     in.Lanes.Selected(),
		Since:    in.activitySummary,
	}
}

// PreferredSize returns the size of a frame that fits the items, limited to maxSize.
func (in *Inbox) PreferredSize(maxSize panes.Size) panes.Size {
	const borderLines = 2
	return panes.Size{Width: maxSize.Width, Height: in.buildView().Height(maxSize.Inner()) + borderLines}
}

// Load implements [ui.Content]. While the tab has the focus, it keeps an item selected and marks the visible items as seen.
func (in *Inbox) Load(c ui.Context) tea.Cmd {
	if !in.isFocused() {
		in.selectedID = ""
		return nil
	}
	switch items := in.listItems(); {
	case len(items) == 0:
	case in.selectedID == "":
		in.selectItem(items[0])
	default:
		in.selectedID = items[in.selectedIndex(items)].ID
	}
	// Items on an unattended screen have not been seen.
	if !c.UserPresent {
		return nil
	}
	return in.markSeen(in.buildView().VisibleItems(c.Size))
}

// Move implements [ui.Content].
func (in *Inbox) Move(c ui.Context, motion panes.Motion) {
	if items := in.listItems(); len(items) > 0 {
		in.selectItem(items[motion.Apply(in.selectedIndex(items), len(items)-1, c.Size.Height/2)])
	}
}

// Click implements [ui.Clickable].
func (in *Inbox) Click(c ui.Context, _, y int) {
	view := in.buildView()
	if index := view.IndexAt(c.Size, y); index < len(view.Items) {
		in.selectItem(view.Items[index])
	}
}

// Draw implements [ui.Content].
func (in *Inbox) Draw(c ui.Context) (lines []string, borderStatus string) {
	view := in.buildView()
	if len(view.Items) > 0 {
		borderStatus = fmt.Sprintf("%d waiting", len(view.Items))
	}
	return view.Draw(c.Theme, c.Size), borderStatus
}
