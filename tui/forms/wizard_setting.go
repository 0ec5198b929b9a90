package forms

import (
	"slices"
	"strings"

	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/config"
)

// The config keys that the wizard treats specially.
const (
	keyAgent    = "agent"
	keyScope    = "scope"
	keyVerify   = "verify"
	keyNoVerify = "no_verify"
)

// settingRow is a wizard row for one config key. An empty row keeps the default, and shows it as a placeholder.
type settingRow struct {
	key, label, help string
	// emptyDefault is the placeholder when the default is empty.
	emptyDefault string
	// isList means that semicolons separate the values.
	isList bool

	value, placeholder string
	// draftedValue is the value that an agent last proposed.
	draftedValue string
	input        *huh.Input
}

func newSettingRows() []*settingRow {
	return []*settingRow{
		{key: "stop_when", label: "Done when", emptyDefault: "the agent reports that the goal is met", help: "The condition under which the lane is finished."},
		{key: keyVerify, label: "Verify", emptyDefault: "none found; commits are unverified", help: "A command that must pass before each commit, or none."},
		{key: "max_iterations", label: "Iterations", help: "Stop after this many iterations, or none."},
		{key: "max_time", label: "Time", help: "Stop after this much running time, such as 45m or 8h, or none."},
		{key: "max_cost", label: "Cost", help: "Stop at this many dollars, or none."},
		{key: "intent", label: "Intent", emptyDefault: config.IntentFeature, help: "The kind of work: " + strings.Join(config.Intents(), ", ") + "."},
		{key: keyScope, label: "Scope", isList: true, emptyDefault: "any path", help: "The paths that may change, such as: docs/**; README.md"},
		{key: "accept", label: "Accept", isList: true, emptyDefault: "the goal", help: "Acceptance criteria for the reviewer, separated by semicolons."},
		{key: "must_not", label: "Must not", isList: true, emptyDefault: "no restrictions", help: "What the agent must not do, separated by semicolons."},
	}
}

// parseValues splits input into the row's values, and omits empty values.
func (r *settingRow) parseValues(input string) []string {
	if r.key == keyScope {
		// The placeholder separates globs with ", ". A comma without a space can be part of a glob.
		input = strings.ReplaceAll(input, ", ", ";")
	}
	parts := []string{input}
	if r.isList {
		parts = strings.Split(input, ";")
	}
	var values []string
	for _, part := range parts {
		if value := strings.TrimSpace(part); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// trySetValues sets the row's text if parseValues would return values unchanged, and reports whether it did.
func (r *settingRow) trySetValues(values []string) bool {
	input := strings.Join(values, "; ")
	if strings.ContainsAny(input, "\n\t") || !slices.Equal(r.parseValues(input), values) {
		return false
	}
	r.value = input
	return true
}

// applyDraft sets the row's text to an agent's values, unless the user has edited the row.
func (r *settingRow) applyDraft(values []string) {
	if r.value != "" && r.value != r.draftedValue {
		return
	}
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = strings.ReplaceAll(value, ";", ",")
	}
	r.value = strings.Join(items, "; ")
	r.draftedValue = r.value
	r.input.Value(&r.value)
}

// validateSetting parses each value as the command-line flag of the config key name would.
func validateSetting(name string, values ...string) error {
	key, _ := config.LookupKey(name)
	for _, value := range values {
		if err := key.ValueIn(new(config.Config)).Set(strings.TrimSpace(value)); err != nil {
			return err
		}
	}
	return nil
}
