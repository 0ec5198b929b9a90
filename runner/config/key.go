package config

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// KeyScope specifies where a key can be set.
type KeyScope int

const (
	// ScopeFiles keys can be set in either config file.
	ScopeFiles KeyScope = iota
	// ScopeRun keys can be set in either config file, and are flags of run.
	ScopeRun
	// ScopeResume keys can be set in either config file, and are flags of run and resume.
	ScopeResume
	// ScopeUserFile keys grant permissions or are personal preferences, so only the user's file can set them.
	ScopeUserFile
	// ScopeFlagOnly keys are flags of run and resume, and cannot be set in a file.
	ScopeFlagOnly
)

// Key describes one setting.
type Key struct {
	// Name consists of segments that are separated by dots. The segment * stands for a name that the user chooses.
	Name  string
	Scope KeyScope
	Help  string
	// value returns the key's value in c. wildcard is the name that the * in Name stands for.
	value func(c *Config, wildcard string) Value
}

// LookupKey returns the key whose Name is name.
func LookupKey(name string) (Key, bool) {
	for _, key := range Keys() {
		if key.Name == name {
			return key, true
		}
	}
	return Key{}, false
}

// Flag returns the name of the key's command-line flag, without leading dashes.
func (k Key) Flag() string { return strings.ReplaceAll(k.Name, "_", "-") }

// ValueIn returns the key's value in c.
func (k Key) ValueIn(c *Config) Value { return k.value(c, "*") }

// FormatValue returns the key's value in s, in the syntax of a flag. It returns "" for a key with a wildcard.
func (k Key) FormatValue(s Settings) string {
	if strings.Contains(k.Name, "*") {
		return ""
	}
	return k.ValueIn(&Config{Settings: s}).String()
}

// DoubledValue returns twice the value in s of a limit key. It is the suggested value after a lane reaches the limit.
func (k Key) DoubledValue(s Settings) string {
	switch value := k.ValueIn(&Config{Settings: s}).(type) {
	case *Count:
		return (2 * *value).String()
	case *Duration:
		return (2 * *value).String()
	case *Dollars:
		return (2 * *value).String()
	}
	return none
}

// matchPrefix reports whether the key's name starts with the segments in path, in which "-" can replace "_".
// wildcard is the element of path that matched a *, and remaining has the key's segments after path.
func (k Key) matchPrefix(path []string) (wildcard string, remaining []string, ok bool) {
	segments := strings.Split(k.Name, ".")
	if len(segments) < len(path) {
		return "", nil, false
	}
	for i, segment := range path {
		if segments[i] == "*" {
			wildcard = segment
		} else if segments[i] != strings.ReplaceAll(segment, "-", "_") {
			return "", nil, false
		}
	}
	return wildcard, segments[len(path):], true
}

// ClosestName returns the element of names that has the smallest edit distance from input.
// A name that contains input counts as close, unless input is very short.
func ClosestName(input string, names []string) string {
	closest, minDistance := "", math.MaxInt
	for _, name := range names {
		distance := levenshtein.ComputeDistance(input, name)
		if len(input) > 3 && strings.Contains(name, input) {
			distance = min(distance, 2)
		}
		if distance < minDistance {
			closest, minDistance = name, distance
		}
	}
	return closest
}
