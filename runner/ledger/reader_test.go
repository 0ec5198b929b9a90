package ledger

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLoad_IgnoresIncompleteLastLine(t *testing.T) {
	path := createLedger(t, newIterationEvents(1, OutcomeCommitted)...).State.file.path
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	for size := range len(data) + 1 {
		requireNoError(t, os.WriteFile(path, data[:size], 0o600))
		lineCount := bytes.Count(data[:size], []byte("\n"))
		r, err := Load(path)
		if err != nil || r.State.Seq != lineCount {
			t.Fatalf("size %d: read %d of %d events: %v", size, r.State.Seq, lineCount, err)
		}
		if lineCount == 0 {
			continue
		}
		w, err := OpenWriter(path)
		requireNoError(t, err)
		appendEvents(t, w, Event{Type: EventNotice, Text: "two\nlines"})
		requireNoError(t, w.Close())
		requireNoError(t, r.Read(nil))
		if r.HasUnread() || r.State.Seq != lineCount+1 || !reflect.DeepEqual(r.State, w.State) {
			t.Fatalf("size %d:\nreader: %+v\nwriter: %+v", size, r.State, w.State)
		}
	}
}

func TestLoad_ReportsInvalidLineAndWriterPreservesIt(t *testing.T) {
	for line, expected := range map[string]string{
		`{"version":2,"seq":"three"}`: "newer Nightlane",
		`{"seq":9,"type":"stepped"}`:  "event 9 follows event 2",
		`{"seq":3,"type":"finished"}`: "incomplete",
		`garbage`:                     "ledger.jsonl:3",
	} {
		w := createLedger(t)
		path := w.State.file.path
		_, err := w.file.WriteString(line + "\n")
		requireNoError(t, err)
		if r, err := Load(path); err == nil || !strings.Contains(err.Error(), expected) || r.State.State != StateRunning {
			t.Errorf("%s: state = %s, error = %v; expected a running lane and %q", line, r.State.State, err, expected)
		}
		if _, err := OpenWriter(path); err == nil {
			t.Errorf("%s: OpenWriter succeeded", line)
		}
		if data, _ := os.ReadFile(path); !bytes.HasSuffix(data, []byte(line+"\n")) {
			t.Errorf("%s: OpenWriter removed the line", line)
		}
	}
}

func TestAppend_InvalidEventChangesNothing(t *testing.T) {
	w := createLedger(t)
	if err := w.Append(newFinishedEvent(5, OutcomeCommitted)); err == nil || w.State.Seq != 2 || w.HasUnread() {
		t.Errorf("error = %v, Seq = %d", err, w.State.Seq)
	}
}

// sequentialFS hides the Seek method of the files in FS.
type sequentialFS struct{ fs.FS }

func (s sequentialFS) Open(name string) (fs.File, error) {
	file, err := s.FS.Open(name)
	return struct{ fs.File }{file}, err
}

func TestNewFSReader_ReadsEventsAndDetails(t *testing.T) {
	w := createLedger(t, newDetailedEvent(1, OutcomeCommitted, ""), newDetailedEvent(2, OutcomeCommitted, ""))
	expected, historyErr := w.State.ReadHistory()
	data, readErr := os.ReadFile(w.State.file.path)
	requireNoError(t, errors.Join(historyErr, readErr))

	file := &fstest.MapFile{}
	files := fstest.MapFS{"lane/ledger.jsonl": file}
	for name, fsys := range map[string]fs.FS{"seekable": files, "sequential": sequentialFS{files}} {
		r := NewFSReader(fsys, "lane/ledger.jsonl")
		for _, size := range []int{len(data) / 2, len(data)} {
			file.Data = data[:size]
			requireNoError(t, r.Read(nil))
		}
		actual, err := r.State.ReadHistory()
		if err != nil || r.HasUnread() || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: history differs from the writer's; error = %v", name, err)
		}
	}
}
