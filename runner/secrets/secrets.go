// Package secrets finds and redacts credentials in text: the formats in the rule set of gitleaks, passwords in URLs,
// and the exact values of this process's secret environment variables.
package secrets

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// maxSecretBytes limits the length of a match.
const maxSecretBytes = 16 << 10

// priority selects the Kind of overlapping matches. The highest wins.
type priority int

const (
	priorityHeuristic priority = iota
	priorityFormat
	priorityKnownValue
	priorityNamedFormat
)

// Match is a secret in a text.
type Match struct {
	// Kind describes the secret, as in "a GitHub token".
	Kind       string
	Start, End int
	priority   priority
}

// FindAll returns the secrets in s, ordered by Start. They do not overlap.
func FindAll(s string) []Match { return mergeOverlapping(findMatches("", s)) }

// findMatches returns the matches in s in any order. path is the file that contains s, or empty.
func findMatches(path, s string) []Match {
	matches := append(findURLPasswords(s), findKnownValues(s)...)
	for _, window := range findWindows(path, s) {
		matches = append(matches, window.rule.findMatches(path, s, window.span)...)
	}
	return matches
}

func mergeOverlapping(matches []Match) (merged []Match) {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	for _, match := range matches {
		if len(merged) == 0 || match.Start >= merged[len(merged)-1].End {
			merged = append(merged, match)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, match.End)
		if match.priority > last.priority {
			last.Kind = match.Kind
			last.priority = match.priority
		}
	}
	return merged
}

// Redact replaces each secret in s with its [Match.Kind] in brackets.
func Redact(s string) string { return replaceMatches(s, FindAll(s)) }

func replaceMatches(s string, matches []Match) string {
	if len(matches) == 0 {
		return s
	}
	var redacted strings.Builder
	offset := 0
	for _, match := range matches {
		redacted.WriteString(s[offset:match.Start] + "[" + match.Kind + "]")
		offset = match.End
	}
	return redacted.String() + s[offset:]
}

// Fingerprint identifies secret without revealing it. It ignores white space, so that a reindented key has the same fingerprint.
func Fingerprint(secret string) string {
	digest := sha256.Sum256([]byte(RemoveWhitespace(secret)))
	return hex.EncodeToString(digest[:12])
}

// RemoveWhitespace returns the form of s in which secrets are compared.
func RemoveWhitespace(s string) string { return strings.Join(strings.Fields(s), "") }
