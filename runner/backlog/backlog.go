// Package backlog reads and edits the files that the user writes for the crew:
// a Markdown file with rules and a checklist, and a Markdown file with defects.
package backlog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// Backlog is a parsed backlog file.
type Backlog struct {
	// Rules is the text outside the items, without HTML comments.
	Rules string
	Items []Item
	// listEnd is the index of the line after the checklist, where new items are inserted.
	listEnd int
	// hasHeading is set if the file has a Backlog heading.
	hasHeading bool
	names      nameIndex
}

var (
	checkboxPattern    = text.LazyRegexp(`^[\s\x{a0}]*(?:[-*+]|\d+[.)])[\s\x{a0}]+\[([ xX])\][\s\x{a0}]*(?:[^(\[\s]|\s|$)`)
	headingPattern     = text.LazyRegexp(`(?i)^\PL*backlog\b`)
	htmlCommentPattern = text.LazyRegexp(`(?s)<!--.*?-->`)
)

// Parse splits markdown into items and rules. The items are the top-level checkboxes
// under a Backlog heading, or all top-level checkboxes if there is no such heading.
func Parse(markdown string) Backlog {
	lines, blocks := splitBlocks(markdown)
	isBacklogHeading := func(b block) bool { return b.headingLevel > 0 && headingPattern().MatchString(lines[b.start]) }
	result := Backlog{hasHeading: slices.ContainsFunc(blocks, isBacklogHeading), listEnd: len(lines)}

	var rules strings.Builder
	sectionLevel := 0 // the level of the enclosing Backlog heading, or 0 outside one
	for _, b := range blocks {
		if b.headingLevel > 0 && b.headingLevel <= sectionLevel {
			sectionLevel = 0
		}
		inChecklist := sectionLevel > 0 || !result.hasHeading
		switch {
		case sectionLevel == 0 && isBacklogHeading(b):
			sectionLevel = b.headingLevel
			result.listEnd = b.end
		case inChecklist && b.isListItem && findCheckboxMark(lines[b.start]) >= 0:
			result.listEnd = b.end
			if item := parseChecklistItem(lines, b); item.Title != "" {
				result.Items = append(result.Items, item)
			}
		default:
			rules.WriteString(strings.Join(lines[b.start:b.end], ""))
		}
	}
	assignKeys(result.Items)
	result.names = newNameIndex(result.Items)
	result.Rules = normalizeRules(rules.String())
	return result
}

// findCheckboxMark returns the offset in line of the character between the brackets of its checkbox, or -1.
func findCheckboxMark(line string) int {
	match := checkboxPattern().FindStringSubmatchIndex(line)
	if match == nil {
		return -1
	}
	return match[2]
}

// parseChecklistItem parses the block b of lines, which must start with a checkbox.
func parseChecklistItem(lines []string, b block) Item {
	firstLine := lines[b.start]
	markOffset := findCheckboxMark(firstLine)
	item := parseItem(firstLine[markOffset+len("x]"):], lines[b.start+1:b.end])
	item.Checked = firstLine[markOffset] != ' '
	item.Line = b.start + 1
	return item
}

// assignKeys sets Key and DuplicateLine in items. Keys are stored in ledgers, so their computation must not change.
func assignKeys(items []Item) {
	occurrenceCounts := map[string]int{}
	firstUncheckedLines := map[string]int{}
	for i := range items {
		item := &items[i]
		title := strings.ToLower(item.Title)
		item.Key = text.Fingerprint(fmt.Sprint(title, "\x00", occurrenceCounts[title]))[:12]
		occurrenceCounts[title]++
		item.DuplicateLine = firstUncheckedLines[title]
		if item.DuplicateLine == 0 && !item.Checked {
			firstUncheckedLines[title] = item.Line
		}
	}
}

// normalizeRules removes HTML comments and control characters from markdown. It returns "" if only headings remain.
func normalizeRules(markdown string) string {
	rules := strings.TrimSpace(text.Clean(htmlCommentPattern().ReplaceAllString(markdown, "")))
	for line := range strings.Lines(rules) {
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			return rules
		}
	}
	return ""
}
