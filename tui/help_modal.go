package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/ui"
)

// helpModal lists every pane binding. Disabled actions are dimmed.
type helpModal struct {
	ui.Viewport
	host       modalHost
	dispatcher *dispatcher
}

// Update scrolls on a motion key, and closes the modal on any other key.
func (h *helpModal) Update(msg tea.Msg) tea.Cmd {
	if key := ui.KeyName(msg); key != "" && !ui.ScrollByKey(h, h.dispatcher.keys, key) {
		h.host.CloseModal(h)
	}
	return nil
}

func (h *helpModal) Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd {
	h.SetLines(panes.DrawHelp(theme, h.buildGroups(), maxSize.Width), maxSize.Height)
	return nil
}

// buildGroups puts the group with the quit key first, so that it is visible without scrolling.
func (h *helpModal) buildGroups() []panes.HelpGroup {
	var groups []panes.HelpGroup
	var quitIndex int
	for _, binding := range h.dispatcher.keys.Bindings() {
		if len(binding.Keys) == 0 {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].Heading != binding.Group {
			groups = append(groups, panes.HelpGroup{Heading: binding.Group})
		}
		if binding.Action == keymap.Quit {
			quitIndex = len(groups) - 1
		}
		keys := make([]string, len(binding.Keys))
		for i, key := range binding.Keys {
			keys[i] = keymap.FormatKey(key)
		}
		group := &groups[len(groups)-1]
		group.Hints = append(group.Hints, panes.Hint{
			Key:      strings.Join(keys, " "),
			Label:    h.dispatcher.describeBinding(binding),
			Disabled: h.dispatcher.checkBinding(binding) != "",
		})
	}
	return slices.Concat(groups[quitIndex:quitIndex+1], groups[:quitIndex], groups[quitIndex+1:])
}

func (h *helpModal) Draw(*themes.Theme) (panes.Frame, []string) {
	return panes.Frame{Tabs: []panes.Tab{{Name: "Keys"}}, Status: h.Status()}, h.VisibleLines()
}

func (h *helpModal) Hints() (hints, pinned []panes.Hint) {
	keys := h.dispatcher.keys
	if h.Overflows() {
		hints = []panes.Hint{{Key: keys.Key(keymap.Down) + "/" + keys.Key(keymap.Up), Label: "scroll"}}
	}
	return hints, []panes.Hint{{Key: keys.Key(keymap.Help), Label: "close"}}
}
