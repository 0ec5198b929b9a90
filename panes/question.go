package panes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// DrawQuestion draws the text of item at the top of the answer form.
func DrawQuestion(t *themes.Theme, item status.Item, width int) []string {
	return append(wrapWithPrefix("  ", text.Head(item.Text, maxLineBytes), t.Strong, width), "")
}

// DrawOption draws the option of item with index option.
func DrawOption(t *themes.Theme, item status.Item, option, width int) []string {
	lines := wrapText(sanitizeLine(item.Options[option]), width)
	if item.Recommended != ledger.OptionLetter(option) {
		return lines
	}
	note := "recommended"
	if !item.Blocking {
		note += " and assumed"
	}
	if last := &lines[len(lines)-1]; stringWidth(*last)+2+len(note) <= width {
		*last += "  " + t.Success.Render(note)
		return lines
	}
	return append(lines, t.Success.Render(note))
}

// DrawAnswerEffect draws the end of the answer form: the commits that depend on the assumed option, and the effect
// of answering. If overridesAssumption is set, it offers to keep those commits or to rewind them; redo selects rewinding.
func DrawAnswerEffect(t *themes.Theme, item status.Item, width int, overridesAssumption, redo bool) []string {
	lines := []string{""}
	if count := len(item.DependentCommits); count > 0 {
		const maxCommits = 6
		var commits []string
		for _, commit := range item.DependentCommits[:min(count, maxCommits)] {
			commits = append(commits, git.ShortID(commit))
		}
		if count > maxCommits {
			commits = append(commits, "…")
		}
		summary := fmt.Sprintf("%s built on %s: %s", text.Pluralize(count, "commit"), item.Recommended, strings.Join(commits, " "))
		lines = append(lines, wrapWithPrefix("  ", summary, t.Warning, width)...)
	}
	if overridesAssumption {
		keep, rewind := "  "+RadioMarker(t, !redo), "  "+RadioMarker(t, redo)
		lines = slices.Concat(lines, wrapWithPrefix(keep, "Keep these commits and continue", t.Text, width),
			wrapWithPrefix(rewind, fmt.Sprintf("Rewind to before iteration %d and redo; the old work is archived", item.N), t.Text, width))
	}
	effect := "The lane reads your answer at the start of its next iteration."
	if overridesAssumption && redo {
		effect = "The lane is killed if it is running, and restarts with your answer."
	} else if item.Blocking {
		effect = "The lane is blocked on this question. Your answer resumes it."
	}
	return append(lines, wrapWithPrefix("  ", effect, t.Muted, width)...)
}
