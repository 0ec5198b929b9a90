package lane

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// Maximum lengths of text in events.
const (
	maxStepLength     = 200
	maxPathListLength = 500
	maxMessageLength  = 1000
)

// recorder appends events to the ledger, and keeps the history and the notes file consistent with it.
type recorder struct {
	// state points to the state of writer, so every component sees each event as soon as it is recorded.
	state *ledger.LaneState
	// history contains the finished iterations with their details.
	history  ledger.History
	writer   *ledger.Writer
	dir      store.LaneDir
	clock    *executor.Clock
	notifier *notifier
}

func (r *recorder) close() { _ = r.writer.Close() }

// recordEvent appends event with the current working time, and notifies the user if it adds a question.
func (r *recorder) recordEvent(event ledger.Event) error {
	event.ActiveDuration = r.clock.Elapsed()
	redactMessages(&event)
	questionCount := len(r.state.Questions)
	err := r.writer.Append(event)
	if len(r.state.Questions) > questionCount {
		r.notifier.notifyUser(notify.KindQuestion, strconv.Itoa(r.state.Seq), "question: "+r.state.Questions[questionCount].Text)
	}
	historyErr := r.history.Update(r.state)
	return errors.Join(err, historyErr)
}

// redactMessages removes secrets from the text in event that can quote a program's error. An agent's text is
// redacted when it is parsed. The other fields are the user's own, or are read back, and remain unchanged.
func redactMessages(event *ledger.Event) {
	if event.Type == ledger.EventNotice || event.Type == ledger.EventEnded || event.Type == ledger.EventStateChanged {
		event.Text = secrets.Redact(event.Text)
	}
	if event.Iteration != nil {
		event.Iteration.Detail = secrets.Redact(event.Iteration.Detail)
	}
}

// recordStep records the start of step. description is for display only.
func (r *recorder) recordStep(step ledger.Step, description string) error {
	return r.recordEvent(ledger.Event{Type: ledger.EventStepStarted, Step: step, Text: text.SingleLine(description, maxStepLength)})
}

// recordNotice records a message for the user.
func (r *recorder) recordNotice(format string, args ...any) error {
	return r.recordEvent(ledger.Event{Type: ledger.EventNotice, Text: text.SingleLine(fmt.Sprintf(format, args...), maxMessageLength)})
}

// recordNoticeOnce records message unless the lane already has an identical notice.
func (r *recorder) recordNoticeOnce(message string) error {
	message = text.SingleLine(secrets.Redact(message), maxMessageLength)
	if slices.ContainsFunc(r.state.Notices, func(notice ledger.Notice) bool { return notice.Text == message }) {
		return nil
	}
	return r.recordEvent(ledger.Event{Type: ledger.EventNotice, Text: message})
}

// finishIteration records the outcome of it, and then updates the notes. If the iteration has already finished,
// as when its retained work is shelved later, the new record replaces the earlier one.
func (r *recorder) finishIteration(it *ledger.Iteration) error {
	isReplacement := it.N <= len(r.state.Iterations)
	if !isReplacement {
		it.EndedAt = time.Now().UTC()
	}
	if err := r.recordEvent(ledger.Event{Type: ledger.EventIterationFinished, Iteration: it}); err != nil {
		return err
	}
	if isReplacement {
		return r.rewriteNotes()
	}
	return r.appendLastNote()
}

// appendLastNote appends the last iteration to the notes file, or rewrites the file if it cannot be opened.
func (r *recorder) appendLastNote() error {
	notes, err := os.OpenFile(r.dir.NotesPath(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return r.rewriteNotes()
	}
	_, err = notes.WriteString(brief.RenderLastNote(r.state))
	return errors.Join(err, notes.Close())
}

// rewriteNotes renders the notes file from the ledger. It does not sync the file, because every process renders it again.
func (r *recorder) rewriteNotes() error {
	return store.WriteCacheFile(r.dir.NotesPath(), []byte(brief.RenderNotes(r.state, r.history)))
}

// formatPaths formats a list of paths, which an agent may have named, for a message.
func formatPaths(paths []string) string {
	return text.SingleLine(text.JoinTruncated(paths, ", "), maxPathListLength)
}
