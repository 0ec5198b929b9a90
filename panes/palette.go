package panes

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"github.com/nightlane/nightlane/themes"
)

// Command is a row of the palette. The label of its hint is its description.
type Command struct {
	Name string
	Hint
}

// Palette is a list of commands that is filtered by a query.
type Palette struct {
	Commands []Command
	Query    string
	// Selected is an index into the result of Matches.
	Selected int
}

// Matches returns the commands whose name fuzzy-matches Query, best first,
// then the other commands whose name or label contains every word of Query.
func (p Palette) Matches() fuzzy.Matches {
	names := make([]string, len(p.Commands))
	for i, command := range p.Commands {
		names[i] = sanitizeLine(command.Name)
	}
	query := strings.ToLower(humanize(p.Query))
	matches := fuzzy.Find(query, names)
	matchedByName := make([]bool, len(names))
	for _, match := range matches {
		matchedByName[match.Index] = true
	}
	for i, command := range p.Commands {
		searchText := strings.ToLower(command.Name + " " + sanitizeLine(command.Label))
		isMissing := func(word string) bool { return !strings.Contains(searchText, word) }
		if !matchedByName[i] && !slices.ContainsFunc(strings.Fields(query), isMissing) {
			matches = append(matches, fuzzy.Match{Str: names[i], Index: i})
		}
	}
	return matches
}

// Draw returns the page of matches that contains the selection.
// It always returns size.Height lines, so that the modal does not resize while the user types.
func (p Palette) Draw(t *themes.Theme, size Size) []string {
	lines := make([]string, size.Height)
	matches := p.Matches()
	if len(matches) == 0 {
		copy(lines, Placeholder(t, "Nothing matches", size))
	}
	first := PageStart(p.Selected, len(matches), size.Height)
	for y, match := range matches[first:min(first+size.Height, len(matches))] {
		lines[y] = p.drawMatch(t, match, first+y == p.Selected, size.Width)
	}
	return lines
}

func (p Palette) drawMatch(t *themes.Theme, match fuzzy.Match, selected bool, width int) string {
	command := p.Commands[match.Index]
	nameStyle, labelStyle, keyStyle := t.Text, t.Muted, t.Key
	if command.Disabled {
		nameStyle, labelStyle, keyStyle = t.Faint, t.Faint, t.Faint
	}
	var name cell
	for i, r := range match.Str {
		style := nameStyle
		if slices.Contains(match.MatchedIndexes, i) {
			style = t.Title
		}
		name = append(name, newSpan(string(r), style))
	}
	label := newCell(" "+sanitizeLine(command.Label), labelStyle)
	key := newCell(" "+command.Key+" ", keyStyle)
	nameWidth := min(width/2, 22)
	gutter, rowStyle := styleSelection(t, selected)
	return cell{gutter}.draw(gutterWidth, rowStyle) +
		name.draw(nameWidth, rowStyle) +
		label.draw(width-gutterWidth-nameWidth-key.width(), rowStyle) +
		key.draw(key.width(), rowStyle)
}
