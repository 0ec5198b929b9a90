package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/nightlane/nightlane/runner/config"
)

func TestReference_ConfigSchema(t *testing.T) {
	root := newMappingSchema()
	defaults := config.Defaults()
	root.Schema = "https://json-schema.org/draft/2020-12/schema"
	root.Title = "Nightlane's config.yaml"
	for _, key := range config.Keys() {
		if key.Scope == config.ScopeFlagOnly {
			continue
		}
		value := newValueSchema(key.ValueIn(&defaults).Type())
		value.Description = key.Help
		if key.Scope == config.ScopeUserFile {
			value.Description += " (only in your own file)"
		}
		addProperty(root, strings.Split(key.Name, "."), value)
	}
	expected, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join("..", "..", "..", "docs", "config.schema.json")
	if *rewrite {
		err = os.WriteFile(path, append(expected, '\n'), 0o644)
	}
	if actual, _ := os.ReadFile(path); err != nil || string(actual) != string(expected)+"\n" {
		t.Errorf("docs/config.schema.json is stale (%v); run this test with -rewrite", err)
	}
}

// newMappingSchema returns the schema of a mapping that rejects every key except those that addProperty adds.
func newMappingSchema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Types:                []string{"object", "null"},
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

// addProperty adds value to parent at path, and creates the mappings in between. A "*" in path matches any key.
func addProperty(parent *jsonschema.Schema, path []string, value *jsonschema.Schema) {
	child := parent.Properties[path[0]]
	if path[0] == "*" && parent.AdditionalProperties.Not == nil {
		child = parent.AdditionalProperties
	}
	if len(path) == 1 {
		child = value
	} else {
		if child == nil {
			child = newMappingSchema()
		}
		addProperty(child, path[1:], value)
	}
	if path[0] == "*" {
		parent.AdditionalProperties = child
	} else {
		parent.Properties[path[0]] = child
	}
}

// newValueSchema returns the schema of a kind of config value. Every value may be null, which leaves it unset.
// YAML may parse a string as a number or a boolean, so a string value accepts those types too.
func newValueSchema(kind string) *jsonschema.Schema {
	scalar := []string{"string", "number", "boolean"}
	switch {
	case kind == "LIST":
		return &jsonschema.Schema{Types: append([]string{"array", "null"}, scalar...), Items: &jsonschema.Schema{Types: scalar}}
	case kind == "bool", kind == "on|off":
		return &jsonschema.Schema{Enum: []any{true, false, "on", "off", "yes", "no", nil}}
	case kind == "N":
		return &jsonschema.Schema{Types: []string{"integer", "string", "null"}, Minimum: new(0.0), Pattern: `^(none|[0-9_.]+[km]?)$`}
	case kind == "USD":
		return &jsonschema.Schema{Types: []string{"number", "string", "null"}, Minimum: new(0.0), Pattern: `^(none|\$?[0-9.]+)$`}
	case kind == "DURATION":
		return &jsonschema.Schema{Types: []string{"string", "null"}, Pattern: `^(none|([0-9.]+ ?(h|m|s|ms) ?)+)$`}
	case strings.Contains(kind, "|"):
		var words []any
		for word := range strings.SplitSeq(kind, "|") {
			words = append(words, word)
		}
		return &jsonschema.Schema{Enum: append(words, nil)}
	}
	return &jsonschema.Schema{Types: append(scalar, "null")}
}
