package forms

import (
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// fieldList lays out one huh field per row, so that a whole form fits on a small screen.
// It moves the focus synchronously, so that no key reaches the previous field.
type fieldList struct {
	styles *huh.Styles
	theme  *themes.Theme
	size   panes.Size
	// fields has a nil element for each row without text input.
	fields     []huh.Field
	focusedRow int
}

// addRow appends a row. field is nil for a row without text input.
func (l *fieldList) addRow(field huh.Field) {
	if field != nil {
		field.WithTheme(huh.ThemeFunc(func(bool) *huh.Styles { return l.styles }))
		field.WithKeyMap(Keys())
	}
	l.fields = append(l.fields, field)
}

// setLayout stores the theme and the size, and reports whether either changed.
func (l *fieldList) setLayout(t *themes.Theme, size panes.Size) bool {
	if l.theme == t && l.size == size {
		return false
	}
	l.theme = t
	l.size = size
	l.styles = t.Form().Theme(true)
	l.styles.Focused.Base = lipgloss.NewStyle()
	l.styles.Blurred.Base = lipgloss.NewStyle()
	return true
}

// focusRow moves the focus to row, wrapping around at both ends.
func (l *fieldList) focusRow(row int) {
	if field := l.fields[l.focusedRow]; field != nil {
		field.Blur()
	}
	l.focusedRow = (row + len(l.fields)) % len(l.fields)
	if field := l.fields[l.focusedRow]; field != nil {
		field.Focus()
	}
}

// updateField sends msg to the focused field.
func (l *fieldList) updateField(msg tea.Msg) tea.Cmd {
	field := l.fields[l.focusedRow]
	msg = filterMsg(msg)
	if field == nil || msg == nil {
		return nil
	}
	_, cmd := field.Update(msg)
	return cmd
}

// scrollFieldToCursor updates the focused field after a resize. A huh field scrolls to its cursor only in Update.
func (l *fieldList) scrollFieldToCursor() { l.updateField(l.size) }

// drawGutter returns the left margin of row, which marks the focus.
func (l *fieldList) drawGutter(row int) string {
	if row == l.focusedRow {
		return l.theme.Accent.Render("▌ ")
	}
	return "  "
}

// drawLabel returns the gutter of row, followed by label padded to width.
func (l *fieldList) drawLabel(row int, label string, width int) string {
	style := l.theme.Muted
	if row == l.focusedRow {
		style = l.theme.Title
	}
	return l.drawGutter(row) + style.Width(width).Render(label)
}

// drawInput draws the single-line field of row. It draws an unfocused field without huh,
// which would ignore the theme and show the end of value instead of the start.
func (l *fieldList) drawInput(row int, value, placeholder string) string {
	const maxBytes = 1000
	switch {
	case row == l.focusedRow:
		return l.fields[row].View()
	case value == "":
		return l.theme.Muted.Render(placeholder)
	}
	return text.SingleLine(text.Head(value, maxBytes), maxBytes)
}

// visibleLines crops lines to the list's size, keeping the line at focusedLine visible.
func (l *fieldList) visibleLines(lines []string, focusedLine int) []string {
	top := max(min(focusedLine-l.size.Height+2, len(lines)-l.size.Height), 0)
	return panes.FitLines(lines[top:min(len(lines), top+l.size.Height)], l.size.Width)
}
