package hook

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/nightlane/nightlane/runner/store"
)

func TestReadDenials_ParsesTranscriptAndStderr(t *testing.T) {
	// The message is a literal because stored transcripts contain this exact text.
	formatDenial := func(violations string) string {
		return "Nightlane refused this write: " + violations + ". Work within the contract, or ask a question if the goal needs it"
	}
	formatToolResult := func(isError bool, content string) string {
		return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","content":%q,"is_error":%t}]}}`+"\n", content, isError)
	}
	toolResults := formatToolResult(true, "PreToolUse:Write hook error: "+formatDenial("one")) +
		formatToolResult(false, formatDenial("file content, not a denial"))
	laneDir := fstest.MapFS{
		store.IterationFileName(1, store.TranscriptSuffix): {Data: []byte(toolResults)},
		store.IterationFileName(1, store.StderrSuffix):     {Data: []byte("ERROR blocked by PreToolUse hook: " + formatDenial("two") + "\nother\n")},
	}
	for iteration, expected := range map[int][]string{1: {"one", "two"}, 2: nil} {
		if actual := ReadDenials(laneDir, iteration); !slices.Equal(actual, expected) {
			t.Errorf("iteration %d: denials = %q, expected %q", iteration, actual, expected)
		}
	}
}
