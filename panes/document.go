package panes

import (
	"slices"

	"github.com/nightlane/nightlane/themes"
)

// Document is Markdown of any length, such as a lane's notes. It renders and caches only the
// sections near the visible ones. A Document is immutable, so [Document.WithVisibleRendered]
// can run while the receiver is being drawn.
type Document struct {
	// Sections is a result of [SplitSections].
	Sections []string

	theme *themes.Theme
	width int
	// rendered maps the source of a section to its lines, so an entry stays valid when other sections change.
	rendered map[string][]string
}

// Blocks returns a block for each section. A section that is not rendered yet appears as plain text.
func (d Document) Blocks(t *themes.Theme, width int) Blocks {
	return Blocks{Count: len(d.Sections), Draw: func(i int) []string {
		lines, ok := d.lookupRendered(t, width, i)
		if !ok {
			lines = wrapText(d.Sections[i], width)
		}
		if len(lines) == 0 || i > 0 && isHeading(d.Sections[i]) {
			return slices.Concat([]string{""}, lines)
		}
		return lines
	}}
}

func (d Document) lookupRendered(t *themes.Theme, width, section int) ([]string, bool) {
	lines, ok := d.rendered[d.Sections[section]]
	return lines, ok && d.theme == t && d.width == width
}

// WithVisibleRendered returns a copy of d in which two pages before and after position are rendered.
// It is slow; do not call it in the update loop.
func (d Document) WithVisibleRendered(t *themes.Theme, size Size, position Scroll) Document {
	next := Document{Sections: d.Sections, theme: t, width: size.Width, rendered: map[string][]string{}}
	renderSection := func(i int) (height int) {
		lines, ok := d.lookupRendered(t, size.Width, i)
		if !ok {
			lines = renderMarkdown(t, d.Sections[i], size.Width)
		}
		next.rendered[d.Sections[i]] = lines
		return max(len(lines), 1)
	}
	first := len(d.Sections)
	if position.Pinned {
		first = min(position.Block, first)
	}
	linesAfter := -position.Line
	for i := first; i < len(d.Sections) && linesAfter < 2*size.Height; i++ {
		linesAfter += renderSection(i)
	}
	linesBefore := 0
	for i := first - 1; i >= 0 && linesBefore < 2*size.Height; i-- {
		linesBefore += renderSection(i)
	}
	return next
}
