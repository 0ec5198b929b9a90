package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/ui"
)

// wheelScrollLines is the number of lines of text that one notch of the wheel scrolls.
const wheelScrollLines = 3

// findPaneAt returns the pane under the pointer, and the pointer's position relative to the corner of that pane's frame.
func (m *model) findPaneAt(mouse tea.Mouse) (pane ui.Pane, x, y int, found bool) {
	for _, pane := range m.listVisiblePanes() {
		x, y = mouse.X-pane.X, mouse.Y-headerLines-pane.Y
		if x >= 0 && y >= 0 && x < pane.Size.Width && y < pane.Size.Height {
			return pane, x, y, true
		}
	}
	return ui.Pane{}, 0, 0, false
}

func (m *model) handleClick(mouse tea.Mouse) tea.Cmd {
	if mouse.Button != tea.MouseLeft {
		return nil
	}
	if mouse.Y == m.layout.size.Height-1 {
		return m.handleHintClick(m.buildFooter().HintAt(m.theme, m.layout.size.Width, mouse.X))
	}
	pane, x, y, found := m.findPaneAt(mouse)
	if !found || m.TopModal() != nil {
		return nil
	}
	if index := m.buildFrame(pane).TabAt(m.theme, pane.Size, x); y == 0 && index >= 0 {
		m.focus.Set(pane.Tabs[index])
		return nil
	}
	if content, ok := pane.Active.Content.(ui.Clickable); ok && y > 0 && y < pane.Size.Height-1 {
		const leftInset, topInset = 2, 1
		content.Click(m.buildContext(pane), x-leftInset, y-topInset)
	}
	m.focus.Set(pane.Active)
	return nil
}

// handleHintClick has the effect of the key of hint.
func (m *model) handleHintClick(hint panes.Hint) tea.Cmd {
	modal := m.TopModal()
	if modal == nil {
		binding, found := m.findBindingByHintKey(hint.Key)
		if !found {
			return nil
		}
		m.clearNotice()
		return m.runBinding(binding)
	}
	// A modal receives only keys that a text field cannot take as text.
	for _, code := range []rune{tea.KeyEnter, tea.KeyEscape, tea.KeyTab} {
		if press := (tea.KeyPressMsg{Code: code}); press.String() == hint.Key {
			return m.routeMessage(press)
		}
	}
	if _, isHelp := modal.(*helpModal); isHelp && hint.Key == m.keys.Key(keymap.Help) {
		m.CloseModal(modal)
	}
	return nil
}

// handleWheel scrolls the top modal, or else the pane under the pointer. It does not move the focus.
func (m *model) handleWheel(mouse tea.Mouse) {
	var motion panes.Motion
	switch mouse.Button {
	case tea.MouseWheelUp:
		motion = panes.Up
	case tea.MouseWheelDown:
		motion = panes.Down
	default:
		return
	}
	switch modal := m.TopModal().(type) {
	case ui.Scrollable:
		modal.Move(motion)
	case nil:
		if pane, _, _, found := m.findPaneAt(mouse); found {
			scrollByWheel(pane.Active.Content, m.buildContext(pane), motion)
		}
	}
}

// scrollByWheel scrolls text by [wheelScrollLines], and a list by one item.
func scrollByWheel(content ui.Content, c ui.Context, motion panes.Motion) {
	scrollable, ok := content.(ui.LineScrollable)
	if !ok {
		content.Move(c, motion)
		return
	}
	for range wheelScrollLines {
		scrollable.ScrollLine(c, motion)
	}
}
