package forms

import (
	"errors"
	"io"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/panes"
)

// textArea is a multi-line [huh.Field] that renders only its visible rows.
//
// It replaces [huh.Text], which renders every row of its text in each Update and View. A form makes
// about ten such calls for each key, so 8 KB of text cost from 40 ms to over a second per key.
type textArea struct {
	title, placeholder string
	// value receives the text after every change.
	value *string
	// validate may be nil.
	validate func(string) error
	err      error

	buffer textBuffer
	// width includes the theme's frame. rowCount is the number of visible rows, and topRow the index of the first.
	width, rowCount, topRow int
	focused                 bool
	theme                   huh.Theme
	keys                    huh.TextKeyMap
}

func newTextArea(value *string) *textArea {
	a := &textArea{value: value, rowCount: 3, theme: huh.ThemeFunc(huh.ThemeBase)}
	a.WithWidth(80)
	a.setText(*value)
	return a
}

// setText replaces the text and moves the cursor to its end.
func (a *textArea) setText(text string) {
	a.buffer.replace(0, len(a.buffer.text), "")
	a.buffer.insert(text)
	*a.value = a.buffer.text
}

func (a *textArea) Update(msg tea.Msg) (huh.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.PasteMsg:
		a.buffer.insert(msg.Content)
	case tea.KeyPressMsg:
		cmd = a.handleKey(msg)
	}
	*a.value = a.buffer.text
	return a, cmd
}

func (a *textArea) handleKey(press tea.KeyPressMsg) tea.Cmd {
	a.err = nil
	switch {
	case key.Matches(press, a.keys.Next, a.keys.Submit):
		return a.leaveIfValid(huh.NextField)
	case key.Matches(press, a.keys.Prev):
		return a.leaveIfValid(huh.PrevField)
	case key.Matches(press, a.keys.NewLine):
		a.buffer.insert("\n")
	case key.Matches(press, editKeys.Paste):
		return pasteFromClipboard
	default:
		a.buffer.handleKey(press, a.rowCount)
	}
	return nil
}

// leaveIfValid validates the text, and returns moveFocus if the text is valid.
func (a *textArea) leaveIfValid(moveFocus tea.Cmd) tea.Cmd {
	if a.validate != nil {
		a.err = a.validate(a.buffer.text)
	}
	if a.err != nil {
		return nil
	}
	return moveFocus
}

func (a *textArea) styles() *huh.FieldStyles {
	// The workstation's themes ignore the background parameter.
	styles := a.theme.Theme(true)
	if a.focused {
		return &styles.Focused
	}
	return &styles.Blurred
}

func (a *textArea) textWidth() int { return a.width - a.styles().Base.GetHorizontalFrameSize() }

func (a *textArea) View() string {
	lines := append(a.drawTitle(), panes.FitLines(a.drawRows(), a.textWidth())...)
	return a.styles().Base.Render(strings.Join(lines, "\n"))
}

func (a *textArea) drawTitle() []string {
	if a.title == "" {
		return nil
	}
	title := a.styles().Title.Render(ansi.Wrap(a.title, a.textWidth(), ""))
	if a.err != nil {
		title += a.styles().ErrorIndicator.String()
	}
	return strings.Split(title, "\n")
}

// drawRows scrolls the cursor into view and returns rowCount lines.
func (a *textArea) drawRows() []string {
	lines := make([]string, a.rowCount)
	buffer := &a.buffer
	if buffer.text == "" {
		lines[0] = a.drawCursorRow("", a.placeholder, a.styles().TextInput.Placeholder)
		return lines
	}
	cursorRow := buffer.rowIndex(buffer.cursor)
	a.topRow = max(min(a.topRow, cursorRow, len(buffer.rows)-a.rowCount), cursorRow-a.rowCount+1, 0)
	style := a.styles().TextInput.Text
	for y, row := range buffer.rows[a.topRow:min(a.topRow+a.rowCount, len(buffer.rows))] {
		if a.topRow+y == cursorRow {
			lines[y] = a.drawCursorRow(buffer.text[row.start:buffer.cursor], buffer.text[buffer.cursor:row.end], style)
		} else {
			lines[y] = style.Render(buffer.text[row.start:row.end])
		}
	}
	return lines
}

// drawCursorRow draws the cursor in reverse video on the first cell of after. See [ExtractCursor].
func (a *textArea) drawCursorRow(before, after string, style lipgloss.Style) string {
	if !a.focused {
		return style.Render(before + after)
	}
	if after == "" {
		after = " "
	}
	grapheme, _ := firstGrapheme(after)
	return style.Render(before) + lipgloss.NewStyle().Reverse(true).Render(grapheme) + style.Render(after[len(grapheme):])
}

func (a *textArea) Focus() tea.Cmd {
	a.focused = true
	return nil
}

func (a *textArea) Blur() tea.Cmd {
	a.focused = false
	return a.leaveIfValid(nil)
}

func (a *textArea) WithTheme(theme huh.Theme) huh.Field {
	a.theme = theme
	return a.WithWidth(a.width)
}

func (a *textArea) WithKeyMap(keys *huh.KeyMap) huh.Field {
	a.keys = keys.Text
	return a
}

func (a *textArea) WithWidth(width int) huh.Field {
	a.width = width
	// The last cell is reserved for the cursor at the end of a full row.
	a.buffer.setWidth(max(a.textWidth()-1, 2))
	return a
}

func (a *textArea) WithHeight(height int) huh.Field {
	a.rowCount = max(height-len(a.drawTitle())-a.styles().Base.GetVerticalFrameSize(), 1)
	return a
}

func (a *textArea) WithPosition(position huh.FieldPosition) huh.Field {
	a.keys.Prev.SetEnabled(!position.IsFirst())
	a.keys.Next.SetEnabled(!position.IsLast())
	a.keys.Submit.SetEnabled(position.IsLast())
	return a
}

func (a *textArea) KeyBinds() []key.Binding {
	return []key.Binding{a.keys.NewLine, a.keys.Prev, a.keys.Submit, a.keys.Next}
}

func (a *textArea) Error() error  { return a.err }
func (a *textArea) GetValue() any { return a.buffer.text }

// The workstation does not use these parts of [huh.Field].

func (*textArea) Init() tea.Cmd                            { return nil }
func (*textArea) Skip() bool                               { return false }
func (*textArea) Zoom() bool                               { return false }
func (*textArea) GetKey() string                           { return "" }
func (*textArea) Run() error                               { return errors.ErrUnsupported }
func (*textArea) RunAccessible(io.Writer, io.Reader) error { return errors.ErrUnsupported }
