package panes

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/transcript"
	"github.com/nightlane/nightlane/themes"
)

// hostileText is long, and contains wide characters and control sequences.
const hostileText = "精简代码 \x1b]0;title\a\x1b[2J\r\u202e👩‍💻\tand a long tail that fits no narrow pane at all"

func darkTheme(t *testing.T) *themes.Theme {
	t.Helper()
	choice, err := themes.Choose("night", false)
	if err != nil {
		t.Fatal(err)
	}
	return choice.Dark
}

func stripStyles(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

func newLaneRow(id string, state ledger.State) LaneRow {
	var l LaneRow
	l.ID, l.State = id, state
	return l
}

func newEntry(e agent.Event) Entry {
	return Entry{Position: Position{Iteration: 1}, Row: &transcript.Row{Event: e}}
}

func TestPanes_FitWidthAndRemoveControlSequences(t *testing.T) {
	theme := darkTheme(t)
	l := newLaneRow("1-"+hostileText, ledger.StateFailed)
	l.Detail = hostileText
	l.Instructions = []ledger.Instruction{{Text: hostileText}}
	stream := Stream{Lane: &l, AtEnd: true, Entries: PairToolResults([]Entry{
		newEntry(agent.Event{Kind: agent.KindMessage, Text: hostileText}),
		newEntry(agent.Event{Kind: agent.KindToolCall, ID: "a", Tool: hostileText, Text: hostileText}),
		newEntry(agent.Event{Kind: agent.KindToolResult, ID: "a", Failed: true, Detail: hostileText}),
	})}
	notes := Document{Sections: SplitSections("# " + hostileText + "\n\n&#27;[2J &#x1b;]0;title&#7; [link](http://example.com)\n")}
	for width := 1; width < 170; width += 3 {
		size := Size{Width: width, Height: 12}
		frame := Frame{Tabs: []Tab{{Key: "1", Name: hostileText}}, Subject: hostileText, Status: hostileText}
		inner := size.Inner()
		table := frame.Draw(theme, Lanes{Rows: []LaneRow{l}, Headings: true}.Draw(theme, inner), size)
		for _, line := range slices.Concat(
			table,
			Overlay(theme, table, frame.Draw(theme, nil, Size{Width: width / 2, Height: 10}), width),
			frame.Draw(theme, Scroll{}.Window(stream.Blocks(theme, inner.Width), inner.Height), size),
			frame.Draw(theme, Scroll{}.Window(notes.WithVisibleRendered(theme, inner, Scroll{}).Blocks(theme, inner.Width), inner.Height), size),
			Footer{Notice: Notice{Text: hostileText}, Pinned: []Hint{{Key: "q", Label: "quit"}}}.Draw(theme, width),
			[]string{Header{Repository: hostileText, Head: hostileText, Banner: "demo", Summary: NewSummary([]status.Lane{l.Lane}, nil, 0, time.Now())}.Draw(theme, width)},
		) {
			if ansi.StringWidth(line) != width || strings.ContainsAny(sgrPattern().ReplaceAllString(line, ""), "\x1b\a\r\n\t\u202e") {
				t.Fatalf("at width %d, a line of %d: %q", width, ansi.StringWidth(line), line)
			}
		}
	}
}
