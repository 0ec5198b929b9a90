package ui

import (
	"github.com/nightlane/nightlane/panes"
)

// Viewport shows a scrollable range of lines that are already rendered.
type Viewport struct {
	lines       []string
	top, height int
}

// SetLines replaces the lines, of which at most maxHeight are visible, and keeps the scroll offset in range.
func (v *Viewport) SetLines(lines []string, maxHeight int) {
	v.lines = lines
	v.height = max(min(len(lines), maxHeight), 0)
	v.top = min(v.top, len(lines)-v.height)
}

// Move scrolls by motion.
func (v *Viewport) Move(motion panes.Motion) {
	v.top = motion.Apply(v.top, len(v.lines)-v.height, v.height)
}

// VisibleLines returns the lines that are in view.
func (v *Viewport) VisibleLines() []string { return v.lines[v.top : v.top+v.height] }

// Overflows reports whether any line is out of view.
func (v *Viewport) Overflows() bool { return v.height < len(v.lines) }

// Status returns the border status, which is empty if the last line is in view.
func (v *Viewport) Status() string {
	if v.top+v.height < len(v.lines) {
		return "more below"
	}
	return ""
}
