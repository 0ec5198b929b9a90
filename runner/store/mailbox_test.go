package store

import (
	"errors"
	"os"
	"slices"
	"testing"
)

func TestReadCommands_ReturnsCompleteCommandsInOrder(t *testing.T) {
	dir := LaneDir(t.TempDir())
	commands := []Command{{Type: CommandPause}, {Type: CommandSteer, Text: "a\nb", Interrupt: true}, {Type: CommandResume}}
	for i, command := range commands {
		id, err := dir.Enqueue(command)
		requireNoError(t, err)
		commands[i].ID = id
	}
	requireNoError(t, os.WriteFile(dir.commandPath(tempFilePrefix+"1"), []byte(`{"verb":"kill"}`), 0o600))
	dir.RemoveCommand(commands[0].ID)

	actual, err := dir.ReadCommands()
	requireNoError(t, err)
	if expected := commands[1:]; !slices.Equal(actual, expected) {
		t.Errorf("commands = %+v, expected %+v", actual, expected)
	}
}

func TestReadCommands_ReturnsCorruptCommandWithError(t *testing.T) {
	dir := LaneDir(t.TempDir())
	corruptID, err := dir.Enqueue(Command{Type: CommandKill})
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(dir.commandPath(corruptID), []byte(`{"verb":"kill","now":1}`), 0o600))
	_, err = dir.Enqueue(Command{Type: CommandPause})
	requireNoError(t, err)

	commands, err := dir.ReadCommands()
	requireNoError(t, err)
	if len(commands) != 2 {
		t.Fatalf("commands = %+v, expected 2", commands)
	}
	if corrupt := commands[0]; corrupt.ID != corruptID || corrupt.Err == nil || corrupt.Type != "" {
		t.Errorf("corrupt command = %+v, expected only an ID and an error", corrupt)
	}
	if valid := commands[1]; valid.Type != CommandPause || valid.Err != nil {
		t.Errorf("valid command = %+v, expected a pause", valid)
	}
}

func TestReadCommands_DistinguishesMissingFromUnreadableMailbox(t *testing.T) {
	dir := LaneDir(t.TempDir())
	if commands, err := dir.ReadCommands(); len(commands) > 0 || err != nil {
		t.Errorf("missing mailbox: commands = %+v, error = %v; expected neither", commands, err)
	}
	requireNoError(t, os.WriteFile(dir.mailboxDir(), nil, 0o600))
	var readErr *ReadError
	if _, err := dir.ReadCommands(); !errors.As(err, &readErr) {
		t.Errorf("mailbox is a file: error = %v, expected a ReadError", err)
	}
}
