package panes

import (
	"slices"

	"github.com/nightlane/nightlane/themes"
)

// column is one column of a [table].
type column struct {
	heading string
	// minPaneWidth is the narrowest pane that shows the column.
	minPaneWidth int
	// width is a fixed width, or fillWidth, or 0 for the width of the widest visible cell.
	width int
	cell  func(row int) cell
}

// fillWidth gives a column the width that the other columns leave. Exactly one column of a table must use it.
const fillWidth = -1

// table is a list of rows with a selection. It requests cells only for the visible rows.
type table struct {
	columns            []column
	rowCount, selected int
	showHeadings       bool
}

// draw returns the headings and the page of rows that contains the selection.
func (tb table) draw(t *themes.Theme, size Size) []string {
	columns := slices.DeleteFunc(tb.columns, func(c column) bool { return size.Width < c.minPaneWidth })
	var rows [][]cell
	if tb.showHeadings {
		rows = append(rows, mapColumns(columns, func(c column) cell { return newCell(c.heading, t.Muted) }))
	}
	pageHeight := max(size.Height-len(rows), 1)
	first := PageStart(tb.selected, tb.rowCount, pageHeight)
	selectedLine := -1
	for i := first; i < min(first+pageHeight, tb.rowCount); i++ {
		if i == tb.selected {
			selectedLine = len(rows)
		}
		rows = append(rows, mapColumns(columns, func(c column) cell { return c.cell(i) }))
	}
	widths := computeColumnWidths(columns, rows, size.Width)
	lines := make([]string, len(rows))
	for y, row := range rows {
		gutter, rowStyle := styleSelection(t, y == selectedLine)
		lines[y] = cell{gutter}.draw(gutterWidth, rowStyle)
		remaining := size.Width - gutterWidth
		for x := 0; x < len(row) && remaining > 0; x++ {
			lines[y] += row[x].drawPadded(min(widths[x], remaining), min(widths[x]+gutterWidth, remaining), rowStyle)
			remaining -= widths[x] + gutterWidth
		}
	}
	return lines
}

func mapColumns(columns []column, toCell func(column) cell) []cell {
	cells := make([]cell, len(columns))
	for x, c := range columns {
		cells[x] = toCell(c)
	}
	return cells
}

func computeColumnWidths(columns []column, rows [][]cell, paneWidth int) []int {
	widths := make([]int, len(columns))
	remaining := paneWidth
	for x, c := range columns {
		widths[x] = max(c.width, 0)
		if c.width == 0 {
			for _, row := range rows {
				widths[x] = max(widths[x], row[x].width())
			}
		}
		remaining -= gutterWidth + widths[x]
	}
	fillIndex := slices.IndexFunc(columns, func(c column) bool { return c.width == fillWidth })
	widths[fillIndex] = max(remaining, 0)
	return widths
}
