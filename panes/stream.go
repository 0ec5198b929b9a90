package panes

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
	"github.com/nightlane/nightlane/themes"
)

// MaxDetailBytes limits how much of a row's Detail the stream shows: the start of a message, or the end of a tool's output.
const MaxDetailBytes = 1500

const (
	streamLabelWidth = 9
	maxMessageLines  = 6
	maxOutputLines   = 3
	// minWidthForTimestamps is the narrowest stream that shows the time of each row.
	minWidthForTimestamps = 56
)

// Stream is a range of a lane's agent events and gate results.
type Stream struct {
	Lane *LaneRow
	// Entries is a result of [PairToolResults].
	Entries []Entry
	// Unfolded contains the entries to show in full.
	Unfolded map[Position]Entry
	Filter   Filter
	// Compact limits each folded entry to one line.
	Compact bool
	// AtEnd means that Entries includes the lane's latest entry.
	AtEnd bool
	Now   time.Time
}

// Blocks returns a block for each entry. If AtEnd is set, a last block shows the lane's current status.
func (s Stream) Blocks(t *themes.Theme, width int) Blocks {
	r := streamRenderer{Stream: s, theme: t, width: width}
	var statusLines []string
	if s.AtEnd && s.Filter != FilterErrorsOnly {
		statusLines = r.drawCurrentStatus()
	}
	count := len(s.Entries)
	if len(statusLines) > 0 {
		count++
	}
	return Blocks{Count: count, Draw: func(i int) []string {
		if i == len(s.Entries) {
			return statusLines
		}
		entry := s.Entries[i]
		// FilterErrorsOnly omits the start entries, so the first error of an iteration includes the title.
		if s.Filter == FilterErrorsOnly && (i == 0 || s.Entries[i-1].Iteration != entry.Iteration) {
			it, _ := s.Lane.Iteration(entry.Iteration)
			return append([]string{r.drawIterationTitle(it)}, r.drawEntry(entry)...)
		}
		return r.drawEntry(entry)
	}}
}

type streamRenderer struct {
	Stream
	theme *themes.Theme
	width int
}

func (r streamRenderer) drawEntry(entry Entry) []string {
	it, _ := r.Lane.Iteration(entry.Iteration)
	switch entry.Offset {
	case OffsetStart:
		return r.drawIterationStart(it)
	case OffsetEnd:
		return r.drawIterationEnd(ledger.Iteration{IterationSummary: it, IterationDetail: entry.Finished.IterationDetail})
	}
	if full, ok := r.Unfolded[entry.Position]; ok {
		entry.Row = full.Row
		// The result may have arrived after the entry was unfolded.
		entry.Result = cmp.Or(full.Result, entry.Result)
		return r.drawUnfolded(entry)
	}
	if r.Filter == FilterRaw {
		return []string{sanitizeToWidth(entry.Row.Raw, r.width)}
	}
	return r.drawEvent(entry)
}

// streamRow is the content of a row before layout.
type streamRow struct {
	time        time.Time
	label, body span
	// maxLines limits the wrapped body. If it is 0, the body is truncated to one line.
	maxLines int
	// result is styled text at the right edge.
	result string
}

// timestampWidth includes the gap after the timestamp. It is 0 in a narrow stream.
func (r streamRenderer) timestampWidth() int {
	if r.width < minWidthForTimestamps {
		return 0
	}
	return len(time.TimeOnly) + gutterWidth
}

func (r streamRenderer) bodyIndent() int { return r.timestampWidth() + streamLabelWidth }

func (r streamRenderer) drawRow(row streamRow) []string {
	var timestamp string
	if !row.time.IsZero() && r.timestampWidth() > 0 {
		timestamp = r.theme.Muted.Render(row.time.Local().Format(time.TimeOnly))
	}
	label := sanitizeLine(row.label.text)
	prefix := fitWidth(timestamp, r.timestampWidth()) + row.label.style.Render(label) + spaces(max(streamLabelWidth-stringWidth(label), 1))
	bodyWidth := r.width - r.bodyIndent()
	body := []string{sanitizeToWidth(row.body.text, bodyWidth)}
	if row.maxLines > 0 && !r.Compact {
		maxBytes := min(MaxDetailBytes, 4*max(r.width, 1)*row.maxLines)
		body = truncateLines(wrapText(text.Head(row.body.text, maxBytes), bodyWidth), row.maxLines)
	}
	firstLine := justify(prefix+row.body.style.Render(body[0]), row.result, r.width)
	return append([]string{firstLine}, r.indentBody(body[1:], row.body.style)...)
}

// indentBody aligns continuation lines with the body column.
func (r streamRenderer) indentBody(body []string, style lipgloss.Style) []string {
	lines := make([]string, len(body))
	for i, line := range body {
		lines[i] = spaces(r.bodyIndent()) + style.Render(truncate(line, r.width-r.bodyIndent()))
	}
	return lines
}

func (r streamRenderer) drawEvent(entry Entry) []string {
	t := r.theme
	event := entry.Row
	row := streamRow{
		time:     event.At,
		label:    newSpan(event.Label(), t.Muted),
		body:     newSpan(cmp.Or(event.Detail, event.Text), t.Text),
		maxLines: maxMessageLines,
	}
	switch event.Kind {
	case agent.KindToolCall, agent.KindToolResult:
		return r.drawToolCall(entry)
	case agent.KindMessage:
		row.label.style = t.Accent
	case agent.KindReasoning:
		row.body = newSpan(event.Text, t.Muted.Italic(true))
		row.maxLines = 0
	case agent.KindNotice:
		row.label.style, row.body.style = t.Warning, t.Muted
	case agent.KindError:
		row.label.style, row.body.style = t.Error, t.Error
	case agent.KindResult:
		row.label.style = t.Accent
		row.body.text = event.Text
		if event.Failed {
			row.label = newSpan("Failed", t.Error)
		}
	}
	return r.drawRow(row)
}

func (r streamRenderer) drawToolCall(entry Entry) []string {
	t := r.theme
	call, result := entry.Row, entry.Result
	if call.Kind == agent.KindToolResult {
		result = call
	}
	row := streamRow{time: call.At, label: newSpan(cmp.Or(call.Tool, "Tool"), t.Info), body: newSpan(call.Text, t.Text)}
	if result == nil {
		if r.isAgentRunning(entry.Iteration) {
			row.result = t.Info.Render(joinNonEmpty(" ", "running", formatElapsed(call.At, r.Now)))
		}
		return r.drawRow(row)
	}
	row.result = prependDuration(t, r.drawToolResult(result), formatElapsed(call.At, result.At))
	lines := r.drawRow(row)
	if !result.Failed || r.Compact {
		return lines
	}
	if output := strings.TrimSpace(text.Tail(result.Detail, MaxDetailBytes)); output != "" {
		lines = append(lines, r.indentBody(lastLines(wrapText(output, maxLineBytes), maxOutputLines), t.Muted)...)
	}
	return lines
}

// isAgentRunning reports whether the agent call of iteration is in progress.
func (r streamRenderer) isAgentRunning(iteration int) bool {
	lane := r.Lane
	return lane.State == ledger.StateRunning && lane.CurrentStep.IsZero() && lane.Current != nil && lane.Current.N == iteration
}

func (r streamRenderer) drawToolResult(result *transcript.Row) string {
	switch {
	case result.Failed:
		return r.theme.Error.Render(result.ResultSummary())
	case result.Exited:
		return r.theme.Success.Render(result.ResultSummary())
	case hasLineChanges(result):
		return r.drawLineCounts(result.Added, result.Removed)
	}
	return ""
}

func hasLineChanges(row *transcript.Row) bool { return row != nil && row.Added+row.Removed > 0 }

func (r streamRenderer) drawLineCounts(added, removed int) string {
	return r.theme.Success.Render(fmt.Sprintf("+%d", added)) + " " + r.theme.Error.Render(fmt.Sprintf("-%d", removed))
}
