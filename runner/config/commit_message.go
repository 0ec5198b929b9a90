package config

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

const (
	// conventionalCommits is the value of commit_message that selects Conventional Commits.
	conventionalCommits   = "conventional"
	defaultCommitTemplate = "nightlane #{n}: {summary}"
)

var (
	placeholderPattern = text.LazyRegexp(`\{+[^{}]*\}+`)
	typePrefixPattern  = text.LazyRegexp(`^(\w+)(\([^()]*\))?!?: `)
)

// CommitTypes lists the Conventional Commits types.
func CommitTypes() []string {
	return []string{"feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert"}
}

// UsesConventionalCommits reports whether commit subjects follow Conventional Commits.
func (s Settings) UsesConventionalCommits() bool { return s.CommitMessage == conventionalCommits }

// FormatSubject returns the subject of an iteration's commit. commitType and summary
// come from the agent's result. A commitType that is not in [CommitTypes] becomes "chore".
func (s Settings) FormatSubject(laneID string, iteration int, commitType, summary string) string {
	commitType = strings.ToLower(commitType)
	if !slices.Contains(CommitTypes(), commitType) {
		commitType = "chore"
	}
	template := cmp.Or(s.CommitMessage, defaultCommitTemplate)
	if s.UsesConventionalCommits() {
		if match := typePrefixPattern().FindStringSubmatch(summary); match != nil && slices.Contains(CommitTypes(), match[1]) {
			return summary
		}
		template = "{type}: {summary}"
	}
	replacer := strings.NewReplacer("{n}", strconv.Itoa(iteration), "{lane}", laneID, "{type}", commitType, "{summary}", summary)
	return replacer.Replace(template)
}

func parseCommitTemplate(s string) (string, error) {
	if strings.EqualFold(s, conventionalCommits) {
		return conventionalCommits, nil
	}
	placeholders := placeholderPattern().FindAllString(s, -1)
	isUnknown := func(placeholder string) bool {
		return !slices.Contains([]string{"{n}", "{lane}", "{type}", "{summary}"}, placeholder)
	}
	if len(placeholders) == 0 || slices.ContainsFunc(placeholders, isUnknown) {
		return "", errors.New("expected conventional, or a template that uses {summary}, {n}, {lane} or {type}")
	}
	return s, nil
}
