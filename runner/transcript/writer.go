// Package transcript stores an agent's output as lines without secrets, and reads it back
// as pages of rows at a cost that does not depend on the size of the file.
package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/secrets"
)

const (
	// maxFileBytes is the size from which a transcript keeps only the end of further output.
	maxFileBytes = 64 << 20
	// overflowTailBytes is the minimum size of that end.
	overflowTailBytes = 512 << 10
	// sizeLimitMarker is the line that marks where a transcript reached maxFileBytes.
	sizeLimitMarker = `{"type":"nightlane.capped"}`
)

// Status is the state of a call according to its output.
type Status struct {
	agent.Progress
	// LastOutput is the time of the latest write, or the time at which the transcript was created.
	LastOutput time.Time
	// SkippedLines counts the lines that were neither blank nor events.
	SkippedLines int
}

// Writer stores an agent's output and passes it to a parser, in bounded memory.
// It is safe for concurrent use. No other code may use the parser until Close returns.
type Writer struct {
	// publishedStatus is a copy of status that can be read without mu.
	publishedStatus atomic.Pointer[Status]
	changed         chan struct{}

	// mu guards all of the following fields.
	mu                   sync.Mutex
	parser               agent.Parser
	splitter             lineSplitter
	file, timestampsFile *os.File
	status               Status
	// batch contains the lines to be appended to file, whose length is fileSize.
	batch           []byte
	fileSize        int64
	lastTimestampAt time.Time
	// After the file reaches sizeLimit, lines are buffered in overflow until the final event or Close.
	sizeLimit    int64
	limitReached bool
	overflow     tailBuffer
	closed       bool
	// err is the first write error.
	err error
}

// Create creates the transcript at path, replacing an existing file.
func Create(path string, parser agent.Parser) (*Writer, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	timestampsFile, err := os.OpenFile(getTimestampsPath(path), flags, 0o600)
	if err != nil {
		return nil, fmt.Errorf("create transcript: %w", err)
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create transcript: %w", err), timestampsFile.Close())
	}
	w := &Writer{
		changed:        make(chan struct{}, 1),
		parser:         parser,
		file:           file,
		timestampsFile: timestampsFile,
		sizeLimit:      maxFileBytes,
		status:         Status{LastOutput: time.Now()},
	}
	w.splitter.onLine = func(line []byte, _ int64) { w.addLine(line) }
	w.publishedStatus.Store(new(w.status))
	return w, nil
}

// Write fails only after Close. A disk error must not block the agent, so after
// one the Writer stops storing output but continues to parse it. Close returns the error.
func (w *Writer) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return 0, os.ErrClosed
	}
	w.status.LastOutput = time.Now()
	n, err := w.splitter.Write(data)
	w.writeBatch()
	w.publishStatus()
	return n, err
}

// StderrWriter returns a writer for the agent's standard error. It passes each line to
// translate, and adds every non-nil result to the transcript. translate may be nil.
func (w *Writer) StderrWriter(translate func(line []byte) []byte) io.Writer {
	if translate == nil {
		return io.Discard
	}
	return &lineSplitter{onLine: func(line []byte, _ int64) {
		event := translate(line)
		if event == nil {
			return
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.closed {
			w.status.LastOutput = time.Now()
			w.addLine(event)
			w.writeBatch()
			w.publishStatus()
		}
	}}
}

// addLine passes line to the parser and appends it to batch or overflow.
func (w *Writer) addLine(line []byte) {
	// Most lines after the limit are discarded, so drainTo redacts the remaining ones.
	if !w.limitReached {
		line = redactLine(line)
	}
	isEvent := w.parser.Track(line)
	if !isEvent && len(bytes.TrimSpace(line)) > 0 {
		w.status.SkippedLines++
	}
	if !w.limitReached && w.fileSize+int64(len(w.batch)+len(line)) >= w.sizeLimit {
		w.limitReached = true
		w.batch = append(w.batch, sizeLimitMarker+"\n"...)
	}
	if !w.limitReached {
		w.batch = appendLine(w.batch, line)
		return
	}
	w.overflow.addLine(line)
	// Write the final event immediately, so that crash recovery can find the result.
	if !w.status.Closed && w.parser.Progress().Closed {
		w.status.Closed = true
		w.batch = w.overflow.drainTo(w.batch)
	}
}

// writeBatch appends batch to the file, unless an earlier write failed.
func (w *Writer) writeBatch() {
	if len(w.batch) > 0 && w.err == nil {
		var timestampErr error
		if w.status.LastOutput.Sub(w.lastTimestampAt) >= minTimestampInterval {
			w.lastTimestampAt = w.status.LastOutput
			_, timestampErr = w.timestampsFile.Write(timestamp{offset: w.fileSize, receivedAt: w.lastTimestampAt}.encode())
		}
		_, writeErr := w.file.Write(w.batch)
		w.err = cmp.Or(writeErr, timestampErr)
	}
	w.fileSize += int64(len(w.batch))
	w.batch = w.batch[:0]
}

// publishStatus updates [Writer.Status] and signals [Writer.Changed].
// Call it after writeBatch, so that the file contains every line that the status reflects.
func (w *Writer) publishStatus() {
	w.status.Progress = w.parser.Progress()
	previous := w.publishedStatus.Swap(new(w.status))
	if previous.Usage != w.status.Usage || previous.Closed != w.status.Closed ||
		previous.Overage != w.status.Overage || previous.Retrying != w.status.Retrying {
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
}

// Status returns the latest status. It does not block during a write.
func (w *Writer) Status() Status { return *w.publishedStatus.Load() }

// Changed returns a channel that receives a value when Usage, Closed, Overage or Retrying changes.
// Notifications that have not been received are coalesced. The channel is never closed.
func (w *Writer) Changed() <-chan struct{} { return w.changed }

// Close writes all buffered output, including a last line without a newline, and
// returns the first write error. Further calls only return the same error.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.closed = true
		w.splitter.flush()
		w.batch = w.overflow.drainTo(w.batch)
		w.writeBatch()
		w.publishStatus()
		fileErr := w.file.Close()
		timestampsErr := w.timestampsFile.Close()
		w.err = cmp.Or(w.err, fileErr, timestampsErr)
	}
	if w.err != nil {
		return fmt.Errorf("store transcript: %w", w.err)
	}
	return nil
}

// tailBuffer keeps at least the last overflowTailBytes of the lines added to it, and discards older lines.
type tailBuffer struct{ older, newer []byte }

func (b *tailBuffer) addLine(line []byte) {
	if len(b.newer) >= overflowTailBytes {
		b.older, b.newer = b.newer, b.older[:0]
	}
	b.newer = appendLine(b.newer, line)
}

// drainTo appends the buffered lines, without secrets, to dst and empties the buffer.
func (b *tailBuffer) drainTo(dst []byte) []byte {
	for _, lines := range [][]byte{b.older, b.newer} {
		for line := range bytes.Lines(lines) {
			dst = appendLine(dst, redactLine(line[:len(line)-1]))
		}
	}
	b.older, b.newer = b.older[:0], b.newer[:0]
	return dst
}

// redactLine returns line as it is stored.
func redactLine(line []byte) []byte { return secrets.RedactLine(agent.RemoveFragmentText(line)) }

func appendLine(dst, line []byte) []byte { return append(append(dst, line...), '\n') }
