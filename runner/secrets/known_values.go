package secrets

import (
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
)

// minKnownValueBytes is the length below which a value would also match ordinary text.
const minKnownValueBytes = 8

// knownValue is one spelling of the value of a secret variable. It exists only in memory.
type knownValue struct {
	name, text string
	// anchor is the longest part of text that no JSON encoder escapes.
	anchor string
}

// valueSet is a set of known values that only grows.
type valueSet struct {
	mu     sync.RWMutex
	values []knownValue
}

// loadKnownValues returns the values that this process redacts. Like the environment, they belong to the whole process.
var loadKnownValues = sync.OnceValue(func() *valueSet {
	set := &valueSet{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		set.addVariable(name, value)
	}
	return set
})

func (set *valueSet) list() []knownValue {
	set.mu.RLock()
	defer set.mu.RUnlock()
	return set.values
}

// addVariable adds the secret in name=value, if there is one, with its JSON and URL encodings.
func (set *valueSet) addVariable(name, value string) {
	secret := extractSecret(name, value)
	if secret == "" {
		return
	}
	quoted, _ := json.Marshal(secret)
	spellings := []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret)}
	if decoded, err := url.PathUnescape(secret); err == nil {
		spellings = append(spellings, decoded)
	}
	// Logs are redacted line by line.
	if strings.Contains(secret, "\n") {
		for _, field := range strings.Fields(secret) {
			if len(field) >= 16 && isRandom(field) {
				spellings = append(spellings, strings.Trim(field, `",`))
			}
		}
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, spelling := range spellings {
		if len(spelling) >= minKnownValueBytes && !slices.ContainsFunc(set.values, func(known knownValue) bool { return known.text == spelling }) {
			set.values = append(set.values, knownValue{name: name, text: spelling, anchor: FindLongestWord(spelling)})
		}
	}
}

// extractSecret returns the part of value that must not be published, or "" if name=value is not secret or is trivial.
func extractSecret(name, value string) string {
	value = strings.TrimSpace(value)
	if len(value) < minKnownValueBytes || !IsSecretVariable(name, value) {
		return ""
	}
	if credentials, found := findURLPassword(value); found {
		if credentials.isHarmless() {
			return ""
		}
		value = credentials.password
	}
	if isTrivialValue(value) {
		return ""
	}
	return value
}

// isTrivialValue reports whether value is short, a single word, a number, a path, a local URL or a placeholder.
func isTrivialValue(value string) bool {
	isShortWord := len(value) <= 12 && (strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == "" || strings.Trim(value, "0123456789") == "")
	switch {
	case len(value) < minKnownValueBytes, isShortWord, strings.Trim(value, value[:1]) == "":
		return true
	case strings.HasPrefix(value, "./"), strings.HasPrefix(value, "~/"):
		return true
	case strings.HasPrefix(value, "/"):
		// A base64 value can also start with a slash.
		_, err := os.Lstat(value)
		return err == nil || strings.Contains(value, ".") || !isRandom(value)
	}
	if parsed, err := url.Parse(value); err == nil && parsed.Host != "" {
		return isDevelopmentHost(parsed.Hostname()) || len(parsed.RequestURI()) < minKnownValueBytes && parsed.User == nil
	}
	return strings.Trim(value, "0123456789") != "" && isPlaceholder(value)
}

// FindLongestWord returns the longest run of letters and digits in s, which is the same in any quoting or indentation of s.
func FindLongestWord(s string) (longest string) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r > 127 || !isAlphanumeric(byte(r)) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

func findKnownValues(s string) (matches []Match) {
	for _, known := range loadKnownValues().list() {
		for offset := 0; ; {
			distance := strings.Index(s[offset:], known.text)
			if distance < 0 {
				break
			}
			start := offset + distance
			offset = start + len(known.text)
			matches = append(matches, Match{Kind: "the value of " + known.name, Start: start, End: offset, priority: priorityKnownValue})
		}
	}
	return matches
}
