package text

import "strings"

var markupPattern = LazyRegexp("[\\\\`*_\\[\\]<>#|~&$@]|://|(?i:www)\\.")

// EscapeMarkdown converts s to one line that renders literally when it follows other text on a Markdown line.
// The result forms no emphasis, link, image, HTML or table cell.
func EscapeMarkdown(s string) string {
	return markupPattern().ReplaceAllStringFunc(SingleLine(s, MaxFileBytes), func(match string) string {
		return match[:len(match)-1] + `\` + match[len(match)-1:]
	})
}

// OpenFenceAfter returns the opening line of the code block that is open after line, or "" if none is open.
// openFence is the result for the previous line.
func OpenFenceAfter(openFence, line string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return openFence
	}
	info := strings.TrimLeft(line, line[:1])
	switch {
	case openFence == "" && !strings.Contains(info, "`"):
		return Head(line, 40) + "\n"
	case info == "" && openFence != "" && openFence[0] == line[0] && !strings.HasPrefix(openFence, line+line[:1]):
		return ""
	}
	return openFence
}

// CloseOpenFence appends a closing fence if markdown, which must end in a newline, leaves a code block open.
// Text that is appended later is then not rendered as code.
func CloseOpenFence(markdown string) string {
	var openFence, indent string
	for line := range strings.Lines(markdown) {
		if openFence == "" {
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		openFence = OpenFenceAfter(openFence, line)
	}
	if openFence == "" {
		return markdown
	}
	return markdown + indent + openFence[:len(openFence)-len(strings.TrimLeft(openFence, openFence[:1]))] + "\n"
}
