package panes

import "slices"

// Motion is a cursor or scroll movement.
type Motion int

// The motions.
const (
	Up Motion = iota
	Down
	PageUp
	PageDown
	Top
	Bottom
)

// rowDelta returns the signed distance of m in a pane of the given height. m must not be Top or Bottom.
func (m Motion) rowDelta(height int) int {
	distance := 1
	if m == PageUp || m == PageDown {
		distance = max(height-1, 1)
	}
	if m == Up || m == PageUp {
		return -distance
	}
	return distance
}

// Apply moves index by m and clamps the result to the range from 0 to lastIndex.
func (m Motion) Apply(index, lastIndex, height int) int {
	switch m {
	case Top:
		index = 0
	case Bottom:
		index = lastIndex
	default:
		index += m.rowDelta(height)
	}
	return max(min(index, lastIndex), 0)
}

// Blocks is text that is rendered one block at a time, so that only visible blocks cost time.
type Blocks struct {
	Count int
	// Draw must return at least one line.
	Draw func(block int) []string
}

// lastPage returns the last height lines, and the position of the first of them.
func (b Blocks) lastPage(height int) ([]string, Scroll) {
	var lines []string
	start := Scroll{Pinned: true, Block: b.Count}
	for start.Block > 0 && len(lines) < height {
		start.Block--
		lines = slices.Concat(b.Draw(start.Block), lines)
	}
	start.Line = max(len(lines)-height, 0)
	return lines[start.Line:], start
}

// Scroll is a scroll position in [Blocks]. The zero value follows the end.
type Scroll struct {
	Pinned bool
	// Block and Line locate the first visible line if Pinned is set. Line is relative to Block.
	Block, Line int
}

// Window returns the visible lines.
func (s Scroll) Window(b Blocks, height int) []string {
	if s.Pinned {
		if lines := s.drawForward(b, height); len(lines) == height {
			return lines
		}
	}
	lines, _ := b.lastPage(height)
	return lines
}

// drawForward returns up to height lines, starting at s. It returns fewer near the end of b.
func (s Scroll) drawForward(b Blocks, height int) []string {
	var lines []string
	for i := s.Block; i < b.Count && len(lines) < height; i++ {
		blockLines := b.Draw(i)
		if i == s.Block {
			blockLines = blockLines[min(s.Line, len(blockLines)-1):]
		}
		lines = append(lines, blockLines...)
	}
	return firstLines(lines, height)
}

// Move returns the position after m. A motion that reaches the last page unpins the position.
func (s Scroll) Move(m Motion, b Blocks, height int) Scroll {
	if m == Bottom || b.Count == 0 {
		return Scroll{}
	}
	_, end := b.lastPage(height)
	switch {
	case m == Top:
		s = Scroll{Pinned: true}
	case s.isBefore(end):
		s = s.moveByRows(m.rowDelta(height), b)
	default:
		s = end.moveByRows(m.rowDelta(height), b)
	}
	if !s.isBefore(end) {
		return Scroll{}
	}
	return s
}

func (s Scroll) isBefore(other Scroll) bool {
	return s.Pinned && (s.Block < other.Block || s.Block == other.Block && s.Line < other.Line)
}

func (s Scroll) moveByRows(delta int, b Blocks) Scroll {
	s.Line += delta
	for s.Line < 0 && s.Block > 0 {
		s.Block--
		s.Line += len(b.Draw(s.Block))
	}
	for ; s.Block < b.Count; s.Block++ {
		blockHeight := len(b.Draw(s.Block))
		if s.Line < blockHeight {
			break
		}
		s.Line -= blockHeight
	}
	s.Line = max(s.Line, 0)
	return s
}
