package agent

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestConclusionSchema_IsStrictAndMatchesResult(t *testing.T) {
	if !gjson.Valid(ConclusionSchema()) {
		t.Fatal("the schema is not JSON")
	}
	for goType, schema := range map[reflect.Type]gjson.Result{
		reflect.TypeFor[ledger.Result]():   gjson.Parse(ConclusionSchema()),
		reflect.TypeFor[ledger.Question](): gjson.Get(ConclusionSchema(), "properties.question.anyOf.1"),
	} {
		var expected []string
		for field := range goType.Fields() {
			expected = append(expected, strings.Split(field.Tag.Get("json"), ",")[0])
		}
		if !slices.Equal(parseStringList(schema.Get("required")), expected) || !slices.Equal(parseStringList(schema.Get("properties.@keys")), expected) || schema.Get("additionalProperties").Type != gjson.False {
			t.Errorf("the schema of %v should have and require exactly %v", goType, expected)
		}
	}
}

func TestParseResult_SanitizesAndDropsMalformedFields(t *testing.T) {
	answer := `{"success":true,"summary":"one\n\u001b[1mline","key_changes_made":"single","key_learnings":["a",3," "],"done":"yes","commit_type":"Fix",` +
		`"next":7,"state":"  kept\n\tas is\u0007","question":{"text":"Which?","options":["x","y"],"recommended":"b","blocking":true}}`
	expected := ledger.Result{Success: true, Summary: "one line", Changes: []string{"single"}, Learnings: []string{"a"}, State: "  kept\n\tas is", Type: "fix",
		Question: ledger.Question{Text: "Which?", Options: []string{"x", "y"}, Recommended: "B", Blocking: true}}
	if actual, failure, _ := (Outcome{Answer: []byte(answer)}).ParseResult(); !reflect.DeepEqual(actual, expected) || failure != "" {
		t.Errorf("result = %+v, failure = %q", actual, failure)
	}
	long := strings.Repeat("夜", 1e5)
	actual, failure, detail := Outcome{Answer: fmt.Appendf(nil, `{"success":false,"done":true,"summary":%q,"state":%[1]q,"commit_type":%[1]q}`, long)}.ParseResult()
	if failure != ledger.FailureAgent || detail != actual.Summary || actual.Done || actual.Type != "" || len(actual.Summary) > maxSummaryBytes || len(actual.State) > maxTextBytes {
		t.Errorf("oversized answer: failure = %q, done = %v, summary has %d bytes, state has %d bytes", failure, actual.Done, len(actual.Summary), len(actual.State))
	}
}

func TestParseQuestion_ConvertsRecommendationToLetter(t *testing.T) {
	for choice, expected := range map[string]string{"B": "B", "b) go": "B", "Option A": "A", "(A)": "A", "go": "B", "A cache": "C", "a guess": "", "Z": "", "": ""} {
		if actual := parseQuestionFields(gjson.Parse(fmt.Sprintf(`{"text":"?","options":["Rust","Go","A cache"],"recommended":%q}`, choice))); actual.Recommended != expected {
			t.Errorf("%q: recommended = %q, expected %q", choice, actual.Recommended, expected)
		}
	}
}

func TestExtractAnswer_IgnoresSurroundingText(t *testing.T) {
	const answer = `{"success":true,"summary":"a } in text","question":{"text":"inner"}}`
	for _, message := range []string{
		answer,
		"Done:\n```json\n" + answer + "\n```\nThe config is now {\"a\": 1}.",
		`func() { {"broken {"success":false} then ` + answer,
	} {
		if actual := extractAnswer(message); string(actual) != answer {
			t.Errorf("extractAnswer(%q) = %s", message, actual)
		}
	}
	if actual := extractAnswer(strings.Repeat(`{"a":`, 1e5)); actual != nil {
		t.Errorf("extracted %s from unterminated objects", actual)
	}
}
