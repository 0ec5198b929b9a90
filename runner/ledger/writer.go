package ledger

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/killpoint"
)

// Writer appends events to a ledger and applies them to its State. The caller must hold the lane's lock.
type Writer struct {
	*Reader
	file *os.File
}

// OpenWriter opens or creates the ledger at path, reads it, and truncates an incomplete last line.
func OpenWriter(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	reader, err := Load(path)
	if err == nil {
		err = file.Truncate(reader.offset)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Writer{Reader: reader, file: file}, nil
}

// Append sets e.Seq and e.At, writes e and applies it to w.State. On error, the ledger and w.State are unchanged.
func (w *Writer) Append(e Event) error {
	e.Seq = w.State.Seq + 1
	e.At = time.Now().UTC()
	if e.Type == EventCreated {
		e.Version = FormatVersion
	}
	if e.Iteration != nil {
		// The state keeps this pointer, and the caller continues to modify its iteration.
		e.Iteration = new(*e.Iteration)
	}
	next := w.State
	if err := next.apply(e, w.offset); err != nil {
		return err
	}
	size, err := w.writeEvent(e)
	if err != nil {
		_ = w.file.Truncate(w.offset)
		return fmt.Errorf("append %q event to the ledger: %w", e.Type, err)
	}
	killpoint.After(string(e.Type))
	w.State = next
	w.offset += int64(size)
	return nil
}

// writeEvent writes e as one line, and returns the size of that line in bytes.
func (w *Writer) writeEvent(e Event) (int, error) {
	line, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	killpoint.BeforeLineWrite(w.file, line)
	size, err := w.file.Write(append(line, '\n'))
	if err == nil && e.requiresSync() {
		err = w.file.Sync()
	}
	return size, err
}

// requiresSync reports whether e must survive a power failure. Recovery either
// reconstructs the other events from git and the transcript, or does not need them.
func (e Event) requiresSync() bool {
	switch e.Type {
	case EventCreated, EventIterationFinished, EventEnded, EventArchived, EventRewound, EventMigrated:
		return true
	default:
		return e.Ack != ""
	}
}

// Close updates the cache file and closes the ledger.
func (w *Writer) Close() error {
	w.saveCache()
	return w.file.Close()
}
