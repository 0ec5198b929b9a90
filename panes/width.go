package panes

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// stringWidth is [ansi.StringWidth] with a fast path for ASCII, box drawing and SGR sequences, which make up most lines.
func stringWidth(s string) int {
	width := 0
	for i := 0; i < len(s); {
		r, size := rune(s[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
		}
		if isPrintableASCII(r) || r >= '─' && r <= '▟' || r == '…' || r == '·' {
			width++
		} else {
			size = sgrLength(s[i:])
		}
		if size == 0 {
			return ansi.StringWidth(s)
		}
		i += size
	}
	return width
}

// sgrLength returns the length of the SGR sequence at the start of s, or 0 if there is none.
func sgrLength(s string) int {
	if !strings.HasPrefix(s, "\x1b[") {
		return 0
	}
	end := 2
	for end < len(s) && s[end] >= '0' && s[end] <= ';' {
		end++
	}
	if !strings.HasPrefix(s[end:], "m") {
		return 0
	}
	return end + 1
}

func isPrintableASCII(r rune) bool { return r >= ' ' && r <= '~' }

func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }

// truncate shortens styled text to width, ending it with an ellipsis.
func truncate(s string, width int) string {
	if width <= 0 {
		return ""
	}
	if stringWidth(s) <= width {
		return s
	}
	return ansi.Truncate(s, width, "…")
}

// sanitizeToWidth applies [sanitizeLine] and [truncate], but reads only the prefix of s that can be visible.
func sanitizeToWidth(s string, width int) string {
	if width > 0 && len(s) > width+1 && isSanitizedASCII(s[:width+1]) {
		return s[:width-1] + "…"
	}
	return truncate(sanitizeLine(s[:min(len(s), 16*max(width, 8))]), width)
}

// isSanitizedASCII reports whether s is ASCII that [sanitizeLine] would not change. s must not be empty.
func isSanitizedASCII(s string) bool {
	if s[0] == ' ' || s[len(s)-1] == ' ' || strings.Contains(s, "  ") {
		return false
	}
	return !strings.ContainsFunc(s, func(r rune) bool { return !isPrintableASCII(r) })
}

// fitWidth truncates or pads styled text to exactly width.
func fitWidth(s string, width int) string {
	actual := stringWidth(s)
	if actual > width {
		s = truncate(s, width)
		actual = stringWidth(s)
	}
	return s + spaces(width-actual)
}

// FitLines truncates or pads each line to exactly width, in place, and returns lines.
func FitLines(lines []string, width int) []string {
	for i := range lines {
		lines[i] = fitWidth(lines[i], width)
	}
	return lines
}

// MaxWidth returns the width of the widest line.
func MaxWidth(lines []string) int {
	width := 0
	for _, line := range lines {
		width = max(width, stringWidth(line))
	}
	return width
}
