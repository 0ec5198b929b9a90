package ledger

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ErrNewerFormat is returned for a ledger whose format version is greater than [FormatVersion].
var ErrNewerFormat = errors.New("the ledger was written by a newer Nightlane; upgrade to read it")

// Reader reads a ledger incrementally. It stops at the last newline, so it never
// parses a line that is still being written or that a crash left incomplete.
type Reader struct {
	// State is the result of applying every event read so far.
	State  LaneState
	offset int64
}

// NewReader returns a reader positioned before the first event of the ledger at path.
func NewReader(path string) *Reader {
	return &Reader{State: LaneState{file: ledgerFile{path: path}}}
}

// NewFSReader is like [NewReader] for the file name in fsys. The reader's State also reads iteration details from fsys.
func NewFSReader(fsys fs.FS, name string) *Reader {
	return &Reader{State: LaneState{file: ledgerFile{fsys: fsys, path: name}}}
}

// Read applies the events appended since the last call to r.State, and then passes each to visit, which may be nil.
// After an error, r.State reflects all events before the invalid one.
func (r *Reader) Read(visit func(Event)) error {
	file, err := r.State.file.openAt(r.offset)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		var event Event
		if err == nil {
			event, err = r.applyLine(line)
		}
		if err != nil {
			return fmt.Errorf("read %s:%d: %w", r.State.file.path, r.State.Seq+1, err)
		}
		if visit != nil {
			visit(event)
		}
	}
}

// applyLine parses and applies one event. On error it leaves r unchanged.
func (r *Reader) applyLine(line []byte) (Event, error) {
	event, err := parseEvent(line)
	if err != nil {
		return event, err
	}
	next := r.State
	if err := next.apply(event, r.offset); err != nil {
		return event, err
	}
	r.State = next
	r.offset += int64(len(line))
	return event, nil
}

func parseEvent(line []byte) (Event, error) {
	var event Event
	err := json.Unmarshal(line, &event)
	if err == nil {
		return event, nil
	}
	// A newer format may change the type of any field except the version. Report that, not the decoding error.
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(line, &header) == nil && header.Version > FormatVersion {
		return Event{}, newFormatError(header.Version)
	}
	return Event{}, err
}

func newFormatError(version int) error {
	return fmt.Errorf("%w (format %d; this build reads up to %d)", ErrNewerFormat, version, FormatVersion)
}

// HasUnread reports whether the ledger's size differs from the number of bytes read, or cannot be determined.
func (r *Reader) HasUnread() bool {
	info, err := r.State.file.stat()
	return err != nil || info.Size() != r.offset
}
