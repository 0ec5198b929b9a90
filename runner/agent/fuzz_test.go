package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/text"
)

// FuzzStreams mutates recorded CLI output and passes it to every parser.
func FuzzStreams(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*/success*.jsonl")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data[max(len(data)-2000, 0):]))
	}
	for _, cost := range []string{"-1", "1e999"} {
		f.Add(`{"type":"result","subtype":"success","total_cost_usd":` + cost + `}`)
		f.Add(`{"type":"step_finish","part":{"cost":` + cost + `,"tokens":{"input":9223372036854775807,"output":9223372036854775807,"reasoning":1}}}`)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		lines := strings.Split(stream, "\n")
		for _, adapter := range append(listBuiltinAdapters(), custom{name: "text"}, acp{custom: custom{name: "acp"}, cliName: "any"}) {
			parsed, _ := parseLines(t, adapter, lines...)
			tracked := adapter.NewParser()
			for _, line := range lines {
				tracked.Track([]byte(line))
			}
			outcome := parsed.Outcome(Exit{})
			if other := tracked.Outcome(Exit{}); !reflect.DeepEqual(outcome, other) {
				t.Errorf("%s: outcome is %+v after Parse, but %+v after Track", adapter.Name(), outcome, other)
			}
			if outcome.Usage.Input < 0 || outcome.Usage.Output < 0 || outcome.Usage.Cost.USD < 0 || strings.HasPrefix(outcome.Session, "-") || text.Clean(outcome.Detail) != outcome.Detail {
				t.Errorf("%s: %+v", adapter.Name(), outcome)
			}
			// The ledger must be able to encode the usage.
			if _, err := json.Marshal(outcome.Usage); err != nil {
				t.Errorf("%s: %v", adapter.Name(), err)
			}
		}
	})
}

func FuzzResult(f *testing.F) {
	f.Add("Done:\n```json\n" + `{"success":true,"done":true,"summary":"a\u001b[2J","key_learnings":["b"],"question":{"text":"?","options":["x","y"],"recommended":"B"}}` + "\n```")
	f.Add(`{"a": {"success":false,"done":true,"summary":"no"} {"other":1}`)
	f.Fuzz(func(t *testing.T, message string) {
		answer := extractAnswer(message)
		if answer != nil && (!json.Valid(answer) || !strings.Contains(message, string(answer))) {
			t.Fatalf("%q is not a JSON object in the message", answer)
		}
		result, failure, _ := Outcome{Answer: answer}.ParseResult()
		if (failure == "") != result.Success || result.Done && !result.Success || result.Success && result.Summary == "" || len(result.Summary) > maxSummaryBytes || len(result.State) > maxTextBytes {
			t.Errorf("%+v with the failure %q", result, failure)
		}
		if all := strings.Join(append(result.Learnings, result.Summary, result.Next, result.State, result.Question.Text), " "); text.Clean(all) != all || strings.Contains(result.Summary, "\n") {
			t.Errorf("%+v is not sanitized", result)
		}
		if letter := result.Question.Recommended; letter != "" && int(letter[0]-'A') >= len(result.Question.Options) {
			t.Errorf("%+v recommends an option that does not exist", result.Question)
		}
		const last = `{"success":true,"summary":"Final answer"}`
		if actual := extractAnswer(strings.ReplaceAll(message, "{", "") + last); string(actual) != last {
			t.Errorf("extracted %q, expected the object after the text", actual)
		}
	})
}
