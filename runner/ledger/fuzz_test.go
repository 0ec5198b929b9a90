package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// FuzzLedger takes the fields of one event on each line. It adds the sequence numbers, so that mutated events pass validation.
func FuzzLedger(f *testing.F) {
	f.Add([]byte(`"type":"began","iteration":{"n":1}
"type":"committing","iteration":{"n":1,"commit":"c"}
"type":"finished","iteration":{"n":1,"outcome":"committed","commit":"c","question":{"text":"?"}}
"type":"ended","state":"done"`), uint16(200))
	for _, eventType := range []EventType{
		EventAnswered, EventQuestionRedrafted, EventRewound, EventAuxiliaryCallStarted, EventAuxiliaryCallFinished,
		EventEvidenceRecorded, EventConfirmationRequested, EventGateOverridden, EventSteered, EventBranchMoved,
		EventBaseChanged, EventInitialTreeSet, EventArchived, EventStateChanged, EventBaselined, EventPullRequestMerged,
	} {
		f.Add(fmt.Appendf(nil, `"type":"finished","iteration":{"n":1}
"type":%q,"n":2,"reply":{"n":2},"consult":{"n":2},"evidence":{},"iteration":{"n":2}`, eventType), uint16(90))
	}
	f.Fuzz(func(t *testing.T, events []byte, prefixSize uint16) {
		data := []byte(`{"version":1,"seq":1,"type":"created","spec":{"id":"1-a"}}` + "\n")
		for i, event := range bytes.Split(events, []byte("\n")) {
			data = fmt.Appendf(data, `{"seq":%d,%s}`+"\n", i+2, event)
		}
		path := filepath.Join(t.TempDir(), "ledger.jsonl")
		prefix := data[:int(prefixSize)%len(data)]
		requireNoError(t, os.WriteFile(path, prefix, 0o600))
		incremental := NewReader(path)
		_ = incremental.Read(nil)
		earlierCopy := incremental.State
		earlierJSON, _ := json.Marshal(earlierCopy)
		if earlierCopy.Seq > bytes.Count(prefix, []byte("\n")) {
			t.Error("an incomplete line was read")
		}

		requireNoError(t, os.WriteFile(path, data, 0o600))
		complete := NewReader(path)
		readErr := complete.Read(nil)
		if err := incremental.Read(nil); (err == nil) != (readErr == nil) || !reflect.DeepEqual(incremental.State, complete.State) {
			t.Errorf("incremental read: %+v (%v)\nsingle read: %+v (%v)", incremental.State, err, complete.State, readErr)
		}
		if currentJSON, _ := json.Marshal(earlierCopy); !bytes.Equal(currentJSON, earlierJSON) {
			t.Error("later events changed an earlier copy")
		}
		// Viewers call these methods even if the ledger is invalid, so they must not panic.
		complete.State.Commits()
		complete.State.OpenQuestions()
		complete.State.LimitReached()
		complete.State.ChangesRequested()
		complete.State.GateSummary()

		w, writerErr := OpenWriter(path)
		if writerErr == nil {
			requireNoError(t, w.Close())
		}
		if actual, _ := os.ReadFile(path); (writerErr == nil) != (readErr == nil) || !bytes.Equal(actual, data) {
			t.Errorf("writer error = %v, reader error = %v, ledger = %q", writerErr, readErr, actual)
		}
	})
}
