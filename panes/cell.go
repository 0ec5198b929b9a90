package panes

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/themes"
)

// span is text with one style.
type span struct {
	text  string
	style lipgloss.Style
}

func newSpan(text string, style lipgloss.Style) span { return span{text: text, style: style} }

// cell is a sequence of spans. They are rendered late, so that each can inherit the background of a selected row.
type cell []span

func newCell(text string, style lipgloss.Style) cell { return cell{newSpan(text, style)} }

func (c cell) width() int {
	width := 0
	for i := range c {
		width += stringWidth(c[i].text)
	}
	return width
}

// draw renders c at exactly width. Every span inherits rowStyle.
func (c cell) draw(width int, rowStyle lipgloss.Style) string {
	return c.drawPadded(width, width, rowStyle)
}

// drawPadded truncates c to textWidth and pads it to paddedWidth.
func (c cell) drawPadded(textWidth, paddedWidth int, rowStyle lipgloss.Style) string {
	var b strings.Builder
	usedWidth := 0
	for i := range c {
		visible := truncate(c[i].text, textWidth-usedWidth)
		usedWidth += stringWidth(visible)
		b.WriteString(renderInline(visible, &c[i].style, &rowStyle))
	}
	return b.String() + renderInline(spaces(paddedWidth-usedWidth), &rowStyle, &rowStyle)
}

// wrap splits c into rows of at most width, which must be at least 2.
func (c cell) wrap(width int) []cell {
	var rows []cell
	var row cell
	remaining := width
	for _, s := range c {
		for s.text != "" {
			head := ansi.Truncate(s.text, remaining, "")
			if head == "" && remaining == width {
				head = s.text
			}
			row = append(row, newSpan(head, s.style))
			remaining -= stringWidth(head)
			s.text = s.text[len(head):]
			if s.text != "" {
				rows = append(rows, row)
				row = nil
				remaining = width
			}
		}
	}
	return append(rows, row)
}

func (c cell) String() string {
	var b strings.Builder
	for _, s := range c {
		b.WriteString(s.style.Render(s.text))
	}
	return b.String()
}

// styleSelection returns the gutter before a row and the style that the row inherits.
func styleSelection(t *themes.Theme, selected bool) (gutter span, rowStyle lipgloss.Style) {
	if selected {
		return newSpan("▌ ", t.Accent), t.Selected
	}
	return newSpan("  ", t.Text), t.Text
}

// RadioMarker returns the radio button before one of several options.
func RadioMarker(t *themes.Theme, selected bool) string {
	if selected {
		return t.Accent.Render("● ")
	}
	return t.Muted.Render("○ ")
}
