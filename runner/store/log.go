package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

// logSegmentBytes is the size of the head of a [Log], and the minimum size of the tail of a truncated one.
const logSegmentBytes = 512 << 10

// maxOmittedLineBytes limits the search for the end of the line at which a [Log] is truncated.
const maxOmittedLineBytes = 4 << 10

// Log writes the head and the tail of a program's output, without secrets, to a file of bounded size.
// The first write creates the file. An incomplete line is buffered until it ends, and the tail until [Log.Close].
type Log struct {
	path string
	file *os.File
	// pending is the output that has been neither written nor omitted.
	pending []byte
	// headBytes is how much of the output has been written.
	headBytes, omittedBytes int
	isHeadComplete          bool
	err                     error
}

// NewLog removes the file at path and returns a Log that writes there.
func NewLog(path string) *Log {
	_ = os.Remove(path)
	return &Log{path: path}
}

// Write always succeeds. [Log.Close] returns the first error.
func (l *Log) Write(data []byte) (int, error) {
	if l.file == nil && l.err == nil {
		l.file, l.err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	l.pending = append(l.pending, data...)
	if !l.isHeadComplete && (bytes.ContainsAny(data, "\r\n") || l.headBytes+len(l.pending) >= logSegmentBytes) {
		l.writeHead()
	}
	if len(l.pending) > 2*logSegmentBytes {
		l.omitOldest(len(l.pending) - logSegmentBytes)
	}
	return len(data), nil
}

// writeHead writes as much of the pending output as fits in the head and can be redacted.
func (l *Log) writeHead() {
	capacity := logSegmentBytes - l.headBytes
	l.isHeadComplete = len(l.pending) >= capacity
	output := string(l.pending[:min(len(l.pending), capacity)])
	length := secrets.FindRedactablePrefix(output)
	if l.err == nil {
		_, l.err = l.file.WriteString(secrets.Redact(output[:length]))
	}
	l.headBytes += length
	l.pending = append(l.pending[:0], l.pending[length:]...)
}

// omitOldest discards byteCount bytes of pending output, and the rest of a short line, which could be the end of a secret.
func (l *Log) omitOldest(byteCount int) {
	byteCount += bytes.IndexByte(l.pending[byteCount:byteCount+maxOmittedLineBytes], '\n') + 1
	l.omittedBytes += byteCount
	l.pending = append(l.pending[:0], l.pending[byteCount:]...)
}

// Close writes the buffered output and closes the file.
func (l *Log) Close() error {
	if l.file == nil {
		return l.err
	}
	tail := secrets.Redact(string(l.pending))
	if l.omittedBytes > 0 {
		tail = fmt.Sprintf("\n[%d bytes left out]\n", l.omittedBytes) + tail
	}
	_, err := l.file.WriteString(tail)
	return errors.Join(cmp.Or(l.err, err), l.file.Close())
}

// ReadExcerpt returns about maxBytes of the log at path, without control sequences or secrets.
// It returns "" if the log cannot be read: a program that prints nothing has no log file.
func ReadExcerpt(path string, maxBytes int) string {
	data, _ := os.ReadFile(path)
	return formatExcerpt(data, maxBytes)
}

// ReadExcerptFS is [ReadExcerpt] for the file name in fsys.
func ReadExcerptFS(fsys fs.FS, name string, maxBytes int) string {
	data, _ := fs.ReadFile(fsys, name)
	return formatExcerpt(data, maxBytes)
}

// formatExcerpt gives a third of maxBytes to the head, where compilers print the cause, and the rest to the tail.
func formatExcerpt(data []byte, maxBytes int) string {
	output := secrets.Redact(text.Clean(string(data)))
	if len(output) <= maxBytes {
		return output
	}
	headBytes := maxBytes / 3
	return text.Head(output, headBytes) + "\n[middle left out]\n" + text.Tail(output, maxBytes-headBytes)
}
