package bridge

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

// The values of [Line.Type]. They are stored in transcripts.
const (
	LineStarted    = "started"
	LineHeartbeat  = "alive"
	LineMessage    = "said"
	LineReasoning  = "thought"
	LineToolCall   = "tool"
	LineToolResult = "tool_done"
	LineUsage      = "spent"
	// LineEnd ends a call. Its Text is the final message.
	LineEnd = "end"
	// LineFailed ends a call. Its Text is the error message.
	LineFailed = "failed"
)

// Line is one line of the bridge's output.
type Line struct {
	Type   string `json:"type"`
	ID     string `json:"id,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Text   string `json:"text,omitempty"`
	Output string `json:"output,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Status is the HTTP status of a failed request.
	Status int `json:"status,omitempty"`
	// Failure is set if the protocol identifies the kind of failure.
	Failure ledger.Failure `json:"failure,omitempty"`
	// Usage is the cumulative usage of the call.
	Usage *ledger.Usage `json:"usage,omitempty"`
}

const (
	// maxMessageBytes is the size above which an unfinished message is flushed as a line.
	maxMessageBytes   = 256 << 10
	heartbeatInterval = time.Second
)

// lineWriter writes lines, and joins the chunks of a message into one line. It is safe for concurrent use.
type lineWriter struct {
	mu          sync.Mutex
	encoder     *json.Encoder
	lastWriteAt time.Time
	// pending contains the buffered chunks, and pendingType is their line type.
	pending     strings.Builder
	pendingType string
	// finalMessage is the latest flushed message, unless a tool call has followed it.
	finalMessage string
}

// writeChunk buffers part of a message. lineType is [LineMessage] or [LineReasoning].
func (w *lineWriter) writeChunk(lineType, chunk string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if lineType != w.pendingType || w.pending.Len() > maxMessageBytes {
		w.flushPending()
	}
	w.pendingType = lineType
	w.pending.WriteString(chunk)
	// Without a heartbeat, buffering a long message would trigger the lane's idle timeout.
	if time.Since(w.lastWriteAt) > heartbeatInterval {
		w.encodeLine(Line{Type: LineHeartbeat})
	}
}

// writeLine writes line after any buffered message. For [LineEnd] it sets Text to the final message.
func (w *lineWriter) writeLine(line Line) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch line.Type {
	case LineUsage:
		// A usage update can arrive in the middle of a message.
	case LineEnd:
		if w.pendingType != LineMessage {
			w.flushPending()
		}
		line.Text = cmp.Or(w.pending.String(), w.finalMessage)
		w.pending.Reset()
	case LineToolCall:
		w.flushPending()
		w.finalMessage = ""
	default:
		w.flushPending()
	}
	w.encodeLine(line)
}

// getPendingText returns the buffered chunks.
func (w *lineWriter) getPendingText() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pending.String()
}

// flushPending requires w.mu.
func (w *lineWriter) flushPending() {
	if w.pending.Len() == 0 {
		return
	}
	w.encodeLine(Line{Type: w.pendingType, Text: w.pending.String()})
	if w.pendingType == LineMessage {
		w.finalMessage = w.pending.String()
	}
	w.pending.Reset()
}

// encodeLine requires w.mu.
func (w *lineWriter) encodeLine(line Line) {
	w.lastWriteAt = time.Now()
	_ = w.encoder.Encode(line)
}
