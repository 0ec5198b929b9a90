package stream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/transcript"
	"github.com/nightlane/nightlane/tui/ui/uitest"
)

// newLane returns a lane whose last iteration is running. lineCounts is the transcript length of each iteration.
// The text of line L in iteration N is "line N.L;".
func newLane(lineCounts ...int) *status.Lane {
	files := fstest.MapFS{}
	lane := &status.Lane{Ref: status.LaneRef{Host: "test", ID: "a"}, Files: files}
	for i, lineCount := range lineCounts {
		n := i + 1
		var lines strings.Builder
		for line := 1; line <= lineCount; line++ {
			fmt.Fprintf(&lines, `{"type":"assistant","message":{"content":[{"type":"text","text":"line %d.%d;"}]}}`+"\n", n, line)
		}
		files[fmt.Sprintf("iteration-%d.jsonl", n)] = &fstest.MapFile{Data: []byte(lines.String())}
		summary := ledger.IterationSummary{N: n, Agent: "claude"}
		if n < len(lineCounts) {
			lane.Iterations = append(lane.Iterations, summary)
		} else {
			lane.Current = &ledger.Iteration{IterationSummary: summary}
		}
	}
	return lane
}

// describeEntries returns the text of each transcript row, and a marker for each iteration boundary.
func describeEntries(entries []panes.Entry) (lines []string) {
	for _, entry := range entries {
		switch {
		case entry.Row != nil:
			lines = append(lines, entry.Row.Text)
		case entry.Finished != nil:
			lines = append(lines, "end")
		default:
			lines = append(lines, "start")
		}
	}
	return lines
}

func TestSlide_SpansIterations(t *testing.T) {
	w := window{}.slide(t.Context(), newLane(2, 1), panes.FilterReadable, anchor{}, 10)
	expected := []string{"start", "line 1.1;", "line 1.2;", "end", "start", "line 2.1;"}
	if actual := describeEntries(w.entries); !slices.Equal(actual, expected) || !w.atEnd || w.err != nil {
		t.Errorf("entries = %q, atEnd = %t, err = %v; expected %q at the end", actual, w.atEnd, w.err, expected)
	}
}

func TestSlide_BoundsWindowAroundAnchor(t *testing.T) {
	const radius = 10
	for expected, target := range map[string]anchor{
		"line 1.1000;": {},
		"line 1.1;":    {pinned: true, position: streamStart()},
	} {
		w := window{}.slide(t.Context(), newLane(1000), panes.FilterReadable, target, radius)
		lines := describeEntries(w.entries)
		if !slices.Contains(lines, expected) || len(lines) < radius || len(lines) > 2*radius {
			t.Errorf("entries = %q, expected %d to %d entries that include %q", lines, radius, 2*radius, expected)
		}
		if w.atEnd == target.pinned {
			t.Errorf("atEnd = %t with pinned = %t", w.atEnd, target.pinned)
		}
	}
}

func TestSlide_AppendsNewOutputWithoutChangingPreviousWindow(t *testing.T) {
	previous := window{}.slide(t.Context(), newLane(1), panes.FilterReadable, anchor{}, 10)
	next := previous.slide(t.Context(), newLane(2), panes.FilterReadable, anchor{}, 10)
	if actual, expected := describeEntries(next.entries), []string{"start", "line 1.1;", "line 1.2;"}; !slices.Equal(actual, expected) {
		t.Errorf("entries = %q, expected %q", actual, expected)
	}
	if len(previous.entries) != 2 {
		t.Errorf("the previous window has %d entries, expected 2", len(previous.entries))
	}
}

func TestSearchTranscripts_WrapsAround(t *testing.T) {
	for _, tc := range []struct {
		name, query       string
		direction         transcript.Direction
		expectedIteration int
		expectedWrapped   bool
	}{
		{name: "backward", query: "line 1.2;", direction: transcript.Backward, expectedIteration: 1},
		{name: "forward", query: "line 3.1;", direction: transcript.Forward, expectedIteration: 3},
		{name: "backward past the start", query: "line 3.1;", direction: transcript.Backward, expectedIteration: 3, expectedWrapped: true},
		{name: "forward past the end", query: "line 1.2;", direction: transcript.Forward, expectedIteration: 1, expectedWrapped: true},
		{name: "no match", query: "absent", direction: transcript.Forward},
	} {
		result, err := searchTranscripts(t.Context(), newLane(3, 3, 3), tc.query, iterationStart(2), tc.direction)
		if err != nil || result.match.Iteration != tc.expectedIteration || result.wrapped != tc.expectedWrapped {
			t.Errorf("%s: iteration = %d, wrapped = %t, err = %v; expected %d, %t",
				tc.name, result.match.Iteration, result.wrapped, err, tc.expectedIteration, tc.expectedWrapped)
		}
	}
}

func TestLiveTab_FollowsEndUntilScrolled(t *testing.T) {
	var tab LiveTab
	c := uitest.NewContext(t, &panes.LaneRow{Lane: *newLane(500)})
	assertVisible := func(expected string) {
		t.Helper()
		uitest.Run(tab.Load(c))
		lines, _ := tab.Draw(c)
		if screen := ansi.Strip(strings.Join(lines, "\n")); !strings.Contains(screen, expected) {
			t.Errorf("the tab does not show %q:\n%s", expected, screen)
		}
	}
	assertVisible("line 1.500;")
	tab.Move(c, panes.Top)
	c.Lane = &panes.LaneRow{Lane: *newLane(600), TranscriptVersion: 1}
	assertVisible("line 1.1;")
	tab.Move(c, panes.Bottom)
	assertVisible("line 1.600;")
}
