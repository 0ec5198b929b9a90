package panes

import (
	"strings"

	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// conflictMarker is the kind of a conflict marker line that git writes.
type conflictMarker int

const (
	conflictNone conflictMarker = iota
	conflictOurs
	conflictBase
	conflictTheirs
	conflictEnd
)

func parseConflictMarker(line string) conflictMarker {
	switch {
	case strings.HasPrefix(line, "<<<<<<< "):
		return conflictOurs
	case strings.HasPrefix(line, "||||||| "):
		return conflictBase
	case line == "=======":
		return conflictTheirs
	case strings.HasPrefix(line, ">>>>>>> "):
		return conflictEnd
	}
	return conflictNone
}

// ExtractConflictHunks returns the conflicts in content with their context lines, or every line if there is no conflict.
func ExtractConflictHunks(content string) []string {
	const contextLines = 3
	lines := strings.Split(strings.TrimSuffix(text.Clean(content), "\n"), "\n")
	var hunks []string
	var inConflict bool
	// copiedEnd is the index after the last copied line, and contextEnd the index after the trailing context.
	var copiedEnd, contextEnd int
	for i, line := range lines {
		marker := parseConflictMarker(line)
		if marker == conflictOurs {
			if i-contextLines > copiedEnd {
				hunks = append(hunks, "…")
			}
			hunks = append(hunks, lines[max(i-contextLines, copiedEnd):i]...)
			inConflict = true
		} else if inConflict && marker == conflictEnd {
			inConflict = false
			contextEnd = i + contextLines + 1
		}
		if inConflict || i < contextEnd {
			hunks = append(hunks, line)
			copiedEnd = i + 1
		}
	}
	if hunks == nil {
		return lines
	}
	return hunks
}

// conflictBlocks returns a block for each line. Each side of a conflict has a colour, and headings replace the markers.
func conflictBlocks(t *themes.Theme, lines []string, targetBranch string, width int) Blocks {
	return Blocks{Count: len(lines), Draw: func(i int) []string {
		section := conflictNone
		for j := i; j >= 0 && section == conflictNone; j-- {
			section = parseConflictMarker(lines[j])
		}
		style := t.Text
		var heading string
		switch section {
		case conflictOurs:
			style, heading = t.Info, "ours: "+sanitizeLine(targetBranch)
		case conflictBase:
			style, heading = t.Muted, "common ancestor"
		case conflictTheirs:
			style, heading = t.Success, "theirs: the lane"
		case conflictNone, conflictEnd:
		}
		switch parseConflictMarker(lines[i]) {
		case conflictNone:
			return wrapWithPrefix("  ", text.Head(lines[i], maxLineBytes), style, width)
		case conflictEnd:
			return []string{drawRule(t, width)}
		default:
			return []string{drawTitledRule(t, style.Bold(true).Render(heading), "", width)}
		}
	}}
}
