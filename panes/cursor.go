package panes

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/themes"
)

// Cursor is a [Scroll] with a selected block. An unpinned cursor has no selection.
type Cursor struct {
	Scroll
	// Index is the selected block.
	Index int
}

// Move returns the cursor after m. Up and Down move by one block, or by one line inside
// a block that is taller than height. A motion past the last block unpins the cursor.
func (c Cursor) Move(m Motion, b Blocks, height int) Cursor {
	if m == Bottom || b.Count == 0 || !c.Pinned && (m == Down || m == PageDown) {
		return Cursor{}
	}
	_, end := b.lastPage(height)
	if !c.Pinned {
		c.Index = b.Count
	}
	if !c.isBefore(end) {
		c.Scroll = end
	}
	delta := m.rowDelta(height)
	switch {
	case m == Top:
		return Cursor{Scroll: Scroll{Pinned: true}}
	case m == PageUp || m == PageDown:
		c.Scroll = c.moveByRows(delta, b)
		if m == PageDown && !c.isBefore(end) {
			return Cursor{}
		}
		c.Index = min(c.Block, b.Count-1)
		return c
	case m == Up && c.Index == c.Block && c.Line > 0, m == Down && c.isBefore(c.alignBottom(b, height)):
		c.Scroll = c.moveByRows(delta, b)
		return c
	}
	c.Index = max(c.Index+delta, 0)
	if c.Index >= b.Count {
		return Cursor{}
	}
	return c.ScrollIntoView(b, height)
}

// SelectAt pins the current view and selects the block on its line y. It returns c if that line has no block.
func (c Cursor) SelectAt(b Blocks, height, y int) Cursor {
	_, top := b.lastPage(height)
	if c.isBefore(top) {
		top = c.Scroll
	}
	if index := top.moveByRows(y, b).Block; index < b.Count {
		return Cursor{Scroll: top, Index: index}
	}
	return c
}

// alignBottom returns the position at which the selected block ends on the last visible line.
func (c Cursor) alignBottom(b Blocks, height int) Scroll {
	b.Count = min(c.Index+1, b.Count)
	_, start := b.lastPage(height)
	return start
}

// ScrollIntoView scrolls the minimum distance that shows the selected block, or its start if it is taller than height.
func (c Cursor) ScrollIntoView(b Blocks, height int) Cursor {
	start := c.alignBottom(b, height)
	switch {
	case c.Index <= c.Block || start.Block == c.Index:
		c.Scroll = Scroll{Pinned: true, Block: c.Index}
	case c.isBefore(start):
		c.Scroll = start
	}
	return c
}

// ScrollToMatch is like [Cursor.ScrollIntoView], but centres the first match of query if it is below the block's first page.
func (c Cursor) ScrollToMatch(b Blocks, height int, query string) Cursor {
	c = c.ScrollIntoView(b, height)
	for y, line := range b.Draw(c.Index) {
		if len(findMatchRanges(ansi.Strip(line), query, lipgloss.Style{})) > 0 {
			if y >= height {
				c.Line = y - height/2
			}
			break
		}
	}
	return c
}

// CursorGutterWidth is the width that [Cursor.Draw] adds to each line.
const CursorGutterWidth = gutterWidth

// Draw returns the visible lines, with a bar beside the selected block and every match of query highlighted.
func (c Cursor) Draw(t *themes.Theme, b Blocks, height int, query string) []string {
	drawWithGutter := func(i int) []string {
		blockLines := b.Draw(i)
		lines := make([]string, len(blockLines))
		for y, line := range blockLines {
			gutter := spaces(CursorGutterWidth)
			if c.Pinned && i == c.Index && line != "" {
				gutter = t.Accent.Render("▌") + " "
			}
			lines[y] = gutter + line
		}
		return lines
	}
	lines := c.Window(Blocks{Count: b.Count, Draw: drawWithGutter}, height)
	if query != "" {
		for y, line := range lines {
			lines[y] = lipgloss.StyleRanges(line, findMatchRanges(ansi.Strip(line), query, t.Caution.UnsetPadding())...)
		}
	}
	return lines
}

// findMatchRanges returns the cell range of each case-insensitive match of query in line.
func findMatchRanges(line, query string, style lipgloss.Style) []lipgloss.Range {
	if query == "" {
		return nil
	}
	line, query = strings.ToLower(line), strings.ToLower(query)
	var ranges []lipgloss.Range
	end := 0
	for {
		before, after, found := strings.Cut(line, query)
		if !found {
			return ranges
		}
		start := end + stringWidth(before)
		end = start + stringWidth(query)
		ranges = append(ranges, lipgloss.NewRange(start, end, style))
		line = after
	}
}
