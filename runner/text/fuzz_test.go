package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"plain 文字\n\ttext", "\x1b[31mred\x1b[0m", "\x1b]52;c;AAAA\x07", "\x1b\x1b[m[2J", "\xc2\x1b[m\x9b2J", "a\u202eb\r\x00"} {
		f.Add(seed, uint8(7))
	}
	f.Fuzz(func(t *testing.T, s string, length uint8) {
		isUnsafe := func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || strings.ContainsRune("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", r)
		}
		clean := Clean(s)
		maxBytes := int(length) + len(ellipsis)
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, isUnsafe) || Clean(clean) != clean {
			t.Errorf("%q is not fully cleaned", clean)
		}
		if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnsafe) && clean != s || strings.Count(clean, "\n") != strings.Count(s, "\n") {
			t.Errorf("Clean changed safe text to %q", clean)
		}
		for _, truncated := range []string{SingleLine(s, maxBytes), Head(clean, maxBytes), Tail(clean, maxBytes)} {
			if len(truncated) > maxBytes || Clean(truncated) != truncated {
				t.Errorf("%q is not clean, or is longer than %d bytes", truncated, maxBytes)
			}
		}
		if strings.ContainsAny(SingleLine(s, maxBytes), "\n\t") {
			t.Errorf("%q is not one line", SingleLine(s, maxBytes))
		}
	})
}
