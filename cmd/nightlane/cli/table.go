package cli

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/text"
)

const (
	columnGap = 2
	// minWrapWidth is the narrowest last column that is wrapped beside the other columns, and not below them.
	minWrapWidth = 30
)

// formatTable aligns rows by display width, which text/tabwriter miscounts for wide characters such as Chinese.
// It wraps the last column at maxWidth, unless maxWidth is 0. A table of two columns is never wrapped:
// its cells contain commands, which must stay on one line to be copied.
func formatTable(indent string, rows [][]string, maxWidth int) string {
	rows = sanitizeCells(rows)
	widths := measureColumns(rows)
	canWrap := maxWidth > 0 && len(widths) > 2
	var table strings.Builder
	for _, row := range rows {
		line := indent
		for column, cell := range row {
			if canWrap && column == len(widths)-1 && cell != "" && ansi.StringWidth(line)+widths[column] > maxWidth {
				line = appendWrappedCell(line, cell, indent, maxWidth)
			} else {
				line += cell + strings.Repeat(" ", widths[column]-ansi.StringWidth(cell)+columnGap)
			}
		}
		table.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return table.String()
}

// appendWrappedCell wraps cell to the right of line, or below it if fewer than minWrapWidth columns remain.
func appendWrappedCell(line, cell, indent string, maxWidth int) string {
	var above string
	if maxWidth-ansi.StringWidth(line) < minWrapWidth {
		above = strings.TrimRight(line, " ")
		if above != "" {
			above += "\n"
		}
		line = indent + "    "
	}
	start := ansi.StringWidth(line)
	return above + line + strings.ReplaceAll(wrapAtSpaces(cell, maxWidth-start), "\n", "\n"+strings.Repeat(" ", start))
}

// wrapAtSpaces wraps paragraph without breaking at hyphens, so that flags, lane ids and paths stay on one line.
func wrapAtSpaces(paragraph string, width int) string {
	const nonBreakingHyphen = "\u2011"
	wrapped := ansi.Wordwrap(strings.ReplaceAll(paragraph, "-", nonBreakingHyphen), width, "")
	return strings.ReplaceAll(wrapped, nonBreakingHyphen, "-")
}

// sanitizeCells returns a copy of rows in which each cell is one line without control sequences.
func sanitizeCells(rows [][]string) [][]string {
	return mapSlice(rows, func(row []string) []string {
		return mapSlice(row, func(cell string) string { return text.SingleLine(cell, 2000) })
	})
}

// measureColumns returns the display width of the widest cell in each column.
func measureColumns(rows [][]string) (widths []int) {
	for _, row := range rows {
		for column, cell := range row {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], ansi.StringWidth(cell))
		}
	}
	return widths
}

// dropColumnsToFit removes the columns with the given headings, in order, until all columns but the last fit in
// maxWidth. The first row has the headings. A maxWidth of 0 is unlimited.
func dropColumnsToFit(rows [][]string, maxWidth int, headings ...string) [][]string {
	if maxWidth == 0 {
		return rows
	}
	rows = sanitizeCells(rows)
	for _, heading := range headings {
		widths := measureColumns(rows)
		requiredWidth := -columnGap
		for _, width := range widths[:len(widths)-1] {
			requiredWidth += width + columnGap
		}
		if requiredWidth <= maxWidth {
			break
		}
		column := slices.Index(rows[0], heading)
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	return rows
}
