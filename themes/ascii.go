package themes

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// UseASCII reports whether the glyphs setting selects ASCII. For auto, that is the case unless the locale is UTF-8.
func UseASCII(setting string, getenv func(string) string) bool {
	if setting != "auto" {
		return setting == "ascii"
	}
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	return !strings.Contains(locale, "utf-8") && !strings.Contains(locale, "utf8")
}

// ToASCII replaces the borders and symbols in a rendered screen with ASCII of the same width,
// so that panes and libraries need no ASCII mode. Letters of every script are unchanged.
func ToASCII(screen string) string { return strings.Map(toASCIIRune, screen) }

// asciiReplacements lists the symbols that each ASCII character replaces.
var asciiReplacements = [...]struct {
	ascii   rune
	symbols string
}{
	{ascii: '-', symbols: "─╌┄┈–—−·▃▄"},
	{ascii: '=', symbols: "━═▅▆"},
	{ascii: '|', symbols: "│┃║╎┆┊▏▕"},
	{ascii: '.', symbols: "…░"},
	{ascii: '_', symbols: "▁▂"},
	{ascii: ':', symbols: "▒"},
	{ascii: '>', symbols: "▌→▶▸►›❯»↳⏎↵"},
	{ascii: '<', symbols: "←◀◂‹«"},
	{ascii: '^', symbols: "↑▲▴"},
	{ascii: 'v', symbols: "↓▼▾"},
	{ascii: '+', symbols: "✓✔"},
	{ascii: 'x', symbols: "✗✘×"},
	{ascii: 'o', symbols: "○◦◯"},
	{ascii: '\'', symbols: "‘’"},
	{ascii: '"', symbols: "“”"},
	{ascii: '?', symbols: "\uFFFD"},
}

func toASCIIRune(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.In(r, unicode.S, unicode.P) {
		return r
	}
	for _, replacement := range asciiReplacements {
		if strings.ContainsRune(replacement.symbols, r) {
			return replacement.ascii
		}
	}
	switch {
	case r >= '─' && r <= '╿':
		return '+'
	case r >= '▀' && r <= '▟':
		return '#'
	case (r == '•' || r >= '←' && r <= '⯿') && ansi.StringWidth(string(r)) == 1:
		return '*'
	}
	return r
}
