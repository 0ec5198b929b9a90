package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestClean_RemovesControlSequences(t *testing.T) {
	for input, expected := range map[string]string{
		"中文 👩\u200d💻\tx\n":                    "中文 👩\u200d💻\tx\n",
		"\x1b[1;31mred\x1b[0m\u009b2J":        "red",
		"a\x1b]52;c;eA==\x07b":                "ab",
		"\x1b]8;;url\x1b\\link\x1b]8;;\x1b\\": "link",
		"\x1b]0;never ends\nnext":             "0;never ends\nnext",
		"\x1b\x1b[0m[31m":                     "[31m",
		"a\r\n\x00\x08\x7fb\x1b":              "a\nb",
		"a\u202eb\u2066c":                     "abc",
		"a\xff\x9bb":                          "a\uFFFDb",
	} {
		if actual := Clean(input); actual != expected {
			t.Errorf("Clean(%q) = %q, expected %q", input, actual, expected)
		}
	}
}

func TestTruncation_PreservesValidUTF8(t *testing.T) {
	const s = "a中é文👩b"
	for maxBytes := len(ellipsis); maxBytes <= len(s); maxBytes++ {
		for _, actual := range []string{Head(s, maxBytes), Tail(s, maxBytes), SingleLine(" "+s+"\n", maxBytes)} {
			if len(actual) > maxBytes || !utf8.ValidString(actual) || (actual == s) == strings.Contains(actual, ellipsis) {
				t.Errorf("maxBytes %d: %q", maxBytes, actual)
			}
		}
	}
}

func TestRead_DecodesTextAndRejectsInvalidInput(t *testing.T) {
	for input, expected := range map[string]string{"": "", "a": "a", "\uFEFF中\r\nb\rc": "中\nb\nc", "\xff\xfe\x2d\x4e\r\x00\n\x00": "中\n"} {
		if actual, err := Read(strings.NewReader(input)); actual != expected || err != nil {
			t.Errorf("Read(%q) = %q, %v; expected %q", input, actual, err, expected)
		}
	}
	for input, expected := range map[string]string{"\xd6\xd0": "UTF-8", "a\x00": "UTF-8", strings.Repeat("x", MaxFileBytes+1): "1 MB"} {
		if _, err := Read(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Read(%.9q): %v; expected an error with %q", input, err, expected)
		}
	}
}
