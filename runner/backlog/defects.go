package backlog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

// DefectsPath returns the path of the defects file in the checkout at root.
func DefectsPath(root string) string { return filepath.Join(root, config.ProjectDirName, "qa.md") }

// Defect is a top-level list item of the defects file that is not checked off.
type Defect struct {
	// Title is the first line of Text, and identifies the defect.
	Title, Text string
	// start and end are the offsets of the list item in the file's text.
	start, end int
}

// DefectTitle returns the [Defect.Title] of a defect that starts with firstLine.
func DefectTitle(firstLine string) string { return text.SingleLine(firstLine, maxTitleBytes) }

var bulletPattern = text.LazyRegexp(`^\s*(?:[-*+]|\d+[.)])\s*(?:\[([ xX])\]\s)?`)

func parseDefects(markdown string) []Defect {
	lines, blocks := splitBlocks(markdown)
	var defects []Defect
	offset, lineIndex := 0, 0
	for _, b := range blocks {
		offset += sumLengths(lines[lineIndex:b.start])
		lineIndex = b.start
		blockText := strings.Join(lines[b.start:b.end], "")
		match := bulletPattern().FindStringSubmatch(blockText)
		if !b.isListItem || match == nil || strings.EqualFold(match[1], "x") {
			continue
		}
		body := strings.TrimSpace(text.Clean(blockText[len(match[0]):]))
		firstLine, _, _ := strings.Cut(body, "\n")
		if firstLine == "" {
			continue
		}
		// The range includes the item's last newline, but not the blank lines after the item.
		end := min(offset+len(strings.TrimRight(blockText, "\n"))+1, len(markdown))
		defects = append(defects, Defect{Title: DefectTitle(firstLine), Text: body, start: offset, end: end})
	}
	return defects
}

// ReadDefects returns the defects in the file at path. A file that does not exist has none.
func ReadDefects(path string) ([]Defect, error) {
	markdown, err := readOptionalFile(path)
	return parseDefects(markdown), err
}

// AddDefect appends a defect to the file at path. added is false if the file already has a defect with that title.
func AddDefect(path, title, detail string) (added bool, err error) {
	title = DefectTitle(title)
	err = editFile(path, func(markdown string) (edit, error) {
		if slices.ContainsFunc(parseDefects(markdown), func(defect Defect) bool { return defect.Title == title }) {
			return edit{}, nil
		}
		added = true
		listItem := strings.TrimSpace("- "+title+"\n  "+strings.ReplaceAll(text.Clean(detail), "\n", "\n  ")) + "\n"
		if markdown != "" && !strings.HasSuffix(markdown, "\n") {
			listItem = "\n" + listItem
		}
		return edit{start: len(markdown), end: len(markdown), text: listItem}, nil
	})
	return added, err
}

// RemoveDefect removes the first defect with title from the file at path.
func RemoveDefect(path, title string) error {
	return editFile(path, func(markdown string) (edit, error) {
		for _, defect := range parseDefects(markdown) {
			if defect.Title == title {
				return edit{start: defect.start, end: defect.end}, nil
			}
		}
		return edit{}, nil
	})
}
