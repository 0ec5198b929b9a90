package panes

import (
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/themes"
)

// DenialList shows denials as checkboxes, under the config keys that would allow them.
type DenialList struct {
	// Denials must be grouped by kind. Checked has one element for each.
	Denials []ledger.Denial
	Checked []bool
	Cursor  int
	// Heading is the paragraph above the list.
	Heading string
}

// Draw returns all lines, and the index range of those of the row under the cursor.
// A target is wrapped and never truncated, because the user decides on its exact text.
func (l DenialList) Draw(t *themes.Theme, width int) (lines []string, cursorStart, cursorEnd int) {
	lines = wrapWithPrefix("", sanitizeLine(l.Heading), t.Text, width)
	for i, denial := range l.Denials {
		start := len(lines)
		if i == 0 {
			start = 0
		}
		if i == 0 || l.Denials[i-1].Kind != denial.Kind {
			lines = append(lines, "", t.Strong.Render(truncate(denial.Kind.ConfigKey(), width)))
		}
		lines = append(lines, l.drawRow(t, i, width)...)
		if i == l.Cursor {
			cursorStart, cursorEnd = start, len(lines)
		}
	}
	return FitLines(lines, width), cursorStart, cursorEnd
}

func (l DenialList) drawRow(t *themes.Theme, index, width int) []string {
	denial := l.Denials[index]
	cursor, checkbox, noteStyle := "  ", t.Text.Render("[ ] "), t.Warning
	if index == l.Cursor {
		cursor = t.Accent.Render("> ")
	}
	if l.Checked[index] {
		checkbox = t.Success.Render("[x] ")
	} else if !denial.IsAllowable() {
		checkbox, noteStyle = t.Muted.Render(" -  "), t.Muted
	}
	lines := wrapWithPrefix(cursor+checkbox, sanitizeLine(denial.Target), t.Text, width)
	if note := denial.DescribeClass(); note != "" {
		lines = append(lines, wrapWithPrefix(spaces(len("> [x] ")), note, noteStyle, width)...)
	}
	return lines
}
