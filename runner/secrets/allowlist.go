package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

const (
	// maxNameBytes limits the part of a variable's name that precedes a keyword.
	maxNameBytes = 50
	// maxLineContextBytes limits the text on each side of a match that counts as its line.
	maxLineContextBytes = 200
	// minReliableStopWordBytes is the length from which a stop word is unlikely to occur in a random token.
	minReliableStopWordBytes = 6
)

// candidate is a match of a rule's pattern that may be a false match.
type candidate struct {
	// path is the file that contains text, or empty.
	path, text    string
	whole, secret span
}

func (c candidate) getSecret() string { return c.text[c.secret.start:c.secret.end] }

// getMatch returns the whole match, including the part of the name that [optionalNamePrefix] would match.
func (c candidate) getMatch() string {
	start := c.whole.start
	for start > max(c.whole.start-maxNameBytes, 0) && (isAlphanumeric(c.text[start-1]) || strings.IndexByte("_.-", c.text[start-1]) >= 0) {
		start--
	}
	return c.text[start:c.whole.end]
}

func (c candidate) getLine() string {
	before := c.text[max(c.whole.start-maxLineContextBytes, 0):c.whole.start]
	after, _, _ := strings.Cut(c.text[c.secret.end:min(c.secret.end+maxLineContextBytes, len(c.text))], "\n")
	return before[strings.LastIndexByte(before, '\n')+1:] + c.text[c.whole.start:c.secret.end] + after
}

// allowlistDefinition is an allowlist in the TOML format of gitleaks.
type allowlistDefinition struct {
	// Condition is "AND" if all of the lists below must match. Otherwise one is sufficient.
	Condition string
	// RegexTarget is the text that Regexes apply to: "match", "line", or empty for the secret.
	RegexTarget string
	Regexes     []string
	Paths       []string
	StopWords   []string
}

// allowlist describes false matches.
type allowlist struct {
	allowlistDefinition
	textPattern, pathPattern func() *regexp.Regexp
}

func newAllowlist(definition allowlistDefinition) *allowlist {
	compileAlternatives := func(patterns []string) func() *regexp.Regexp {
		return text.LazyRegexp("(?:" + strings.Join(patterns, ")|(?:") + ")")
	}
	return &allowlist{
		allowlistDefinition: definition,
		textPattern:         compileAlternatives(definition.Regexes),
		pathPattern:         compileAlternatives(definition.Paths),
	}
}

func (a *allowlist) allows(c candidate) bool {
	var results []bool
	if len(a.StopWords) > 0 {
		results = append(results, a.hasStopWord(c.getSecret()))
	}
	if len(a.Paths) > 0 {
		results = append(results, c.path != "" && a.pathPattern().MatchString(c.path))
	}
	if len(a.Regexes) > 0 {
		results = append(results, a.textPattern().MatchString(a.selectTarget(c)))
	}
	if a.Condition == "AND" {
		return !slices.Contains(results, false)
	}
	return slices.Contains(results, true)
}

func (a *allowlist) selectTarget(c candidate) string {
	switch a.RegexTarget {
	case "match":
		return c.getMatch()
	case "line":
		return c.getLine()
	}
	return c.getSecret()
}

// hasStopWord ignores short stop words in a long random token, which often contains one by chance.
func (a *allowlist) hasStopWord(secret string) bool {
	ignoresShortWords := len(secret) >= 24 && isRandom(secret)
	secret = strings.ToLower(secret)
	return slices.ContainsFunc(a.StopWords, func(word string) bool {
		return (!ignoresShortWords || len(word) >= minReliableStopWordBytes) && strings.Contains(secret, word)
	})
}
