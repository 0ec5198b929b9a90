package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// buildHandlers returns the handlers of the actions that belong to no feature: navigation, the help, the palette and quitting.
func (m *model) buildHandlers() ui.Handlers {
	handle := func(change func()) ui.Handler { return ui.Handler{Run: async.Apply(change)} }
	openHelp := func() { m.OpenModal(&helpModal{host: m.shell, dispatcher: m.dispatcher}) }
	handlers := ui.Handlers{
		keymap.NextLane:     handle(func() { m.lanes.Move(ui.Context{}, panes.Down) }),
		keymap.PreviousLane: handle(func() { m.lanes.Move(ui.Context{}, panes.Up) }),
		keymap.NextPane:     handle(func() { m.cycleFocus(1) }),
		keymap.PreviousPane: handle(func() { m.cycleFocus(-1) }),
		keymap.Open:         handle(func() { m.focus.SetScope(keymap.ScopeLive) }),
		keymap.Zoom:         handle(func() { m.focus.Zoomed = !m.focus.Zoomed }),
		keymap.Back:         handle(m.goBack),

		keymap.Palette: {Run: m.openPalette, LaneOptional: true},
		keymap.Help:    {Run: async.Apply(openHelp), LaneOptional: true},
		keymap.Suspend: {Run: func() tea.Cmd { return tea.Suspend }, LaneOptional: true},
		keymap.Quit:    {Run: m.quit, LaneOptional: true},
	}
	for action, motion := range ui.Motions() {
		handlers[action] = handle(func() { m.moveInFocusedTab(motion) })
	}
	for _, tab := range m.focus.Tabs() {
		if tab.Slot == ui.SlotWide {
			handlers[tab.ShowAction] = handle(func() { m.focus.ToggleWideTab(tab.Scope) })
		} else {
			handlers[tab.ShowAction] = handle(func() { m.focus.Set(tab) })
		}
	}
	return handlers
}

func (m *model) moveInFocusedTab(motion panes.Motion) {
	for _, pane := range m.listVisiblePanes() {
		if pane.Active == m.focus.Current() {
			pane.Active.Content.Move(m.buildContext(pane), motion)
		}
	}
}

func (m *model) cycleFocus(step int) {
	tabs := m.focus.Tabs()
	if m.review.IsOpen() {
		tabs = m.review.Tabs()
	}
	m.focus.Cycle(tabs, step)
}

// goBack undoes the innermost of: a search, a step into the review, the zoom, and the focus away from the lanes.
func (m *model) goBack() {
	switch {
	case m.stream.ClearSearch():
	case m.review.GoBack():
	case m.focus.Zoomed:
		m.focus.Zoomed = false
	default:
		m.focus.HideWideSlot()
		m.focus.SetScope(keymap.ScopeLanes)
	}
}

// quit waits for pending requests, so that no key's effect is lost. A second call quits at once.
func (m *model) quit() tea.Cmd {
	if m.quitPending || !m.lanes.HasPendingRequests() {
		return tea.Quit
	}
	m.QuitWhenIdle()
	return m.ShowNotice(panes.NoticeWarning, "Quitting when the lane has responded; press again to quit now")
}

func (m *model) openPalette() tea.Cmd {
	palette := newPaletteModal(m.shell, m.theme)
	motions := ui.Motions()
	for _, binding := range m.keys.Bindings() {
		if _, isMotion := motions[binding.Action]; isMotion || binding.Action == keymap.Palette {
			continue
		}
		hint := panes.Hint{
			Key:      m.keys.Key(binding.Action),
			Label:    m.describeBinding(binding),
			Disabled: binding.AppliesTo(m.focus.Scope()) && m.checkBinding(binding) != "",
		}
		name := strings.ReplaceAll(string(binding.Action), "_", " ")
		palette.addCommand(name, hint, func() tea.Cmd { return m.focusAndRun(binding) })
	}
	for _, row := range m.lanes.Rows() {
		id := row.ID
		palette.addCommand(id, panes.Hint{Label: "go to: " + row.Title}, async.Apply(func() { m.lanes.Select(id) }))
	}
	for _, name := range themes.Names() {
		palette.addCommand("theme "+name, panes.Hint{Label: "preview this theme"}, func() tea.Cmd { return m.previewTheme(name) })
	}
	m.OpenModal(palette)
	return palette.input.Focus()
}

// focusAndRun focuses the pane in which binding applies, and then runs binding.
func (m *model) focusAndRun(binding keymap.Binding) tea.Cmd {
	switch {
	case binding.AppliesTo(m.focus.Scope()):
	case binding.Scope == keymap.ScopeReview:
		if m.lanes.Selected() != nil {
			m.review.Open()
		}
	default:
		if tab := m.focus.FindMostRecent(func(tab *ui.Tab) bool { return tab.Scope == binding.Scope }); tab != nil {
			m.focus.Set(tab)
		}
	}
	return m.runBinding(binding)
}
