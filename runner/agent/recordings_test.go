package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// recording is the captured output of a real CLI, with its row of expected.tsv.
type recording struct {
	expected map[string]string
	lines    [][]byte
	stderr   string
}

func forEachRecording(t *testing.T, test func(*testing.T, Adapter, recording)) {
	for _, adapter := range listBuiltinAdapters() {
		// These CLIs have no recordings. The end-to-end tests cover them with fake CLIs.
		if adapter == (cursor{}) || adapter == (rovodev{}) {
			continue
		}
		dir := filepath.Join("testdata", adapter.Name())
		rows := readLines(t, filepath.Join(dir, "expected.tsv"))
		if files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl")); len(files) != len(rows)-1 {
			t.Fatalf("%s has %d recordings and %d expectations", dir, len(files), len(rows)-1)
		}
		for _, row := range rows[1:] {
			r := recording{expected: map[string]string{}}
			cells := strings.Split(string(row), "\t")
			for i, column := range strings.Fields(string(rows[0])) {
				r.expected[column] = cells[i]
			}
			stderr, _ := os.ReadFile(filepath.Join(dir, cells[0]+".stderr"))
			r.stderr = string(stderr)
			r.lines = readLines(t, filepath.Join(dir, cells[0]+".jsonl"))
			t.Run(adapter.Name()+"/"+cells[0], func(t *testing.T) { test(t, adapter, r) })
		}
	}
}

func readLines(t *testing.T, path string) [][]byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.FieldsFunc(data, func(r rune) bool { return r == '\n' })
}

func (r recording) getExit() Exit {
	exit := Exit{Code: 137, Stderr: r.stderr, At: time.Date(2027, 1, 2, 13, 19, 0, 0, time.UTC)}
	if code, err := strconv.Atoi(r.expected["exit"]); err == nil {
		exit.Code = code
	}
	if strings.Contains(r.expected["note"], "TZ=EST5") {
		exit.At = exit.At.In(time.FixedZone("EST", -5*3600))
	}
	return exit
}

func (r recording) getExpectedClass() string {
	switch {
	case r.expected["class"] == "idle_timeout":
		// The parser cannot know that a timeout caused the kill.
		return string(ledger.FailureInterrupted)
	case r.expected["scenario"] == "result_json_as_text":
		return "success"
	}
	return r.expected["class"]
}

// formatTokens formats usage and the expected token counts in the column layout of the CLI's expected.tsv.
func (r recording) formatTokens(usage ledger.Usage) (actual, expected string) {
	columns := r.expected
	if columns["served"] != "" {
		return fmt.Sprintf("%d/%d/%d", usage.Input+usage.CacheWrite, usage.CacheRead, usage.Output), strings.ReplaceAll(columns["input"]+"/"+columns["cache_read"]+"/"+columns["output"], "-", "0")
	}
	actual = fmt.Sprintf("%d/%d/%d/%d", usage.Input, usage.CacheWrite, usage.CacheRead, usage.Output)
	expected = strings.Join([]string{columns["input"], columns["cache_write"], columns["cache_read"], columns["output"]}, "/")
	if columns["cached_input"] != "" {
		actual = fmt.Sprintf("%d/%d/%d/", usage.Input+usage.CacheWrite+usage.CacheRead, usage.CacheRead, usage.Output)
		expected = strings.Join([]string{columns["input"], columns["cached_input"], columns["output"], ""}, "/")
	}
	switch stream := columns["stream_tokens"]; {
	case stream == "none":
		expected = "0/0/0/"
	case stream != "same" && columns["cached_input"] != "":
		expected = strings.TrimRight(stream, "0123456789")
	case stream != "same":
		expected = stream
	}
	return actual, expected
}

func TestOutcome_MatchesRecordings(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	forEachRecording(t, func(t *testing.T, adapter Adapter, r recording) {
		parser := adapter.NewParser()
		if adapter.Name() == "copilot" {
			createCopilotLog(t, parser, r.expected["scenario"])
		}
		for _, line := range r.lines {
			parser.Track(line)
		}
		if command, _ := adapter.Command(Call{TempDir: t.TempDir()}); command.ParseStderr != nil && len(r.lines) == 0 {
			parser.Track(command.ParseStderr([]byte(r.stderr)))
		}
		outcome := parser.Outcome(r.getExit())
		_, failure, detail := outcome.ParseResult()
		if actual := cmp.Or(string(failure), "success"); actual != r.getExpectedClass() {
			t.Errorf("class = %s (%s), expected %s", actual, detail, r.getExpectedClass())
		}
		if (failure == "") != (detail == "") || failure.RequiresUserAction() != (adapter.Remedy(failure) != "") {
			t.Errorf("failure %q has detail %q and remedy %q", failure, detail, adapter.Remedy(failure))
		}
		if actual, expected := r.formatTokens(outcome.Usage); actual != expected {
			t.Errorf("tokens = %s, expected %s", actual, expected)
		}
		cost, err := strconv.ParseFloat(r.expected["cost_usd"], 64)
		if outcome.Usage.Cost.Known != (err == nil) || math.Abs(outcome.Usage.Cost.USD-cost) > 1e-9 {
			t.Errorf("cost = %#v, expected %q", outcome.Usage.Cost, r.expected["cost_usd"])
		}
		var reset time.Time
		if seconds, err := strconv.ParseInt(r.expected["reset_unix"], 10, 64); err == nil {
			reset = time.Unix(seconds, 0).Truncate(time.Minute)
		}
		if wait, err := time.ParseDuration(r.expected["reset"]); err == nil {
			reset = r.getExit().At.Add(wait)
		}
		if !outcome.ResetAt.Equal(reset) {
			t.Errorf("reset = %v, expected %v", outcome.ResetAt, reset)
		}
		if progress := parser.Progress(); failure == "" && (!progress.Closed || progress.Busy || outcome.Session == "") {
			t.Errorf("after a success: %+v, session %q", progress, outcome.Session)
		}
	})
}

func TestParse_MatchesTrackFromAnyLine(t *testing.T) {
	forEachRecording(t, func(t *testing.T, adapter Adapter, r recording) {
		for start := range r.lines {
			parsed, tracked := adapter.NewParser(), adapter.NewParser()
			for _, line := range r.lines[start:] {
				events, ok := parsed.Parse(line)
				if ok != (line[0] == '{' && isValidJSON(line)) || ok != tracked.Track(line) || parsed.Progress() != tracked.Progress() {
					t.Fatalf("Parse returned ok = %v and progress %+v, Track has progress %+v, for line %s", ok, parsed.Progress(), tracked.Progress(), line)
				}
				assertDisplayable(t, events)
			}
		}
	})
}

func assertDisplayable(t *testing.T, events []Event) {
	t.Helper()
	for _, event := range events {
		all := event.ID + event.Tool + event.Text + event.Detail
		if event.Kind == "" || text.Clean(all) != all || strings.Contains(event.Tool+event.Text, "\n") || len(event.Text) > maxLineBytes || len(event.Detail) > maxDetailBytes {
			t.Errorf("event is not sanitized or exceeds a limit: %#v", event)
		}
	}
}
