package backlog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

const maxTitleBytes = 1000

// Item is a top-level checkbox and the lines that are indented under it.
type Item struct {
	// Key identifies the item. It is derived from the title, so it does not change when the item moves.
	Key   string
	Title string
	// Text is the title and the body, without the options.
	Text    string
	Checked bool
	Options []Option
	// Line is the 1-based line number of the checkbox.
	Line int
	// DuplicateLine is the Line of an earlier unchecked item with the same title, or 0.
	// Only their order distinguishes two such items.
	DuplicateLine int
}

// Option is a setting of one item, such as its agent.
type Option struct{ Key, Value string }

// The options that define dependencies between items. All other options are settings of the item's lane.
const (
	idOption    = "id"
	afterOption = "after"
)

// settingKeys lists the config keys that an item can set. It excludes the keys that grant permissions or run commands.
var settingKeys = []string{
	"agent", "model", "fallback", "intent", "scope", "protect", "accept", "must_not", "stop_when", "max_new_files",
	"max_iterations", "max_time", "max_tokens", "max_cost", "max_failures", "idle_timeout", "iteration_timeout",
}

var optionKeys = append([]string{idOption, afterOption}, settingKeys...)

var (
	optionPattern          = text.LazyRegexp(`^\s*(?:[-*+]\s+)?([A-Za-z][\w -]*?)\s*[:：]\s*(\S.*?)\s*$`)
	trailingOptionsPattern = text.LazyRegexp(`\s*\(([^()]+)\)\s*$`)
	optionSeparatorPattern = text.LazyRegexp(`[,;]\s*[A-Za-z][\w -]*[:：]`)
)

// parseItem parses an item from the text after its checkbox and from its remaining lines.
// Options are in parentheses at the end of firstLine, or each on a separate line outside code blocks.
func parseItem(firstLine string, bodyLines []string) Item {
	title, options := cutTrailingOptions(strings.TrimSpace(strings.ReplaceAll(firstLine, "\u00a0", " ")))
	var body strings.Builder
	inCodeBlock := false
	for _, line := range bodyLines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			inCodeBlock = !inCodeBlock
		}
		if option, ok := parseOption(line); ok && !inCodeBlock {
			options = append(options, option)
		} else {
			body.WriteString(strings.TrimPrefix(line, "  "))
		}
	}
	return Item{
		Title:   text.SingleLine(title, maxTitleBytes),
		Text:    strings.TrimSpace(text.Clean(title + "\n" + body.String())),
		Options: options,
	}
}

// cutTrailingOptions splits "Title (key: value, key: value)" into the title and the options.
// If the parentheses contain anything other than options, they are part of the title.
func cutTrailingOptions(line string) (title string, options []Option) {
	match := trailingOptionsPattern().FindStringSubmatch(line)
	if match == nil {
		return line, nil
	}
	for remaining := match[1]; remaining != ""; {
		field := remaining
		remaining = ""
		if separator := optionSeparatorPattern().FindStringIndex(field); separator != nil {
			field, remaining = field[:separator[0]], field[separator[0]+1:]
		}
		option, ok := parseOption(field)
		if !ok {
			return line, nil
		}
		options = append(options, option)
	}
	return strings.TrimSuffix(line, match[0]), options
}

// parseOption parses "key: value", and reports whether s is an option rather than prose.
func parseOption(s string) (Option, bool) {
	match := optionPattern().FindStringSubmatch(s)
	if match == nil {
		return Option{}, false
	}
	key := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(match[1]))
	// A misspelled limit counts as an option, so that Overrides rejects it and no lane runs without the limit.
	isOption := slices.Contains(optionKeys, key) || strings.HasPrefix(key, "max_")
	return Option{Key: key, Value: strings.Trim(match[2], "`\"")}, isOption
}

func (i Item) optionValues(key string) []string {
	var values []string
	for _, option := range i.Options {
		if option.Key == key {
			values = append(values, option.Value)
		}
	}
	return values
}

// Overrides converts the item's options to config overrides. It returns an error for an unknown option.
func (i Item) Overrides() ([]config.Override, error) {
	for _, option := range i.Options {
		if !slices.Contains(optionKeys, option.Key) {
			return nil, fmt.Errorf("line %d: unknown option %q; did you mean %q?", i.Line, option.Key, config.ClosestName(option.Key, optionKeys))
		}
	}
	var overrides []config.Override
	for _, key := range settingKeys {
		values := i.optionValues(key)
		if key == "scope" || key == "protect" || key == "fallback" {
			// One option of these keys can list several values, separated by spaces or by ", ".
			values = strings.Fields(strings.NewReplacer(", ", " ", "`", "").Replace(strings.Join(values, " ")))
		}
		if len(values) > 0 {
			overrides = append(overrides, config.Override{Key: key, Values: values})
		}
	}
	return overrides, nil
}

// EscapeOptions rewrites the lines of s that would be parsed as options, so that text from an agent cannot set any.
func EscapeOptions(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, line := range lines {
		if len(parseItem(line, []string{line}).Options) > 0 {
			lines[i] = strings.NewReplacer(":", " -", "：", " -").Replace(line)
		}
	}
	return strings.Join(lines, "\n")
}
