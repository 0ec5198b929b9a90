package panes

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/themes"
)

// HelpGroup is a heading and the keys under it.
type HelpGroup struct {
	Heading string
	Hints   []Hint
}

// DrawHelp returns groups and the legend of the iteration markers, in the shortest column layout that fits width.
func DrawHelp(t *themes.Theme, groups []HelpGroup, width int) []string {
	var blocks [][]string
	for _, g := range groups {
		blocks = append(blocks, g.draw(t))
	}
	legend := []string{t.Strong.Render("Recent iterations")}
	for pair := range slices.Chunk(drawMarkerLegend(t), 2) {
		legend = append(legend, strings.Join(FitLines(pair, 13), ""))
	}
	blocks = append(blocks, legend)

	const gap = gutterWidth + 1
	singleColumn := stackBlocks(blocks)
	for height := range len(singleColumn) {
		columns := packColumns(blocks, height)
		maxHeight, totalWidth := 0, -gap
		for _, c := range columns {
			maxHeight = max(maxHeight, len(c))
			totalWidth += gap + MaxWidth(c)
		}
		if maxHeight > height || totalWidth > width {
			continue
		}
		var parts []string
		for _, c := range columns {
			parts = append(parts, spaces(gap), strings.Join(c, "\n"))
		}
		return strings.Split(lipgloss.JoinHorizontal(lipgloss.Top, parts[1:]...), "\n")
	}
	return singleColumn
}

// packColumns appends each block to the first column in which it fits within height, or to a new column.
func packColumns(blocks [][]string, height int) (columns [][]string) {
	for _, block := range blocks {
		if i := slices.IndexFunc(columns, func(c []string) bool { return len(c)+1+len(block) <= height }); i >= 0 {
			columns[i] = stackBlocks([][]string{columns[i], block})
		} else {
			columns = append(columns, block)
		}
	}
	return columns
}

func (g HelpGroup) draw(t *themes.Theme) []string {
	keyWidth := 0
	for _, h := range g.Hints {
		keyWidth = max(keyWidth, stringWidth(h.Key))
	}
	lines := []string{t.Strong.Render(g.Heading)}
	for _, h := range g.Hints {
		h.Key = fitWidth(h.Key, keyWidth+1)
		lines = append(lines, h.draw(t))
	}
	return lines
}

// stackBlocks concatenates blocks with a blank line between them.
func stackBlocks(blocks [][]string) []string {
	var lines []string
	for _, block := range blocks {
		lines = append(append(lines, ""), block...)
	}
	return lines[1:]
}

// DrawFormHelp draws helpText under a form. The result has at least four lines, so that the form does not move when the text changes.
func DrawFormHelp(t *themes.Theme, helpText string, width int) []string {
	lines := append([]string{""}, wrapWithPrefix("  ", helpText, t.Muted, width)...)
	return append(lines, make([]string, max(4-len(lines), 0))...)
}
