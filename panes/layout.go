package panes

import (
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/themes"
)

// Size is a width and a height in terminal cells.
type Size struct{ Width, Height int }

// gutterWidth is the width of the selection marker before a row, and of the gap between two columns.
const gutterWidth = 2

// PageStart returns the index of the first visible row of a list that keeps its selection near the middle.
func PageStart(selected, rowCount, height int) int {
	return max(min(selected-height/2, rowCount-height), 0)
}

// Placeholder centres message in an otherwise empty pane.
func Placeholder(t *themes.Theme, message string, size Size) []string {
	return centerBlock(t.Muted.Render(lipgloss.JoinVertical(lipgloss.Center, wrapText(message, size.Width)...)), size)
}

func centerBlock(block string, size Size) []string {
	return strings.Split(lipgloss.Place(size.Width, size.Height, lipgloss.Center, lipgloss.Center, block), "\n")
}

// justify aligns left and right to the ends of a line. It truncates left if both do not fit.
func justify(left, right string, width int) string {
	if right == "" {
		return fitWidth(left, width)
	}
	return fitWidth(fitWidth(left, width-stringWidth(right)-2)+"  "+right, width)
}

// drawRule returns a horizontal line.
func drawRule(t *themes.Theme, width int) string {
	return t.Faint.Render(strings.Repeat(t.Border.Top, max(width, 0)))
}

// drawTitledRule joins the styled texts left and right with a horizontal line. It truncates left if both do not fit.
func drawTitledRule(t *themes.Theme, left, right string, width int) string {
	if right != "" {
		right = " " + right
	}
	available := width - stringWidth(right)
	left = truncate(left, available-2) + " "
	return fitWidth(left+drawRule(t, available-stringWidth(left))+right, width)
}

// joinColumns places columns side by side, each columnWidth wide, with separator between them.
func joinColumns(columns [][]string, columnWidth int, separator string) []string {
	height := 0
	for _, column := range columns {
		height = max(height, len(column))
	}
	lines := make([]string, height)
	cells := make([]string, len(columns))
	for y := range lines {
		for x, column := range columns {
			cells[x] = spaces(columnWidth)
			if y < len(column) {
				cells[x] = fitWidth(column[y], columnWidth)
			}
		}
		lines[y] = strings.Join(cells, separator)
	}
	return lines
}

// joinWithinWidth joins entries with two spaces, and skips each entry that would exceed width.
func joinWithinWidth(entries []string, width int) string {
	var line string
	for _, entry := range entries {
		if extended := joinNonEmpty("  ", line, entry); stringWidth(extended) <= width {
			line = extended
		}
	}
	return line
}
