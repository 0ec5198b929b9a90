// Package panes renders the parts of the workstation. A pane takes data and a size, and
// returns lines of styled text. The package does no I/O, renders only visible rows, and
// removes control sequences from text that users and agents wrote.
package panes

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/text"
)

// maxLineBytes exceeds the length of any line that a screen can show.
const maxLineBytes = 2000

// sanitizeLine converts untrusted text to one line without control sequences. It reads a bounded prefix of s.
func sanitizeLine(s string) string {
	return text.SingleLine(text.Head(s, 2*maxLineBytes), maxLineBytes)
}

// wrapText removes control sequences from untrusted text and wraps it to width.
func wrapText(s string, width int) []string {
	s = strings.ReplaceAll(strings.Trim(text.Clean(s), "\n"), "\t", "    ")
	return strings.Split(ansi.Wrap(s, max(width, 2), ""), "\n")
}

// wrapWithPrefix wraps and styles untrusted text. prefix starts the first line, and the other lines are indented to match.
func wrapWithPrefix(prefix, s string, style lipgloss.Style, width int) []string {
	indent := stringWidth(prefix)
	lines := wrapText(s, width-indent)
	for i, line := range lines {
		lines[i] = prefix + style.Render(line)
		prefix = spaces(indent)
	}
	return lines
}

// truncateLines returns at most maxLines lines, and appends an ellipsis if it drops any.
func truncateLines(lines []string, maxLines int) []string {
	if len(lines) <= maxLines {
		return lines
	}
	return append(lines[:maxLines-1], lines[maxLines-1]+" …")
}

func firstLines(lines []string, count int) []string { return lines[:min(len(lines), count)] }

func lastLines(lines []string, count int) []string { return lines[max(len(lines)-count, 0):] }

// humanize converts an identifier such as goal_met to words.
func humanize(identifier string) string {
	return strings.ReplaceAll(sanitizeLine(identifier), "_", " ")
}

// capitalize converts the first letter of an ASCII label to upper case.
func capitalize(label string) string {
	if label == "" {
		return ""
	}
	return strings.ToUpper(label[:1]) + label[1:]
}

// joinNonEmpty joins the non-empty parts with separator. It may modify parts.
func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// JoinPhrases joins the non-empty phrases with a middle dot.
func JoinPhrases(phrases ...string) string { return joinNonEmpty(" · ", phrases...) }

// formatDuration returns "" for a duration under one second.
func formatDuration(d time.Duration) string {
	if d < time.Second {
		return ""
	}
	return text.FormatDuration(d)
}

// formatElapsed formats the time from start to end. It returns "" if start is zero.
func formatElapsed(start, end time.Time) string {
	if start.IsZero() {
		return ""
	}
	return formatDuration(end.Sub(start))
}

// runeBoundary returns the largest offset from 1 to limit that does not split a character of s. limit must be below len(s).
func runeBoundary(s string, limit int) int {
	for limit > 1 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return limit
}
