package config

import (
	"strings"
	"testing"
)

func TestParseHostPattern_NormalizesValidInput(t *testing.T) {
	for input, expected := range map[string]string{
		"docs.rs":                          "docs.rs",
		"Docs.RS.":                         "docs.rs",
		"docs.rs/":                         "docs.rs",
		"*.Example.invalid":                "*.example.invalid",
		"*.example.invalid:8443":           "*.example.invalid:8443",
		"localhost:5432":                   "localhost:5432",
		"HTTPS://Docs.rs/serde?search=a#b": "docs.rs",
		"https://*.example.invalid/":       "*.example.invalid",
		"http://mirror.invalid:8081/npm/":  "mirror.invalid:8081",
		"postgres://a:b@localhost:5432/db": "localhost:5432",
		"192.0.2.1:22":                     "192.0.2.1:22",
		"[::1]:6379":                       "[::1]:6379",
		"[2001:DB8:0::1]":                  "2001:db8::1",
		"2001:db8::1":                      "2001:db8::1",
		"[::ffff:127.0.0.1]:80":            "127.0.0.1:80",
	} {
		actual, err := normalizeHostPattern(input)
		if err != nil || actual != expected {
			t.Errorf("normalizeHostPattern(%q) = %q, %v; expected %q", input, actual, err, expected)
		}
		if again, _ := normalizeHostPattern(actual); again != actual {
			t.Errorf("normalizeHostPattern(%q) = %q, expected no change", actual, again)
		}
	}
}

func TestParseHostPattern_ExplainsInvalidInput(t *testing.T) {
	for input, expected := range map[string]string{
		"":                         "expected HOST",
		"*":                        "sandbox.network",
		"*:443":                    "sandbox.network",
		"a.*.invalid":              "expected HOST",
		"*example.invalid":         "expected HOST",
		".example.invalid":         "expected HOST",
		"a.invalid b.invalid":      "expected HOST",
		"a.invalid/path":           "expected HOST",
		"10.0.0.0/8":               "expected HOST",
		"bücher.invalid":           "in ASCII",
		"a.invalid\n\x1b[31m":      "expected HOST",
		"--help":                   "expected HOST",
		"[fe80::1%eth0]:80":        "expected HOST",
		strings.Repeat("a", 254):   "expected HOST",
		":5432":                    "expected HOST",
		"localhost:":               "expected HOST",
		"localhost:0":              "1 to 65535",
		"localhost:65536":          "1 to 65535",
		"localhost:postgres":       "1 to 65535",
		"postgres://db.invalid/db": "give HOST:PORT",
		"http://a b/":              "malformed",
	} {
		if _, err := ParseHostPattern(input); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("ParseHostPattern(%q) error = %v, expected %q", input, err, expected)
		}
	}
}

func TestHostPattern_MatchesHostAndPort(t *testing.T) {
	for _, test := range []struct {
		pattern, target string
		expected        bool
	}{
		{"a.invalid", "a.invalid:80", true},
		{"a.invalid", "a.invalid:443", true},
		{"a.invalid", "a.invalid:22", false},
		{"a.invalid", "b.a.invalid:443", false},
		{"a.invalid:22", "a.invalid:22", true},
		{"a.invalid:22", "a.invalid:443", false},
		{"*.a.invalid", "c.b.a.invalid:443", true},
		{"*.a.invalid", "a.invalid:443", false},
		{"*.a.invalid", "ba.invalid:443", false},
	} {
		pattern, _ := ParseHostPattern(test.pattern)
		target, _ := ParseHostPattern(test.target)
		if actual := pattern.Matches(target); actual != test.expected {
			t.Errorf("%s matches %s = %v, expected %v", test.pattern, test.target, actual, test.expected)
		}
	}
}
