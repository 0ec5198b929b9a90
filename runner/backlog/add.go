package backlog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// Add appends items to the checklist in the file at path, and creates the file if necessary.
// Each item is a title, optionally followed by more lines. An item whose title is already listed is skipped.
func Add(path string, items ...string) error {
	return editFile(path, func(markdown string) (edit, error) {
		before := Parse(markdown)
		checklist := before.formatNewItems(items)
		if checklist == "" {
			return edit{}, nil
		}
		insertion := before.newInsertion(markdown, checklist)
		after := Parse(markdown[:insertion.start] + insertion.text + markdown[insertion.end:])
		if len(after.Items) <= len(before.Items) {
			return edit{}, fmt.Errorf("add items to %s: the end of the checklist is inside an open code block or comment; close it", path)
		}
		return insertion, nil
	})
}

// formatNewItems returns the Markdown of the items whose titles are not in b.
func (b Backlog) formatNewItems(items []string) string {
	var checklist strings.Builder
	for _, item := range items {
		firstLine, body, _ := strings.Cut(strings.TrimSpace(text.Clean(item)), "\n")
		title := parseItem(firstLine, nil).Title
		if slices.ContainsFunc(b.Items, func(existing Item) bool { return strings.EqualFold(existing.Title, title) }) {
			continue
		}
		checklist.WriteString("- [ ] " + firstLine + "\n")
		for line := range strings.Lines(body) {
			checklist.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
		}
	}
	return checklist.String()
}

// newInsertion returns the edit that inserts checklist after the last item of markdown, from which b was parsed.
func (b Backlog) newInsertion(markdown, checklist string) edit {
	switch {
	case len(b.Items) > 0:
	case b.hasHeading:
		checklist = "\n" + checklist
	default:
		checklist = "\n## Backlog\n\n" + checklist
	}
	lines := strings.SplitAfter(markdown, "\n")
	offset := len(strings.TrimRight(markdown[:sumLengths(lines[:b.listEnd])], " \t\n"))
	if offset == 0 {
		return edit{text: strings.TrimLeft(checklist, "\n")}
	}
	// The insertion precedes the newline that ends the last item, if there is one.
	if strings.Contains(markdown[offset:], "\n") {
		checklist = strings.TrimSuffix(checklist, "\n")
	}
	return edit{start: offset, end: offset, text: "\n" + checklist}
}
