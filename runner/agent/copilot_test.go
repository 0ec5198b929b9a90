package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

func appendCopilotLog(t *testing.T, text string) {
	t.Helper()
	existing, _ := os.ReadFile(getCopilotLogPath("s1"))
	if err := os.MkdirAll(filepath.Dir(getCopilotLogPath("s1")), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(getCopilotLogPath("s1"), append(existing, text...), 0o600); err != nil {
		t.Fatal(err)
	}
}

// createCopilotLog creates the session log for scenario. Only the log of "success" was
// recorded; the others are generated from the totals that the CLI wrote on exit.
func createCopilotLog(t *testing.T, parser Parser, scenario string) {
	t.Helper()
	t.Setenv("COPILOT_HOME", t.TempDir())
	readFixture := func(name string) string {
		data, err := os.ReadFile(filepath.Join("testdata", "copilot", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	success := readFixture("success.usage-records.ndjson")
	if scenario == "resume" {
		appendCopilotLog(t, success)
	}
	command, err := copilot{}.Command(Call{Session: "s1"})
	if err != nil {
		t.Fatal(err)
	}
	parser.Track([]byte(command.Preamble))
	switch scenario {
	case "success":
		appendCopilotLog(t, success)
	case "resume":
		// The recorded totals cover the whole session. The one new request has the same usage as the last request of "success".
		appendCopilotLog(t, strings.SplitAfter(success, "\n")[2])
	default:
		for _, usage := range gjson.Get(readFixture(scenario+".usage.json"), "modelMetrics.@values.#.usage.@ugly").Array() {
			appendCopilotLog(t, fmt.Sprintf(`{"type":"session.usage_record","data":{"usage":%s}}`+"\n", usage.Raw))
		}
	}
}

func TestCopilotParser_ReadsUsageIncrementally(t *testing.T) {
	t.Setenv("COPILOT_HOME", t.TempDir())
	const record = `{"type":"session.usage_record","data":{"usage":{"inputTokens":10,"cacheReadTokens":3,"cacheWriteTokens":2,"outputTokens":1}}}` + "\n"
	parser, _ := parseLines(t, copilot{}, formatCopilotSessionEvent("s1", 0))
	appendCopilotLog(t, `{"type":"user.message","data":"`+strings.Repeat("session.usage_record ", 10000)+"\"}\n"+record+record[:60])
	parser.Track([]byte(`{"type":"assistant.turn_start"}`))
	if actual := parser.Progress().Usage; actual != (ledger.Usage{Input: 5, CacheRead: 3, CacheWrite: 2, Output: 1}) {
		t.Errorf("usage with an incomplete record = %+v", actual)
	}
	appendCopilotLog(t, record[60:])
	if outcome := parser.Outcome(Exit{Code: -1}); outcome.Usage.Tokens() != 22 || outcome.Session != "s1" || outcome.Failure != ledger.FailureInterrupted {
		t.Errorf("outcome after a crash = %+v", outcome)
	}
}

func TestCommand_CopilotPermissions(t *testing.T) {
	for _, test := range []struct {
		call                 Call
		expected, unexpected string
	}{
		{
			call: Call{Args: []string{"--deny-tool=shell(rm)"}}, expected: "--allow-all --deny-tool=shell(rm)",
			unexpected: "--available-tools",
		},
		{call: Call{Args: []string{"--allow-tool", "write"}}, expected: "--allow-tool write", unexpected: "--allow-all"},
		{
			call:     Call{ReadOnly: true, Args: []string{"--available-tools", "bash", "edit", "--yolo"}},
			expected: "--deny-tool=shell --yolo", unexpected: "bash",
		},
	} {
		if actual := buildCommandLine(t, copilot{}, test.call); !strings.Contains(actual, test.expected) || strings.Contains(actual, test.unexpected) {
			t.Errorf("%+v: command line = %s", test.call, actual)
		}
	}
}
