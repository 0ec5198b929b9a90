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

func formatPiTurn(stopReason, message, errorMessage string) string {
	return fmt.Sprintf(`{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":%q}],"usage":{"input":5,"cost":{"total":0}},"stopReason":%q,"errorMessage":%q}}`+
		"\n"+`{"type":"agent_end"}`+"\n", message, stopReason, errorMessage)
}

func TestOutcome_PiAndCopilot(t *testing.T) {
	const (
		errorLikeText = "429 rate limit, usage limit, try again in 2h"
		fenced        = errorLikeText + "\n```json\n{\"success\":true,\"summary\":\"ok\"}\n```\nBye."
		turn          = `{"type":"assistant.turn_start"}` + "\n"
	)
	formatCopilotMessage := func(message string) string {
		return turn + fmt.Sprintf(`{"type":"assistant.message","data":{"content":%q}}`+"\n"+`{"type":"result","exitCode":0}`, message)
	}
	formatCopilotError := func(status int, reason string) string {
		return turn + fmt.Sprintf(`{"type":"session.error","data":{"statusCode":%d,"message":%q}}`+"\n", status, reason)
	}
	now := time.Date(2027, 1, 2, 13, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		adapter  Adapter
		output   string
		exit     Exit
		expected ledger.Failure
		wait     time.Duration
	}{
		{adapter: pi{}, output: "", expected: ledger.FailureBadResult},
		{
			adapter: pi{}, output: "", exit: Exit{Code: 1, Stderr: "No API key found for the selected model."},
			expected: ledger.FailureAuth,
		},
		{adapter: pi{}, output: formatPiTurn("stop", errorLikeText, ""), expected: ledger.FailureBadResult},
		{adapter: pi{}, output: formatPiTurn("error", "", "500 oops") + formatPiTurn("stop", fenced, ""), expected: ""},
		{adapter: pi{}, output: formatPiTurn("error", fenced, "Connection error."), expected: ledger.FailureTransient},
		{
			adapter: pi{}, output: formatPiTurn("error", "", "503 usage limit service down (retry after 3600s)"),
			expected: ledger.FailureTransient, wait: time.Hour,
		},
		{
			adapter: pi{}, output: formatPiTurn("error", "", "429 Try again in 250ms."), expected: ledger.FailureRateLimit,
			wait: 250 * time.Millisecond,
		},
		{
			adapter: pi{}, output: formatPiTurn("error", "", "429 Try again in 2s. (retry after 3600s)"),
			expected: ledger.FailureUsageLimit, wait: time.Hour,
		},
		{
			adapter:  pi{},
			output:   formatPiTurn("error", "", "You have hit your ChatGPT usage limit (plus plan). Try again in ~53 min."),
			expected: ledger.FailureUsageLimit, wait: 53 * time.Minute,
		},
		{
			adapter: pi{}, output: formatPiTurn("error", "", "429 Your usage limit resets 11pm (Asia/Tokyo)"),
			expected: ledger.FailureUsageLimit, wait: time.Hour,
		},
		{adapter: copilot{}, output: "", expected: ledger.FailureBadResult},
		{
			adapter: copilot{}, output: "", exit: Exit{Code: 1, Stderr: "Error: No authentication information found."},
			expected: ledger.FailureAuth,
		},
		{adapter: copilot{}, output: formatCopilotMessage(errorLikeText), expected: ledger.FailureBadResult},
		{adapter: copilot{}, output: formatCopilotError(500, "oops") + formatCopilotMessage(fenced), expected: ""},
		{
			adapter: copilot{}, output: formatCopilotError(402, "no quota") + `{"type":"result","exitCode":0}`,
			expected: ledger.FailureBilling,
		},
		{
			adapter: copilot{}, output: formatCopilotError(429, "Please try again in 2 hours 5 minutes."),
			exit: Exit{Code: 1}, expected: ledger.FailureUsageLimit, wait: 125 * time.Minute,
		},
	} {
		parser, _ := parseLines(t, test.adapter, strings.Split(test.output, "\n")...)
		test.exit.At = now
		outcome := parser.Outcome(test.exit)
		_, actual, detail := outcome.ParseResult()
		if actual != test.expected || cmp.Or(outcome.ResetAt, now).Sub(now) != test.wait || outcome.Usage.Cost.Known {
			t.Errorf("%s: %q (%s) and %+v for\n%s", test.adapter.Name(), actual, detail, outcome, test.output)
		}
	}
}

func TestParse_PiAndCopilotFailedCommand(t *testing.T) {
	for _, adapter := range []Adapter{pi{}, copilot{}} {
		parser := adapter.NewParser()
		var actual []string
		for _, line := range readLines(t, filepath.Join("testdata", adapter.Name(), "shell_fails.jsonl")) {
			events, _ := parser.Parse(line)
			for _, event := range events {
				if event.Tool == "Bash" {
					event.Text = event.Detail
				}
				actual = append(actual, fmt.Sprintf("%s %s +%d -%d %d %t",
					cmp.Or(event.Tool, string(event.Kind)), event.WithRelativePaths("/repo").Text, event.Added, event.Removed, event.ExitCode, parser.Progress().Busy))
			}
		}
		const expected = "said I will edit the file. +0 -0 0 false|Edit README.md +0 -0 0 true|Edit README.md +1 -1 0 false|" +
			"Bash  +0 -0 0 true|Bash boom +0 -0 3 false|result Changed the greeting +0 -0 0 false"
		if strings.Join(actual, "|") != expected {
			t.Errorf("%s: events =\n%s", adapter.Name(), strings.Join(actual, "\n"))
		}
	}
}
