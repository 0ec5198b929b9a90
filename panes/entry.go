package panes

import (
	"cmp"
	"strings"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/transcript"
)

// The offsets of the entries that mark the start and the end of an iteration. Their data comes from the ledger.
const (
	OffsetStart int64 = -1
	OffsetEnd         = transcript.EndOffset
)

// Position identifies and orders the entries of a lane's stream, across iterations.
type Position struct {
	Iteration int
	// Offset is the byte offset of a transcript line, or [OffsetStart] or [OffsetEnd].
	Offset int64
	// Index distinguishes the events of one line.
	Index int
}

// Compare returns -1, 0 or 1 if p is before, equal to or after other.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Iteration, other.Iteration), cmp.Compare(p.Offset, other.Offset), cmp.Compare(p.Index, other.Index))
}

// Entry is an agent event, or the start or end of an iteration.
type Entry struct {
	Position
	// Row is nil at OffsetStart and OffsetEnd. Result is the tool's result if Row is a tool call.
	Row, Result *transcript.Row
	// Finished is set at OffsetEnd.
	Finished *ledger.Iteration
}

// String returns the full text of e: a message, or a command and its output.
func (e Entry) String() string {
	switch {
	case e.Row == nil:
		return ""
	case e.Row.Kind == "":
		return e.Row.Raw
	case !e.isTool():
		return cmp.Or(e.Row.Detail, e.Row.Text)
	}
	return strings.Trim(e.Row.Text+"\n"+e.toolDetails(), "\n")
}

func (e Entry) isTool() bool {
	return e.Row.Kind == agent.KindToolCall || e.Row.Kind == agent.KindToolResult
}

// toolDetails returns the tool's input beyond its one-line summary, followed by its output.
func (e Entry) toolDetails() string {
	if e.Result == nil || e.Result.Detail == e.Row.Detail {
		return e.Row.Detail
	}
	return strings.Trim(e.Row.Detail+"\n"+e.Result.Detail, "\n")
}

// Filter is a display mode of a stream. Its value is also its label.
type Filter string

// The filters.
const (
	FilterReadable   Filter = ""
	FilterErrorsOnly Filter = "errors only"
	// FilterRaw shows every line as the agent printed it, including lines that are not events.
	FilterRaw Filter = "raw"
)

// PairToolResults merges each tool result into the entry of its call, so that a tool call occupies one row.
func PairToolResults(entries []Entry) []Entry {
	paired := make([]Entry, 0, len(entries))
	callIndexes := map[string]int{}
	for _, e := range entries {
		switch {
		case e.Row == nil:
			clear(callIndexes)
		case e.Row.ID == "":
		case e.Row.Kind == agent.KindToolCall:
			callIndexes[e.Row.ID] = len(paired)
		case e.Row.Kind == agent.KindToolResult:
			if index, ok := callIndexes[e.Row.ID]; ok {
				paired[index].Result = e.Row
				delete(callIndexes, e.Row.ID)
				continue
			}
		}
		paired = append(paired, e)
	}
	return paired
}
