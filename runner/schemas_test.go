package runner_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

func TestSchemas_EnumsMatchAcceptedValues(t *testing.T) {
	var verdicts []string
	for _, verdict := range ledger.ReviewVerdicts() {
		verdicts = append(verdicts, string(verdict))
	}
	for _, test := range []struct {
		schema, field string
		expected      []string
	}{
		{agent.ResultSchema, "commit_type", config.CommitTypes()},
		{agent.ReviewSchema, "verdict", verdicts},
		{brief.PlanSchema, "intent", config.Intents()},
	} {
		if err := json.Unmarshal([]byte(test.schema), new(jsonschema.Schema)); err != nil {
			t.Errorf("the schema with %s: %v", test.field, err)
		}
		var actual []string
		for _, value := range gjson.Get(test.schema, "properties."+test.field+".enum").Array() {
			actual = append(actual, value.Str)
		}
		slices.Sort(actual)
		slices.Sort(test.expected)
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%s enum = %v, expected %v", test.field, actual, test.expected)
		}
	}
}
