package agent

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

func formatOpencodeRetry(mode, reason string) string {
	return string(parseOpencodeStderr([]byte(`timestamp=t level=ERROR run=1 message="stream error" providerID=p small=false agent=a mode=` + mode + ` error.error=` + text.QuoteJSON(reason))))
}

func TestOutcome_OpenCodeAndGemini(t *testing.T) {
	const (
		step    = `{"type":"step_start"}`
		answer  = `{"type":"text","part":{"text":"429 rate limit, done:\n` + "```json" + `\n{\"success\":true,\"summary\":\"s\"}\n` + "```" + `"}}`
		stop    = `{"type":"step_finish","part":{"reason":"stop"}}`
		started = `{"type":"init"}`
		message = `{"type":"message","role":"assistant","content":"429 usage limit {\"success\":true,\"summary\":\"s\"} done"}`
		result  = `{"type":"result","status":"success"}`
	)
	retryWithoutDelay := formatOpencodeRetry("primary", "Rate limit exceeded")
	for name, test := range map[string]struct {
		adapter  Adapter
		lines    []string
		code     int
		elapsed  time.Duration
		expected ledger.Failure
		closed   bool
	}{
		"no output": {adapter: opencode{}, expected: ledger.FailureBadResult},
		"retry, then fenced answer": {
			adapter: opencode{}, lines: []string{retryWithoutDelay, step, answer, stop}, expected: "", closed: true,
		},
		"recovery after an error": {
			adapter: opencode{},
			lines:   []string{`{"type":"error","error":{"name":"ContextOverflowError"}}`, step, answer, stop}, expected: "",
			closed: true,
		},
		"an error with exit 0": {
			adapter: opencode{}, lines: []string{step, answer, `{"type":"error","error":{"data":{"statusCode":503}}}`},
			expected: ledger.FailureTransient, closed: true,
		},
		"short retry delay": {
			adapter: opencode{},
			lines:   []string{formatOpencodeRetry("primary", "You exceeded your current quota. Please retry in 20.5s.")},
			code:    143, expected: ledger.FailureRateLimit,
		},
		"long retry delay": {
			adapter: opencode{}, lines: []string{formatOpencodeRetry("subagent", "Try again in 2 hours 5 minutes")},
			code: 143, expected: ledger.FailureUsageLimit, closed: true,
		},
		"rate limit without a delay": {
			adapter: opencode{}, lines: []string{retryWithoutDelay}, code: 143, elapsed: UsageLimitWaitThreshold,
			expected: ledger.FailureUsageLimit,
		},
		"unclassified retry": {
			adapter: opencode{}, lines: []string{formatOpencodeRetry("primary", "Odd")}, code: 143,
			elapsed: UsageLimitWaitThreshold, expected: ledger.FailureTransient,
		},
		"a subagent's retry": {
			adapter: opencode{}, lines: []string{step, formatOpencodeRetry("subagent", "Rate limit exceeded")}, code: 143,
			expected: ledger.FailureInterrupted,
		},
		"no output from gemini": {adapter: gemini{}, expected: ledger.FailureBadResult},
		"warning, then answer in text": {
			adapter: gemini{}, lines: []string{started, `{"type":"error","message":"rate limit"}`, message, result},
			expected: "", closed: true,
		},
		"tool call after the answer": {
			adapter: gemini{}, lines: []string{started, message, `{"type":"tool_use"}`, result},
			expected: ledger.FailureBadResult, closed: true,
		},
		"error-like text, then killed": {
			adapter: gemini{}, lines: []string{started, message}, code: 143, expected: ledger.FailureInterrupted,
		},
		"no sign-in": {adapter: gemini{}, code: 41, expected: ledger.FailureAuth},
		"a delay of minutes": {
			adapter: gemini{},
			lines:   []string{started, string(parseGeminiStderr([]byte("Suggested retry after 240s.. Retrying after 250000ms...")))},
			code:    143, expected: ledger.FailureUsageLimit, closed: true,
		},
		"killed during a retry": {
			adapter: gemini{},
			lines:   []string{started, string(parseGeminiStderr([]byte("Attempt 2 failed with status 500.")))}, code: 143,
			expected: ledger.FailureTransient,
		},
	} {
		parser, _ := parseLines(t, test.adapter, test.lines...)
		_, actual, detail := parser.Outcome(Exit{Code: test.code, At: time.Now().Add(test.elapsed)}).ParseResult()
		if actual != test.expected || parser.Progress().Closed != test.closed {
			t.Errorf("%s, %s: %q (%s) at %+v, expected %q", test.adapter.Name(), name, actual, detail, parser.Progress(), test.expected)
		}
	}
}

func TestParse_OpenCodeAndGeminiSuccess(t *testing.T) {
	const expected = "said I will edit the file.|Edit README.md|Edit README.md|" +
		"Bash cat README.md && echo ran > shell.txt|Bash cat README.md && echo ran > shell.txt|result Changed the greeting"
	for _, adapter := range []Adapter{opencode{}, gemini{}} {
		parser := adapter.NewParser()
		var actual []string
		for _, line := range readLines(t, "testdata/"+adapter.Name()+"/success.jsonl") {
			events, _ := parser.Parse(line)
			for _, event := range events {
				actual = append(actual, cmp.Or(event.Tool, string(event.Kind))+" "+event.WithRelativePaths("/repo").Text)
			}
		}
		if !strings.HasSuffix(strings.Join(actual, "|"), expected) {
			t.Errorf("%s: events = %q", adapter.Name(), actual)
		}
	}
}

func TestCommand_OpenCodeAndGeminiPermissions(t *testing.T) {
	t.Setenv("OPENCODE_CONFIG_CONTENT", "")
	for _, test := range []struct {
		adapter              Adapter
		readOnly             bool
		args                 string
		expected, unexpected string
	}{
		{adapter: opencode{}, args: "--agent mine", expected: "--auto --agent mine", unexpected: opencodeReadOnlyAgent},
		{adapter: opencode{}, args: "--no-auto", expected: "--no-auto", unexpected: " --auto"},
		{
			adapter: opencode{}, readOnly: true, args: "--agent mine --auto --pure",
			expected: opencodeReadOnlyAgent + " --pure", unexpected: "--auto",
		},
		{adapter: gemini{}, args: "--debug", expected: "--approval-mode yolo --debug", unexpected: "--policy"},
		{adapter: gemini{}, args: "--approval-mode=auto_edit", expected: "auto_edit", unexpected: "yolo"},
		{
			adapter: gemini{}, readOnly: true, args: "--yolo --allowed-tools a b --debug",
			expected: "reader.toml --approval-mode default --debug", unexpected: "yolo",
		},
	} {
		actual := buildCommandLine(t, test.adapter, Call{ReadOnly: test.readOnly, Args: strings.Fields(test.args), TempDir: t.TempDir()})
		if !strings.Contains(actual, test.expected) || strings.Contains(actual, test.unexpected) {
			t.Errorf("%+v: command line = %s", test, actual)
		}
	}
}
