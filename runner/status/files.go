package status

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
)

// File is an open record file of a lane.
type File interface {
	fs.File
	io.ReaderAt
}

// maxPageBytes exceeds the size of any brief or command log.
const maxPageBytes = 4 << 20

func transcriptName(n int) string { return store.IterationFileName(n, store.TranscriptSuffix) }

func (l Lane) openFile(name string) (File, error) {
	file, err := l.Files.Open(name)
	if err != nil {
		return nil, err
	}
	return file.(File), nil
}

// ReadGoal returns the lane's goal as the user wrote it.
func (l Lane) ReadGoal() (string, error) {
	file, err := l.openFile(store.GoalFile)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return text.Read(file)
}

// NotesPath returns the path of the notes on the lane's host. It is for display only.
func (l Lane) NotesPath() string { return store.LaneDir(l.RecordsDir).NotesPath() }

// StatNotes returns the size and modification time of the notes.
func (l Lane) StatNotes() (fs.FileInfo, error) { return fs.Stat(l.Files, store.NotesFile) }

// ReadNotes returns the lane's notes as Markdown.
func (l Lane) ReadNotes() (string, error) {
	notes, _, err := l.ReadNotesTail(math.MaxInt64)
	return notes, err
}

// ReadNotesTail returns at most maxBytes from the end of the notes. complete is false if earlier text was omitted.
func (l Lane) ReadNotesTail(maxBytes int64) (notes string, complete bool, err error) {
	file, err := l.openFile(store.NotesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", true, nil
	}
	if err != nil {
		return "", true, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", true, err
	}
	data := make([]byte, min(info.Size(), maxBytes))
	_, err = file.ReadAt(data, info.Size()-int64(len(data)))
	return text.Clean(string(data)), info.Size() <= maxBytes, err
}

// ReadBrief returns the brief of iteration n, or "" if it has not been written.
func (l Lane) ReadBrief(n int) string {
	return store.ReadExcerptFS(l.Files, store.IterationFileName(n, store.BriefSuffix), maxPageBytes)
}

// ReadLog returns the output of a command, or "" if the command printed nothing.
func (l Lane) ReadLog(run GateRun) string {
	return store.ReadExcerptFS(l.Files, run.LogName, maxPageBytes)
}

// StatTranscript returns the size and modification time of the transcript of iteration n.
func (l Lane) StatTranscript(n int) (fs.FileInfo, error) {
	return fs.Stat(l.Files, transcriptName(n))
}

// OpenRawTranscript opens the unparsed agent output of iteration n.
func (l Lane) OpenRawTranscript(n int) (File, error) { return l.openFile(transcriptName(n)) }

// OpenTranscript opens the agent output of iteration n, with the parser of that iteration's agent.
func (l Lane) OpenTranscript(n int) (*transcript.Reader, error) {
	it, _ := l.Iteration(n)
	adapter, known := agent.ForSettings(l.Settings, it.Agent)
	if !known {
		return nil, fmt.Errorf("agent %q is unknown to this build; print its raw output with: nightlane logs %d --raw", it.Agent, l.Number())
	}
	return transcript.Open(l.Files, transcriptName(n), adapter)
}

// ReadLastActivity returns the latest transcript row that shows what the agent of the current iteration is doing.
// Paths in the row are relative to the worktree.
func (l Lane) ReadLastActivity() (row transcript.Row, found bool) {
	if l.Current == nil {
		return row, false
	}
	adapter, known := agent.ForSettings(l.Settings, l.Current.Agent)
	if !known {
		return row, false
	}
	row, found = transcript.ReadLastActivity(l.Files, transcriptName(l.Current.N), adapter)
	row.Event = row.WithRelativePaths(l.Worktree)
	return row, found
}

// FindLatestSession returns the id of the lane's latest agent session, or "".
// For an iteration that is still running, adapter parses the id from the transcript.
func (l Lane) FindLatestSession(adapter agent.Adapter) string {
	latest := l.LatestIteration()
	if latest.Session != "" {
		return latest.Session
	}
	parser := adapter.NewParser()
	if transcript.Replay(l.Files, transcriptName(latest.N), parser) == nil {
		if session := parser.Outcome(agent.Exit{Code: -1}).Session; session != "" {
			return session
		}
	}
	return l.LastFinished().Session
}
