package status

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/nightlane/nightlane/runner/text"
)

// maxSlugBytes is the maximum length of the slug in a lane's id.
const maxSlugBytes = 32

// ExtractTitle returns the first line of goal that contains a word, or else its first non-blank line.
func ExtractTitle(goal string) (title string) {
	for line := range strings.Lines(goal) {
		line = text.SingleLine(text.Head(line, 1000), 160)
		if strings.ContainsFunc(line, isWordRune) {
			return strings.TrimLeft(line, "# ")
		}
		title = cmp.Or(title, line)
	}
	return title
}

// Slugify joins the first words of title, in any script, into a valid branch and directory name.
func Slugify(title string) (slug string) {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(title)), func(r rune) bool { return !isWordRune(r) })
	for _, word := range words {
		extended := strings.TrimPrefix(slug+"-"+word, "-")
		if len(extended) > maxSlugBytes {
			// A script without spaces has one long word, which must be truncated instead of omitted.
			if len(slug) < maxSlugBytes/4 {
				slug = strings.ToValidUTF8(extended[:maxSlugBytes], "")
			}
			break
		}
		slug = extended
	}
	return cmp.Or(slug, "lane")
}

func isWordRune(r rune) bool {
	isCombiningMark := unicode.Is(unicode.Mc, r) || unicode.Is(unicode.Mn, r) && !unicode.Is(unicode.Variation_Selector, r)
	return unicode.IsLetter(r) || unicode.IsDigit(r) || isCombiningMark
}
