package forms

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// textBuffer is editable text with a cursor, word-wrapped into rows. All offsets are in bytes.
type textBuffer struct {
	text   string
	cursor int
	// width is the maximum width of a row in cells.
	width int
	// rows has at least one element after the first call of setWidth or replace.
	rows []textRow
}

// textRow is the range of the text on one screen row, without any newline.
type textRow struct{ start, end int }

func (b *textBuffer) setWidth(width int) {
	if width != b.width {
		b.width = width
		b.wrap()
	}
}

// replace replaces the text between two offsets, in either order, and moves the cursor behind the replacement.
func (b *textBuffer) replace(from, to int, replacement string) {
	start, end := min(from, to), max(from, to)
	b.text = b.text[:start] + replacement + b.text[end:]
	b.cursor = start + len(replacement)
	b.wrap()
}

// wrap recomputes rows. A full row breaks after its last space, or between graphemes if it has no space.
func (b *textBuffer) wrap() {
	b.rows = b.rows[:0]
	var rowStart, rowWidth, wordStart, wordWidth int
	for offset := 0; offset < len(b.text); {
		grapheme, width := firstGrapheme(b.text[offset:])
		if grapheme == "\n" {
			b.rows = append(b.rows, textRow{start: rowStart, end: offset})
			offset++
			rowStart, rowWidth = offset, 0
			wordStart, wordWidth = offset, 0
			continue
		}
		if rowWidth+width > b.width && offset > rowStart {
			if wordStart == rowStart {
				wordStart, wordWidth = offset, 0
			}
			b.rows = append(b.rows, textRow{start: rowStart, end: wordStart})
			rowStart, rowWidth = wordStart, wordWidth
			continue
		}
		offset += len(grapheme)
		rowWidth += width
		wordWidth += width
		if grapheme == " " {
			wordStart, wordWidth = offset, 0
		}
	}
	b.rows = append(b.rows, textRow{start: rowStart, end: len(b.text)})
}

// firstGrapheme returns the first grapheme cluster of s and its width in cells.
func firstGrapheme(s string) (string, int) {
	if len(s) > 1 && s[0] < utf8.RuneSelf && s[1] < utf8.RuneSelf {
		return s[:1], 1
	}
	return ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
}

// rowIndex returns the index of the row that contains offset. An offset at a soft break belongs to the later row.
func (b *textBuffer) rowIndex(offset int) int {
	return sort.Search(len(b.rows), func(i int) bool { return b.rows[i].start > offset }) - 1
}

// The remaining methods return an offset relative to the cursor, and do not move the cursor.

func (b *textBuffer) nextGrapheme() int {
	grapheme, _ := firstGrapheme(b.text[b.cursor:])
	return b.cursor + len(grapheme)
}

func (b *textBuffer) previousGrapheme() int {
	if b.cursor == 0 {
		return 0
	}
	offset := b.rows[b.rowIndex(b.cursor-1)].start
	for {
		grapheme, _ := firstGrapheme(b.text[offset:])
		if offset+len(grapheme) >= b.cursor {
			return offset
		}
		offset += len(grapheme)
	}
}

func isWordRune(r rune) bool { return !unicode.IsSpace(r) }

func (b *textBuffer) wordEnd() int {
	rest := strings.TrimLeftFunc(b.text[b.cursor:], unicode.IsSpace)
	return len(b.text) - len(strings.TrimLeftFunc(rest, isWordRune))
}

func (b *textBuffer) wordStart() int {
	head := strings.TrimRightFunc(b.text[:b.cursor], unicode.IsSpace)
	return len(strings.TrimRightFunc(head, isWordRune))
}

func (b *textBuffer) lineStart() int { return strings.LastIndexByte(b.text[:b.cursor], '\n') + 1 }

func (b *textBuffer) lineEnd() int {
	rest, _, _ := strings.Cut(b.text[b.cursor:], "\n")
	return b.cursor + len(rest)
}

// verticalOffset returns the offset nearest to the cursor's column, delta rows below the cursor.
func (b *textBuffer) verticalOffset(delta int) int {
	current := b.rowIndex(b.cursor)
	column := ansi.StringWidth(b.text[b.rows[current].start:b.cursor])
	target := max(min(current+delta, len(b.rows)-1), 0)
	offset := b.rows[target].start
	for offset < b.rows[target].end {
		grapheme, width := firstGrapheme(b.text[offset:])
		column -= width
		if column < 0 || b.rowIndex(offset+len(grapheme)) != target {
			break
		}
		offset += len(grapheme)
	}
	return offset
}
