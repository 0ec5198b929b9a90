package lane

import (
	"encoding/json"
	"fmt"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// mailbox reads a lane's commands, and handles those that need no process.
type mailbox struct {
	state    *ledger.LaneState
	dir      store.LaneDir
	recorder *recorder
}

// dispatchCommands passes each pending command to handle, and then removes it. handle must either acknowledge the
// command in the ledger or return an error, which leaves that command and the later ones in the mailbox.
func (m *mailbox) dispatchCommands(handle func(store.Command) error) error {
	commands, err := m.dir.ReadCommands()
	if err != nil {
		return err
	}
	for _, command := range commands {
		switch {
		case command.ID == m.state.LastAck:
			// A crash came between the acknowledgement and the removal.
		case command.Err != nil:
			err = m.rejectCommand(command, command.Err.Error())
		default:
			err = handle(command)
		}
		if err != nil {
			return err
		}
		m.dir.RemoveCommand(command.ID)
	}
	return nil
}

// recordCommand handles a command whose only effect is an event in the ledger. It rejects unknown commands.
func (m *mailbox) recordCommand(command store.Command) error {
	switch command.Type {
	case store.CommandSteer:
		return m.recorder.recordEvent(ledger.Event{Type: ledger.EventSteered, Text: command.Text, Ack: command.ID})
	case store.CommandRecord:
		return m.recordEmbeddedEvent(command)
	default:
		reason := fmt.Sprintf("the lane's process is too old to support the command %q; stop and resume the lane", command.Type)
		return m.rejectCommand(command, reason)
	}
}

// recordEmbeddedEvent records the event that a [store.CommandRecord] contains.
func (m *mailbox) recordEmbeddedEvent(command store.Command) error {
	var event ledger.Event
	if err := json.Unmarshal([]byte(command.Event), &event); err != nil {
		return m.rejectCommand(command, err.Error())
	}
	if event.Type == ledger.EventAnswered {
		if question, found := m.state.FindQuestion(event.Reply.N); !found || !question.IsOpen() {
			return m.rejectCommand(command, "the question has already been answered")
		}
	}
	event.Ack = command.ID
	return m.recorder.recordEvent(event)
}

// rejectCommand acknowledges command without acting on it. The sender reports a non-empty reason as an error.
func (m *mailbox) rejectCommand(command store.Command, reason string) error {
	return m.recorder.recordEvent(ledger.Event{Type: ledger.EventCommandRejected, Text: reason, Ack: command.ID})
}

// applySettings records the new settings of a resume command, if it has any.
func (m *mailbox) applySettings(command store.Command) error {
	if command.Settings == nil {
		return nil
	}
	return m.recorder.recordEvent(ledger.Event{Type: ledger.EventConfigured, Settings: command.Settings})
}
