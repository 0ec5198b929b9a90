// Package text decodes, sanitizes, truncates and formats the text that users and agents write.
package text

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapeSequencePattern matches a complete terminal escape sequence, so that its parameters are removed too.
var escapeSequencePattern = LazyRegexp(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|[\x{90}\x{9d}])[^\x07\x1b\x{9c}\n]*(?:\x07|\x1b\\|\x{9c})|\x1b[ -/]*[0-~]`)

// Clean returns s as valid UTF-8 without escape sequences, bidirectional
// overrides, or control characters other than newline and tab.
func Clean(s string) string {
	if isPlainASCII(s) {
		return s
	}
	s = strings.ToValidUTF8(s, "\uFFFD")
	if !strings.ContainsFunc(s, isControl) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return -1
		}
		return r
	}, escapeSequencePattern().ReplaceAllString(s, ""))
}

// isPlainASCII reports whether s has only printable ASCII, newlines and tabs. It lets [Clean] skip rune decoding for most text.
func isPlainASCII(s string) bool {
	for i := range len(s) {
		if b := s[i]; (b < ' ' || b > '~') && b != '\n' && b != '\t' {
			return false
		}
	}
	return true
}

func isControl(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// SingleLine cleans s, collapses its white space to single spaces, and truncates it to maxBytes.
func SingleLine(s string, maxBytes int) string {
	return Head(strings.Join(strings.Fields(Clean(s)), " "), maxBytes)
}

const ellipsis = "…"

// Head returns s, or its start followed by an ellipsis if s is longer than maxBytes.
func Head(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	end := max(maxBytes-len(ellipsis), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// Tail returns s, or an ellipsis followed by its end if s is longer than maxBytes.
func Tail(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	start := len(s) - max(maxBytes-len(ellipsis), 0)
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return ellipsis + s[start:]
}

// JoinTruncated joins the first eight items with separator, and appends the number of remaining items.
func JoinTruncated(items []string, separator string) string {
	const maxItems = 8
	if len(items) <= maxItems {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxItems], separator), len(items)-maxItems)
}

// Pluralize formats n and noun: "1 commit", "2 commits".
func Pluralize(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Fingerprint returns a hash of s in 16 hex digits. Fingerprints are stored, so the computation must not change.
func Fingerprint(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s)))[:16] }
