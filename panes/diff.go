package panes

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/themes"
)

// Diff is a patch with a precomputed layout. Drawing it costs time only for the visible lines.
type Diff struct {
	git.Patch
	Syntax Syntax
	// Starts has the index of the first line of each file.
	Starts []int
	// splitRows are the rows of the side-by-side view. splitRowIndex maps a line's index to its row.
	splitRows     []splitRow
	splitRowIndex []int
	// numberWidth is the width of the largest line number.
	numberWidth int
}

// splitRow has the index of the line on each side of the side-by-side view, or noLine.
type splitRow struct{ left, right int }

const noLine = -1

// NewDiff computes the layout of patch, in time proportional to its length.
func NewDiff(patch git.Patch) Diff {
	d := Diff{Patch: patch, splitRowIndex: make([]int, len(patch.Lines))}
	// unpairedRow is the first row that has a removed line but no added line yet.
	unpairedRow := 0
	maxNumber := 999
	for i, line := range patch.Lines {
		maxNumber = max(maxNumber, line.Old, line.New)
		d.splitRowIndex[i] = len(d.splitRows)
		switch {
		case line.Kind == git.RemovedLine:
			d.splitRows = append(d.splitRows, splitRow{left: i, right: noLine})
		case line.Kind == git.AddedLine && unpairedRow < len(d.splitRows):
			d.splitRows[unpairedRow].right = i
			d.splitRowIndex[i] = unpairedRow
			unpairedRow++
		case line.Kind == git.AddedLine:
			d.splitRows = append(d.splitRows, splitRow{left: noLine, right: i})
			unpairedRow++
		default:
			d.splitRows = append(d.splitRows, splitRow{left: i, right: i})
			unpairedRow = len(d.splitRows)
		}
		if line.Kind == git.FileLine {
			d.Starts = append(d.Starts, i)
		}
	}
	d.numberWidth = len(strconv.Itoa(maxNumber))
	return d
}

// DiffView is a diff with a scroll position.
type DiffView struct {
	Diff
	// Position.Block is an index into Lines, in both the unified and the side-by-side view.
	Position Scroll
	Split    bool
}

// Top returns the index of the first visible line, or of the last line if the position is not pinned.
func (v DiffView) Top() int {
	lastIndex := max(len(v.Lines)-1, 0)
	if v.Position.Pinned {
		return min(v.Position.Block, lastIndex)
	}
	return lastIndex
}

// blockPosition converts Position to a position in [DiffView.blocks].
func (v DiffView) blockPosition() Scroll {
	position := v.Position
	if v.Split && position.Pinned && len(v.Lines) > 0 {
		position.Block = v.splitRowIndex[v.Top()]
	}
	return position
}

// Move returns the value of Position after m.
func (v DiffView) Move(t *themes.Theme, m Motion, size Size) Scroll {
	blocks := v.blocks(t, size.Width)
	position := v.blockPosition().Move(m, blocks, size.Height)
	if !position.Pinned {
		_, position = blocks.lastPage(size.Height)
	}
	if v.Split && position.Block < len(v.splitRows) {
		row := v.splitRows[position.Block]
		position.Block = row.left
		if row.left == noLine {
			position.Block = row.right
		}
	}
	return position
}

// Draw returns the visible lines. It does not fill a short last page, so that the last file can start at the top.
func (v DiffView) Draw(t *themes.Theme, size Size) []string {
	return v.blockPosition().drawForward(v.blocks(t, size.Width), size.Height)
}

func (v DiffView) blocks(t *themes.Theme, width int) Blocks {
	if v.Split {
		return Blocks{Count: len(v.splitRows), Draw: func(i int) []string { return v.drawSplitRow(t, v.splitRows[i], width) }}
	}
	return Blocks{Count: len(v.Lines), Draw: func(i int) []string { return v.drawUnifiedLine(t, i, width) }}
}

func (d Diff) drawUnifiedLine(t *themes.Theme, index, width int) []string {
	if heading := d.drawHeading(t, index, width); heading != nil {
		return heading
	}
	line := d.Lines[index]
	oldNumber, newNumber := d.formatLineNumber(line.Old), d.formatLineNumber(line.New)
	if line.Kind == git.AddedLine {
		oldNumber = spaces(len(oldNumber))
	}
	if line.Kind == git.RemovedLine {
		newNumber = spaces(len(newNumber))
	}
	return d.drawCode(t, index, oldNumber+newNumber, width)
}

func (d Diff) drawSplitRow(t *themes.Theme, row splitRow, width int) []string {
	if heading := d.drawHeading(t, max(row.left, row.right), width); heading != nil {
		return heading
	}
	sideWidth := (width - 1) / 2
	var left, right []string
	if row.left != noLine {
		left = d.drawCode(t, row.left, d.formatLineNumber(d.Lines[row.left].Old), sideWidth)
	}
	if row.right != noLine {
		right = d.drawCode(t, row.right, d.formatLineNumber(d.Lines[row.right].New), sideWidth)
	}
	return joinColumns([][]string{left, right}, sideWidth, t.Faint.Render("│"))
}

func (d Diff) formatLineNumber(number int) string { return fmt.Sprintf("%*d ", d.numberWidth, number) }

// drawHeading draws the file header, hunk header or annotation at index. It returns nil for a line of code.
func (d Diff) drawHeading(t *themes.Theme, index, width int) []string {
	line := d.Lines[index]
	switch line.Kind {
	case git.FileLine:
		return []string{d.drawFileHeader(t, line.File, width)}
	case git.HunkLine, git.AnnotationLine:
		return []string{t.Muted.Render(truncate(sanitizeLine(line.Text), width))}
	default:
		return nil
	}
}

func (d Diff) drawFileHeader(t *themes.Theme, fileIndex, width int) string {
	file := d.Files[fileIndex]
	name := sanitizeLine(file.Path)
	note := file.Note
	if file.From != "" {
		name = sanitizeLine(file.From) + " → " + name
		note = joinNonEmpty(", ", "renamed", note)
	}
	stat := diffStatCell(t, file.Added, file.Removed).String()
	if file.Binary {
		stat = t.Warning.Render("binary")
	} else if d.Truncated && fileIndex == d.Lines[len(d.Lines)-1].File {
		stat = t.Muted.Render("at least ") + stat
	}
	if note != "" {
		stat = t.Muted.Render(note) + " " + stat
	}
	if excess := stringWidth(name) + stringWidth(stat) + 8 - width; excess > 0 {
		name = ansi.TruncateLeft(name, excess+1, "…")
	}
	return drawTitledRule(t, t.Strong.Render(name), stat, width)
}

// drawCode draws the line at index after lineNumbers, wrapped to width.
func (d Diff) drawCode(t *themes.Theme, index int, lineNumbers string, width int) []string {
	line := d.Lines[index]
	signStyle, rowStyle := t.Text, t.Text
	switch line.Kind {
	case git.AddedLine:
		signStyle, rowStyle = t.Success, t.Added
	case git.RemovedLine:
		signStyle, rowStyle = t.Error, t.Removed
	default:
	}
	body := styleTokens(t, d.Syntax[ChunkIndex(index)][index])
	if body == nil {
		body = newCell(escapeCode(line.Text), t.Text)
	}
	margin := cell{newSpan(lineNumbers, t.Muted), newSpan(string(line.Kind)+" ", signStyle)}
	var rows []string
	for _, part := range body.wrap(max(width-margin.width(), 2)) {
		rows = append(rows, slices.Concat(margin, part).draw(width, rowStyle))
		margin = newCell(spaces(margin.width()), t.Text)
	}
	return rows
}

// diffStatCell returns line counts such as "+3 -1", and omits a count of zero.
func diffStatCell(t *themes.Theme, added, removed int) cell {
	var c cell
	if added > 0 {
		c = newCell(fmt.Sprintf("+%d", added), t.Success)
	}
	if added > 0 && removed > 0 {
		c = append(c, newSpan(" ", t.Text))
	}
	if removed > 0 {
		c = append(c, newSpan(fmt.Sprintf("-%d", removed), t.Error))
	}
	return c
}
