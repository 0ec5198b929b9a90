package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

// maxRawBytes limits the length of [Row.Raw].
const maxRawBytes = 8 << 10

// Row is an event and its position in a transcript.
type Row struct {
	agent.Event
	// Offset is the start of the event's line. All events of one line have the same Offset.
	Offset int64
	// At is the time at which the line was received, accurate to 100 ms, or zero if no time was recorded.
	At time.Time
	// Raw is the sanitized beginning of the line. Only a reader from [Reader.Raw] sets it.
	Raw string
}

// parseRows passes line to parser and returns a row for each event.
func parseRows(parser agent.Parser, line []byte, offset int64) (rows []Row) {
	events, _ := parser.Parse(line)
	switch string(line) {
	case truncationMarker:
		events = []agent.Event{{Kind: agent.KindNotice, Text: "Pruning removed the middle of this transcript"}}
	case sizeLimitMarker:
		events = []agent.Event{{Kind: agent.KindNotice, Text: "Transcript size limit reached: only the end of the remaining output is kept"}}
	}
	for _, event := range events {
		rows = append(rows, Row{Event: event, Offset: offset})
	}
	return rows
}

func newRawRow(line []byte, offset int64) Row {
	head := string(line[:min(len(line), 2*maxRawBytes)])
	return Row{Offset: offset, Raw: text.Head(secrets.Redact(text.Clean(head)), maxRawBytes)}
}

// Label returns the row's tool name, or else the display name of its kind.
func (r Row) Label() string {
	if r.Tool != "" || r.Kind == "" {
		return r.Tool
	}
	if r.Kind == agent.KindMessage {
		return "Message"
	}
	return strings.ToUpper(string(r.Kind[:1])) + string(r.Kind[1:])
}

// ResultSummary returns the status of a tool result or a failed answer, such as "exit 1" or "+4 -4".
// It returns "" for other rows.
func (r Row) ResultSummary() string {
	switch {
	case r.Exited:
		return fmt.Sprintf("exit %d", r.ExitCode)
	case r.Failed && r.Kind != agent.KindError:
		return "failed"
	case r.Kind != agent.KindToolResult:
		return ""
	case r.Added+r.Removed > 0:
		return fmt.Sprintf("+%d -%d", r.Added, r.Removed)
	}
	return "ok"
}

// String formats the row as one line of plain text.
func (r Row) String() string {
	line := fmt.Sprintf("%-7s %s", r.Label(), r.Text)
	if summary := r.ResultSummary(); summary != "" {
		line += "  [" + summary + "]"
	}
	if r.At.IsZero() {
		return line
	}
	return r.At.Format(time.TimeOnly) + "  " + line
}
