package config

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Value is a setting that is parsed from text. Set accepts the output of String.
type Value interface {
	Set(string) error
	String() string
	// Type returns the placeholder that help text shows for the value, such as "DURATION".
	Type() string
}

// listValue is a [Value] whose Set appends an item.
type listValue interface {
	Value
	list() *List
}

// parseFunc validates a string and returns its normalized form.
type parseFunc func(string) (string, error)

// List is a list of strings. It is nil if the key is not set, and empty if the key is set to an empty list.
type List []string

// Set appends s to the list.
func (l *List) Set(s string) error {
	if strings.TrimSpace(s) == "" {
		return errors.New("a list item is empty; give it a value or remove it")
	}
	*l = append(*l, s)
	return nil
}

func (l List) String() string { return strings.Join(l, ", ") }

// Type implements [Value].
func (List) Type() string { return "LIST" }

func (l *List) list() *List { return l }

// parsedList is a [List] whose items are validated and normalized by parse.
type parsedList struct {
	*List
	parse parseFunc
}

func newParsedList(target *List, parse parseFunc) parsedList {
	return parsedList{List: target, parse: parse}
}

func (v parsedList) Set(s string) error {
	item, err := v.parse(s)
	if err != nil {
		return err
	}
	return v.List.Set(item)
}

// stringValue is a single string.
type stringValue struct {
	target   *string
	typeName string
	// parse is nil if every string is valid.
	parse parseFunc
}

func newStringValue(target *string, typeName string, parse parseFunc) stringValue {
	return stringValue{target: target, typeName: typeName, parse: parse}
}

// newEnumValue returns a value that must be one of choices.
func newEnumValue(target *string, choices ...string) stringValue {
	return newStringValue(target, strings.Join(choices, "|"), newEnumParser(choices...))
}

func (v stringValue) Set(s string) (err error) {
	if v.parse != nil {
		s, err = v.parse(s)
	}
	*v.target = s
	return err
}

func (v stringValue) String() string { return *v.target }
func (v stringValue) Type() string   { return v.typeName }

// secretValue is a string that error messages must not include.
type secretValue struct{ stringValue }

// intValue is a non-negative integer. Unlike in a [Count], 0 is a valid input.
type intValue struct{ target *int }

func (v intValue) Set(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 {
		return errors.New("expected an integer, 0 or greater")
	}
	*v.target = n
	return nil
}

func (v intValue) String() string { return strconv.Itoa(*v.target) }
func (intValue) Type() string     { return "N" }

// optionalIntValue is a non-negative integer, or "none", which is stored as nil.
type optionalIntValue struct{ target **int }

func (v optionalIntValue) Set(s string) error {
	if strings.EqualFold(s, none) {
		*v.target = nil
		return nil
	}
	*v.target = new(int)
	return intValue{target: *v.target}.Set(s)
}

func (v optionalIntValue) String() string {
	if *v.target == nil {
		return none
	}
	return strconv.Itoa(**v.target)
}

func (optionalIntValue) Type() string { return "N" }

// boolValue is a boolean.
type boolValue struct {
	target *bool
	// isSwitch is set if the key's flag takes no argument. Otherwise the flag takes "on" or "off".
	isSwitch bool
	// inverted is set if target stores the negation of the key's value.
	inverted bool
}

func (v boolValue) Set(s string) error {
	switch strings.ToLower(s) {
	case "on", "true", "yes":
		*v.target = !v.inverted
	case "off", "false", "no":
		*v.target = v.inverted
	default:
		return errors.New("expected on or off")
	}
	return nil
}

func (v boolValue) String() string {
	if *v.target != v.inverted {
		return "on"
	}
	return "off"
}

func (v boolValue) Type() string {
	if v.isSwitch {
		return "bool"
	}
	return "on|off"
}

// newEnumParser returns a parser that accepts choices in any letter case.
func newEnumParser(choices ...string) parseFunc {
	return func(s string) (string, error) {
		choice := strings.ToLower(s)
		if !slices.Contains(choices, choice) {
			return "", errors.New("expected one of: " + strings.Join(choices, ", "))
		}
		return choice, nil
	}
}

func parseLowercase(s string) (string, error) { return strings.ToLower(s), nil }

// parseGlob accepts a pattern for paths inside the repository, and removes a leading "./" or "/".
func parseGlob(s string) (string, error) {
	glob := strings.TrimPrefix(strings.TrimPrefix(s, "./"), "/")
	if !doublestar.ValidatePattern(glob) || !filepath.IsLocal(glob) {
		return "", errors.New("expected a path or a glob inside the repository, such as docs/**")
	}
	return glob, nil
}

// expandHome replaces a leading "~/" in path with the home directory.
func expandHome(path string) (string, error) {
	relativePath, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, relativePath), err
}

func parseAbsolutePath(s string) (string, error) {
	path, err := expandHome(s)
	if err == nil && !filepath.IsAbs(path) {
		return "", errors.New("expected an absolute path that starts with / or ~/")
	}
	return path, err
}

func parseWebhookURL(s string) (string, error) {
	parsed, err := url.Parse(s)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return "", errors.New("expected a URL that starts with https://")
	}
	return s, nil
}
