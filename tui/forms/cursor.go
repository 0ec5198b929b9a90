package forms

import (
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/text"
)

// reverseVideo matches the SGR sequence with which a field draws its cursor.
var reverseVideo = text.LazyRegexp(`\x1b\[7(;[0-9;]*)?m`)

// ExtractCursor removes a field's drawn cursor from lines and returns its position, or nil if there is none.
// The terminal's cursor must be at that position, because an input method composes text there.
func ExtractCursor(lines []string) *tea.Cursor {
	for y, line := range lines {
		if match := reverseVideo().FindStringIndex(line); match != nil {
			lines[y] = line[:match[0]] + line[match[1]:]
			return tea.NewCursor(ansi.StringWidth(line[:match[0]]), y)
		}
	}
	return nil
}
