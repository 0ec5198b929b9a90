package panes

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/themes"
)

// Tab is a title on a frame, with the key that selects it.
type Tab struct{ Key, Name string }

// Frame is the border of a pane, with its labels.
type Frame struct {
	Tabs []Tab
	// Active is the index of the visible tab.
	Active  int
	Focused bool
	// Subject is shown at the top right, and Status at the bottom right.
	Subject, Status string
}

// Inner returns the content size of a frame of size s.
func (s Size) Inner() Size { return Size{Width: max(s.Width-4, 0), Height: max(s.Height-2, 0)} }

// Outer returns the size of a frame with content size s.
func (s Size) Outer() Size { return Size{Width: s.Width + 4, Height: s.Height + 2} }

// Draw draws the frame around content. The result has exactly the given size.
func (f Frame) Draw(t *themes.Theme, content []string, size Size) []string {
	lines := make([]string, max(size.Height, 0))
	if size.Width < 8 || size.Height < 2 {
		for i := range lines {
			lines[i] = spaces(size.Width)
		}
		return lines
	}
	border, style := t.Border, t.Faint
	if f.Focused {
		border, style = t.Focused, t.Accent
	}
	drawEdge := func(start, line, end, left, right string) string {
		available := size.Width - 4
		left = padNonEmpty(truncate(left, available-2))
		available -= stringWidth(left)
		right = truncate(sanitizeLine(right), available-3)
		if right != "" {
			right = padNonEmpty(t.Muted.Render(right))
		}
		fill := strings.Repeat(line, available-stringWidth(right))
		return style.Render(start+line) + left + style.Render(fill) + right + style.Render(line+end)
	}
	lines[0] = drawEdge(border.TopLeft, border.Top, border.TopRight, strings.Join(f.drawTabs(t, size), "  "), f.Subject)
	lines[size.Height-1] = drawEdge(border.BottomLeft, border.Bottom, border.BottomRight, "", f.Status)
	left, right := style.Render(border.Left)+" ", " "+style.Render(border.Right)
	inner := size.Inner()
	for i := range inner.Height {
		line := ""
		if i < len(content) {
			line = content[i]
		}
		lines[i+1] = left + fitWidth(line, inner.Width) + right
	}
	return lines
}

func padNonEmpty(s string) string {
	if s == "" {
		return ""
	}
	return " " + s + " "
}

// TabAt returns the index of the tab at column x of the top border, or -1.
func (f Frame) TabAt(t *themes.Theme, size Size, x int) int {
	x -= 3
	for i, name := range f.drawTabs(t, size) {
		if x >= 0 && x < stringWidth(name) {
			return i
		}
		x -= stringWidth(name) + 2
	}
	return -1
}

// drawTabs returns the label of each tab. While the labels do not fit,
// it shortens inactive tabs to their keys, starting with the last.
func (f Frame) drawTabs(t *themes.Theme, size Size) []string {
	labels := make([]string, len(f.Tabs))
	for i, tab := range f.Tabs {
		style := t.Strong
		switch {
		case i != f.Active:
			style = t.Muted
		case f.Focused:
			style = t.Title
		}
		labels[i] = style.Underline(i == f.Active && len(f.Tabs) > 1).Render(sanitizeLine(tab.Name))
		if tab.Key != "" {
			labels[i] = t.Muted.Render(tab.Key) + " " + labels[i]
		}
	}
	for i := len(labels) - 1; i >= 0 && stringWidth(strings.Join(labels, "  ")) > size.Width-6; i-- {
		if i != f.Active && f.Tabs[i].Key != "" {
			labels[i] = t.Muted.Render(f.Tabs[i].Key)
		}
	}
	return labels
}

// Overlay draws box over the centre of screen, and dims the rest of screen.
func Overlay(t *themes.Theme, screen, box []string, width int) []string {
	if len(box) == 0 {
		return screen
	}
	boxWidth := stringWidth(box[0])
	left, top := (width-boxWidth)/2, (len(screen)-len(box))/2
	lines := make([]string, len(screen))
	for y, line := range screen {
		line = ansi.Strip(line)
		if y < top || y >= top+len(box) {
			lines[y] = t.Faint.Render(line)
			continue
		}
		// An edge of the box may split a wide character, whose other half is replaced with a space.
		available := width - left - boxWidth
		after := ansi.TruncateLeft(line, width-available, "")
		if stringWidth(after) > available {
			after = " " + ansi.TruncateLeft(line, width-available+1, "")
		}
		lines[y] = t.Faint.Render(fitWidth(ansi.Truncate(line, left, ""), left)) + box[y-top] + t.Faint.Render(after)
	}
	return lines
}
