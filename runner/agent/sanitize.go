package agent

import (
	"strings"

	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

// Size limits of the strings in an [Event].
const (
	maxNameBytes   = 100
	maxLineBytes   = 500
	maxDetailBytes = 16 << 10
)

// sanitizeLine returns s as one line of at most maxBytes, without control sequences or secrets.
// It truncates s first, so that its cost does not depend on len(s).
func sanitizeLine(s string, maxBytes int) string {
	head := text.Head(strings.TrimSpace(s), 4*maxBytes)
	return strings.Clone(text.SingleLine(secrets.Redact(head), maxBytes))
}

// sanitizeText returns at most maxBytes of s, without control sequences or secrets. It keeps line breaks.
func sanitizeText(s string, maxBytes int) string {
	return text.Head(secrets.Redact(text.Clean(s)), maxBytes)
}

// sanitizeDetail returns s as an [Event.Detail]. It keeps both ends of a long string,
// because a command prints its result last.
func sanitizeDetail(s string) string {
	if len(s) > maxDetailBytes {
		s = text.Head(s, maxDetailBytes/2) + "\n" + text.Tail(s, maxDetailBytes/2-1)
	}
	s = strings.TrimRight(secrets.Redact(text.Clean(s)), " \t\n")
	return strings.Clone(text.Head(s, maxDetailBytes))
}

var sessionIDPattern = text.LazyRegexp(`^\w[\w.-]{0,127}$`)

// sanitizeSessionID returns id if it is safe to pass as a command-line argument, and "" otherwise.
func sanitizeSessionID(id string) string {
	if !sessionIDPattern().MatchString(id) {
		return ""
	}
	return strings.Clone(id)
}
