package panes

import (
	"html"
	"strings"

	"charm.land/glamour/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// maxSectionBytes limits the input of one glamour call, whose time grows faster than linearly.
const maxSectionBytes = 4 << 10

// SplitSections splits markdown into sections that can be rendered independently.
// A section ends before a heading, or where it would exceed maxSectionBytes.
func SplitSections(markdown string) []string {
	var sections []string
	// openFence opened the code block that contains the current line. sectionFence is its value at start.
	var openFence, sectionFence string
	start, lineStart := 0, 0
	endSection := func(end int) {
		if body := markdown[start:end]; strings.TrimSpace(body) != "" {
			sections = append(sections, sectionFence+body)
		}
		start = end
		sectionFence = openFence
	}
	for line := range strings.Lines(markdown) {
		lineEnd := lineStart + len(line)
		if openFence == "" && isHeading(line) || lineEnd-start > maxSectionBytes {
			endSection(lineStart)
		}
		for lineEnd-start > maxSectionBytes {
			endSection(start + runeBoundary(markdown[start:], maxSectionBytes))
		}
		openFence = text.OpenFenceAfter(openFence, line)
		lineStart = lineEnd
	}
	endSection(len(markdown))
	return sections
}

func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
}

var (
	numericEntityPattern = text.LazyRegexp(`&#[xX]?[0-9a-fA-F]+;?`)
	sgrPattern           = text.LazyRegexp(`\x1b\[[0-9;:]*m`)
)

// renderMarkdown renders section with glamour. It is slow; do not call it in the update loop.
// glamour decodes entities such as &#27; to control characters, so both its input and its output are filtered.
func renderMarkdown(t *themes.Theme, section string, width int) []string {
	section = numericEntityPattern().ReplaceAllStringFunc(text.Clean(section), func(entity string) string {
		if decoded := html.UnescapeString(entity); text.Clean(decoded) != decoded {
			return ""
		}
		return entity
	})
	renderer, err := glamour.NewTermRenderer(glamour.WithStyles(t.Markdown()), glamour.WithWordWrap(width))
	if err != nil {
		return wrapText(section, width)
	}
	styled, err := renderer.Render(strings.ReplaceAll(section, "\t", "    "))
	if err != nil {
		return wrapText(section, width)
	}
	var lines []string
	pendingBlankLine := false
	for line := range strings.SplitSeq(styled, "\n") {
		line = keepOnlySGR(line)
		textWidth := stringWidth(strings.TrimRight(ansi.Strip(line), " "))
		if textWidth == 0 {
			pendingBlankLine = len(lines) > 0
			continue
		}
		if pendingBlankLine {
			lines = append(lines, "")
			pendingBlankLine = false
		}
		lines = append(lines, ansi.Truncate(line, textWidth, "")+ansi.ResetStyle)
	}
	return lines
}

// keepOnlySGR removes every control sequence from line except SGR, which sets colours and attributes.
func keepOnlySGR(line string) string {
	var b strings.Builder
	offset := 0
	for _, match := range sgrPattern().FindAllStringIndex(line, -1) {
		b.WriteString(text.Clean(line[offset:match[0]]))
		b.WriteString(line[match[0]:match[1]])
		offset = match[1]
	}
	return strings.ReplaceAll(b.String()+text.Clean(line[offset:]), "\t", " ")
}
