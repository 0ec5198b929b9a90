package forms

import (
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// maxUnfoldedBytes is the largest paste that the goal field shows in full. A goal has
// no size limit, and the field wraps all of its text again after each edit.
const maxUnfoldedBytes = 2 << 10

// foldedTexts stores long texts, each of which a field shows as a short label.
type foldedTexts []foldedText

type foldedText struct{ label, content string }

// fold returns content if it is short. Otherwise it stores content and returns a label for it.
func (f *foldedTexts) fold(content string) string {
	if len(content) <= maxUnfoldedBytes {
		return content
	}
	lineCount := strings.Count(strings.TrimSpace(content), "\n") + 1
	label := fmt.Sprintf("[text %d: %s]", len(*f)+1, text.Pluralize(lineCount, "line"))
	*f = append(*f, foldedText{label: label, content: content})
	return label
}

// unfold replaces each label in value with its content.
func (f *foldedTexts) unfold(value string) string {
	var replacements []string
	for _, folded := range *f {
		replacements = append(replacements, folded.label, folded.content)
	}
	return strings.NewReplacer(replacements...).Replace(value)
}

// hasLabel reports whether value contains the label of a stored text.
func (f *foldedTexts) hasLabel(value string) bool {
	for _, folded := range *f {
		if strings.Contains(value, folded.label) {
			return true
		}
	}
	return false
}
