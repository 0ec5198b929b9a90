package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

func parseLines(t *testing.T, adapter Adapter, lines ...string) (Parser, []Event) {
	t.Helper()
	parser := adapter.NewParser()
	var all []Event
	for _, line := range lines {
		events, _ := parser.Parse([]byte(line))
		all = append(all, events...)
	}
	assertDisplayable(t, all)
	return parser, all
}

const (
	claudeInit          = `{"type":"system","subtype":"init","session_id":"s1"}`
	claudeErrorLikeText = `{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"API Error: 429 rate limit, usage limit"}]}}`
	codexStarted        = `{"type":"turn.started"}`
	codexErrorLikeText  = `{"type":"item.completed","item":{"type":"agent_message","text":"status 429 rate limit, usage limit"}}`
)

func formatCodexFailure(reason string) []string {
	return []string{codexStarted, fmt.Sprintf(`{"type":"turn.failed","error":{"message":%q}}`, reason)}
}

func TestOutcome_ClaudeAndCodexSyntheticOutput(t *testing.T) {
	for name, test := range map[string]struct {
		adapter  Adapter
		lines    []string
		exit     Exit
		expected ledger.Failure
	}{
		"exit 0 and no output": {adapter: claude{}, expected: ledger.FailureBadResult},
		"exit not observed": {
			adapter: claude{}, lines: []string{claudeInit}, exit: Exit{Code: -1}, expected: ledger.FailureInterrupted,
		},
		"a crash": {
			adapter: claude{}, lines: []string{claudeInit, claudeErrorLikeText}, exit: Exit{Code: 1, Stderr: "TypeError"},
			expected: ledger.FailureInterrupted,
		},
		"no network at the start": {
			adapter: claude{}, exit: Exit{Code: 1, Stderr: "getaddrinfo ENOTFOUND host"},
			expected: ledger.FailureTransient,
		},
		"error-like text and no answer": {
			adapter:  claude{},
			lines:    []string{claudeInit, claudeErrorLikeText, `{"type":"result","result":"API Error: 429"}`},
			expected: ledger.FailureBadResult,
		},
		"error repeats the model text": {
			adapter:  claude{},
			lines:    []string{claudeInit, claudeErrorLikeText, `{"type":"result","is_error":true,"result":"API Error: 429 rate limit, usage limit"}`},
			expected: ledger.FailureAgent,
		},
		"only an HTTP status": {
			adapter: claude{}, lines: []string{claudeInit, `{"type":"result","is_error":true,"api_error_status":503}`},
			expected: ledger.FailureTransient,
		},
		"usage limit only in the text": {
			adapter:  claude{},
			lines:    []string{claudeInit, `{"type":"result","is_error":true,"result":"You've hit your weekly limit"}`},
			expected: ledger.FailureUsageLimit,
		},
		"exhausted quota and a 429": {
			adapter: claude{},
			lines:   []string{`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected"}}`, `{"type":"assistant","error":"rate_limit"}`},
			exit:    Exit{Code: 1}, expected: ledger.FailureUsageLimit,
		},
		"recovery after an error": {
			adapter:  claude{},
			lines:    []string{`{"type":"assistant","error":"server_error"}`, claudeErrorLikeText, `{"type":"result","structured_output":{"success":true,"summary":"429"}}`},
			expected: "",
		},
		"error-like text, then killed": {
			adapter: codex{}, lines: []string{codexStarted, codexErrorLikeText},
			exit: Exit{Code: 1, Stderr: "ERROR blocked: echo rate limit"}, expected: ledger.FailureInterrupted,
		},
		"error-like text as the answer": {
			adapter: codex{}, lines: []string{codexStarted, codexErrorLikeText, `{"type":"turn.completed"}`},
			expected: ledger.FailureBadResult,
		},
		"a failed turn with exit 0": {
			adapter: codex{}, lines: formatCodexFailure("unexpected status 529 <unknown>"),
			expected: ledger.FailureTransient,
		},
		"an expired sign-in": {
			adapter: codex{},
			lines:   formatCodexFailure("Your access token could not be refreshed. Please log out and sign in again."),
			exit:    Exit{Code: 1}, expected: ledger.FailureAuth,
		},
		"502 that mentions usage limit": {
			adapter: codex{}, lines: formatCodexFailure("unexpected status 502 Bad Gateway: usage limit service down"),
			exit: Exit{Code: 1}, expected: ledger.FailureTransient,
		},
		"an unknown reason": {
			adapter: codex{}, lines: formatCodexFailure("line 429 is odd"), exit: Exit{Code: 1},
			expected: ledger.FailureAgent,
		},
		"tool call after the answer": {
			adapter: codex{},
			lines: []string{`{"type":"item.completed","item":{"type":"agent_message","text":"{\"success\":true,\"summary\":\"soon\"}"}}`,
				`{"type":"item.started","item":{"id":"1","type":"command_execution"}}`, `{"type":"turn.completed"}`},
			expected: ledger.FailureBadResult,
		},
	} {
		parser, _ := parseLines(t, test.adapter, test.lines...)
		if _, actual, detail := parser.Outcome(test.exit).ParseResult(); actual != test.expected {
			t.Errorf("%s, %s: %q (%s), expected %q", test.adapter.Name(), name, actual, detail, test.expected)
		}
	}
}

func TestParse_ClaudeAndCodexSuccess(t *testing.T) {
	for name, expected := range map[string]string{
		"claude": "notice Started claude-opus-5-6|thought Plan: write the file.|said I will add the file.|Write hello.txt +1|Write hello.txt +1|" +
			"said Now the tests.|Bash ./test.sh|Bash ./test.sh exit 0|result Added hello.txt and ran the tests.",
		"codex": "thought Plan: write the file.|said I will add the file.|Edit hello.txt|Edit hello.txt|" +
			"said Now the tests.|Bash ./test.sh|Bash ./test.sh exit 0|result Added hello.txt and ran the tests.",
	} {
		adapter, _ := Lookup(name)
		parser := adapter.NewParser()
		var actual []string
		for _, line := range readLines(t, filepath.Join("testdata", name, "success.jsonl")) {
			events, _ := parser.Parse(line)
			for _, event := range events {
				row := cmp.Or(event.Tool, string(event.Kind)) + " " + event.WithRelativePaths("/repo").Text
				if event.Added > 0 {
					row += fmt.Sprint(" +", event.Added)
				}
				if event.Exited {
					row += fmt.Sprint(" exit ", event.ExitCode)
				}
				actual = append(actual, row)
				if parser.Progress().Busy != (event.Kind == KindToolCall) {
					t.Errorf("%s: after %q, progress is %+v", name, row, parser.Progress())
				}
			}
		}
		if strings.Join(actual, "|") != expected {
			t.Errorf("%s: events =\n%s", name, strings.Join(actual, "\n"))
		}
	}
}

func TestParse_ClaudeToolResultWithoutCall(t *testing.T) {
	_, actual := parseLines(t, claude{},
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"Exit code 2\n\u001b[31mred\u001b[0m\r\n"}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"b"}]},"tool_use_result":{"filePath":"f","structuredPatch":[{"lines":[" x","-y","+z"]},{"lines":["+w"]}]}}`)
	expected := []Event{
		{Kind: KindToolResult, ID: "a", Tool: "Bash", Detail: "red", Exited: true, ExitCode: 2, Failed: true},
		{Kind: KindToolResult, ID: "b", Tool: "Edit", Text: "f", Detail: " x\n-y\n+z\n+w", Added: 2, Removed: 1},
	}
	if fmt.Sprint(actual) != fmt.Sprint(expected) {
		t.Errorf("events = %+v", actual)
	}
}

func TestParseResetTime_Formats(t *testing.T) {
	now := time.Date(2026, 12, 31, 22, 30, 20, 0, time.FixedZone("", 3600))
	for reason, expected := range map[string]string{
		"try again at 11:05 PM.":               "2026-12-31 22:05",
		"try again at 10:30 PM.":               "2026-12-31 21:31",
		"try again at Jan 1st, 2027 12:00 AM.": "2026-12-31 23:00",
		"resets 4am (UTC)":                     "2027-01-01 04:00",
		"resets 12:30pm (Asia/Tokyo)":          "2027-01-01 03:30",
		"resets Jan 3 at 9am (UTC)":            "2027-01-03 09:00",
		"resets 4am (Nowhere/Land)":            "0001-01-01 00:00",
		"try again later.":                     "0001-01-01 00:00",
	} {
		if actual := parseResetTime(reason, now).UTC().Format("2006-01-02 15:04"); actual != expected {
			t.Errorf("%q: reset time = %s UTC, expected %s", reason, actual, expected)
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{
		`{"type":"user","message":{"content":"prose"}}`,
		`{"type":"system","session_id":"--flag"}`,
		`{"type":"thread.started","thread_id":"--flag"}`,
		`{"type":"result","usage":{"input_tokens":-5},"errors":["\u001b]0;title\u0007"],"is_error":true}`,
		"{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"tool_use\",\"name\":\"\xff\\n\\u009b2J\",\"input\":7}]}}",
		`{"type":"item.completed","item":{"type":"agent_message","text":"{\"summary\":\"\\u001b[2J\"}"}}`,
		`{"type":` + strings.Repeat("[", 20000),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, adapter := range append(listBuiltinAdapters(), custom{name: "text"}) {
			parser, _ := parseLines(t, adapter, line, line)
			outcome := parser.Outcome(Exit{Code: 1, Stderr: line})
			result, _, detail := outcome.ParseResult()
			assertDisplayable(t, []Event{{Kind: KindResult, Text: detail, Tool: result.Summary}})
			if strings.HasPrefix(outcome.Session, "-") || outcome.Usage.Input < 0 {
				t.Errorf("%s: %+v", adapter.Name(), outcome)
			}
		}
	})
}
