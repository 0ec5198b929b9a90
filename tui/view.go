package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/ui"
)

func (m *model) View() tea.View {
	if !m.reuseView {
		m.lastView = m.drawScreen()
	}
	return m.lastView
}

func (m *model) drawScreen() tea.View {
	view := tea.View{AltScreen: true, ReportFocus: true}
	if size := m.layout.size; size.Width > 0 {
		header := m.repository.buildHeader(m.banner)
		footer := m.drawFooter()
		body := m.drawBody(m.layout.bodySize(footer))
		view.WindowTitle = header.Title()
		view.Cursor = m.extractCursor(body)
		view.Content = joinScreenLines(size, header.Draw(m.theme, size.Width), body, footer)
	}
	if m.prefs.useMouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if m.prefs.useASCII {
		view.Content = themes.ToASCII(view.Content)
		view.WindowTitle = themes.ToASCII(view.WindowTitle)
	}
	return view
}

// joinScreenLines joins the parts of a screen, and drops the lines that do not fit in size.
func joinScreenLines(size panes.Size, header string, body, footer []string) string {
	lines := slices.Concat([]string{header}, body, footer)
	return strings.Join(lines[:min(len(lines), size.Height)], "\n")
}

// extractCursor replaces the drawn cursor in body by the terminal's cursor. It returns nil unless a text field has the focus.
func (m *model) extractCursor(body []string) *tea.Cursor {
	if modal, ok := m.TopModal().(ui.TextInputModal); !ok || !modal.IsTyping() {
		return nil
	}
	cursor := forms.ExtractCursor(body)
	if cursor != nil {
		cursor.Y += headerLines
	}
	return cursor
}

func (m *model) drawBody(body panes.Size) []string {
	modal := m.TopModal()
	if modal == nil {
		return m.drawPanes(body)
	}
	frame, content := modal.Draw(m.theme)
	frame.Focused = true
	const paddingLines, minMargin = 2, 4
	size := panes.Size{Width: panes.MaxWidth(content), Height: len(content) + paddingLines}.Outer()
	// A modal that would cover nearly all of the panes replaces them.
	if size.Width+minMargin > body.Width || size.Height > body.Height {
		return frame.Draw(m.theme, content, body)
	}
	box := frame.Draw(m.theme, slices.Concat([]string{""}, content), size)
	return panes.Overlay(m.theme, m.drawPanes(body), box, body.Width)
}

func (m *model) drawPanes(body panes.Size) []string {
	lines := make([]string, body.Height)
	if !m.lanes.IsLoaded() {
		return lines
	}
	if m.lanes.Selected() == nil {
		return panes.Frame{}.Draw(m.theme, panes.DrawWelcome(m.theme, body.Inner(), m.keys.Key(keymap.NewLane)), body)
	}
	for _, pane := range m.layout.splitBody(body) {
		content, borderStatus := pane.Active.Content.Draw(m.buildContext(pane))
		frame := m.buildFrame(pane)
		frame.Status = borderStatus
		for y, line := range frame.Draw(m.theme, content, pane.Size) {
			lines[pane.Y+y] += line
		}
	}
	return lines
}

func (m *model) buildFrame(pane ui.Pane) panes.Frame {
	frame := panes.Frame{Active: slices.Index(pane.Tabs, pane.Active), Focused: pane.Active == m.focus.Current()}
	slot := pane.Active.Slot
	if slot == ui.SlotReview {
		frame.Tabs, frame.Subject = m.review.FrameTitle(pane)
		return frame
	}
	for _, tab := range pane.Tabs {
		frame.Tabs = append(frame.Tabs, panes.Tab{Key: m.keys.Key(tab.ShowAction), Name: string(tab.Scope)})
	}
	if slot == ui.SlotMain || slot == ui.SlotSide && len(pane.Tabs) > 1 {
		frame.Subject = m.lanes.Selected().Title
	}
	return frame
}

func (m *model) drawFooter() []string { return m.buildFooter().Draw(m.theme, m.layout.size.Width) }

func (m *model) buildFooter() panes.Footer {
	footer := panes.Footer{Notice: *m.notice}
	modal := m.TopModal()
	if modal == nil {
		footer.Hints, footer.Pinned = m.buildHints(m.layout.isCompact())
		return footer
	}
	footer.Hints, footer.Pinned = modal.Hints()
	// The user's config may leave an action unbound.
	footer.Hints = slices.DeleteFunc(footer.Hints, func(hint panes.Hint) bool { return hint.Key == "" })
	return footer
}
