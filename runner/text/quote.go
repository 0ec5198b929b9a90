package text

import (
	"encoding/json"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ShellQuote cleans s and quotes it as one shell word.
func ShellQuote(s string) string {
	// Only a NUL cannot be quoted, and Clean removes it.
	quoted, _ := syntax.Quote(Clean(s), syntax.LangBash)
	return quoted
}

// QuoteJSON quotes s as a JSON string, which is also valid in YAML and TOML. It does not escape HTML characters.
func QuoteJSON(s string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s)
	return strings.TrimSpace(b.String())
}
