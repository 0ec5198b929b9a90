package secrets

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// RedactLine returns line without secrets. If line is JSON, it redacts the decoded strings, and the result is also JSON.
// It returns line itself, and does not retain it, if line has no secret.
func RedactLine(line []byte) []byte {
	// A copy of each line would double the allocations of a transcript.
	s := unsafe.String(unsafe.SliceData(line), len(line)) //nolint:gosec // s does not outlive the call
	if !mayContainSecret(s) {
		return line
	}
	if redacted := redactJSONOrText(s); redacted != s {
		return []byte(redacted)
	}
	return line
}

// mayContainSecret is a fast test that is true if s, or a JSON string in s, contains a secret.
func mayContainSecret(s string) bool {
	return len(findWindows("", s)) > 0 ||
		strings.Contains(s, "@") && (strings.Contains(s, "://") || strings.Contains(s, `:\/\/`)) ||
		slices.ContainsFunc(loadKnownValues().list(), func(known knownValue) bool { return strings.Contains(s, known.anchor) })
}

func redactJSONOrText(s string) string {
	trimmed := strings.TrimSpace(s)
	if (strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")) && gjson.Valid(s) {
		return redactJSON(s)
	}
	return Redact(s)
}

// redactJSON redacts the string literals in document, which must be valid JSON, and leaves all other bytes unchanged.
func redactJSON(document string) string {
	var redacted strings.Builder
	var previous span
	copiedBytes := 0
	for literal := findStringLiteral(document, 0); literal.end > 0; literal = findStringLiteral(document, literal.end) {
		var key string
		if strings.TrimSpace(document[previous.end:literal.start]) == ":" {
			key = document[previous.start+1 : previous.end-1]
		}
		previous = literal
		if literal.end-literal.start < minKnownValueBytes {
			continue
		}
		value := gjson.Parse(document[literal.start:literal.end]).Str
		if replacement := redactMember(key, value); replacement != value {
			redacted.WriteString(document[copiedBytes:literal.start] + quoteJSON(replacement))
			copiedBytes = literal.end
		}
	}
	if copiedBytes == 0 {
		return document
	}
	return redacted.String() + document[copiedBytes:]
}

// redactMember redacts value, which is assigned to key unless key is empty. value can itself be JSON, like an agent's answer.
func redactMember(key, value string) string {
	value = redactJSONOrText(value)
	if findToken(value, 0).start == len(value) || !isSecretName(key) {
		return value
	}
	prefix := key + `="`
	if redacted, found := strings.CutPrefix(Redact(prefix+value), prefix); found {
		return redacted
	}
	return value
}

// findStringLiteral returns the first string literal, with its quotes, at or after offset, or the zero value if there is none.
func findStringLiteral(document string, offset int) span {
	distance := strings.IndexByte(document[offset:], '"')
	if distance < 0 {
		return span{}
	}
	start := offset + distance
	end := start + 1
	for document[end] != '"' {
		if document[end] == '\\' {
			end++
		}
		end++
	}
	return span{start, end + 1}
}

func quoteJSON(s string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s)
	return strings.TrimSuffix(quoted.String(), "\n")
}
