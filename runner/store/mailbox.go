package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

// CommandType is the operation that a [Command] requests.
type CommandType string

// Command types. The values are stored in mailbox files.
const (
	CommandPause  CommandType = "pause"
	CommandResume CommandType = "resume"
	CommandStop   CommandType = "stop"
	CommandKill   CommandType = "kill"
	CommandSteer  CommandType = "steer"
	// CommandRecord appends an event that originated outside the lane process, such as an answer.
	CommandRecord CommandType = "record"
)

// Command is a request to a lane. It stays in the lane's mailbox
// until the owner of the lane's lock has acknowledged it in the ledger.
type Command struct {
	// ID is the name of the command's file. IDs sort in the order of creation.
	ID        string      `json:"-"`
	Type      CommandType `json:"verb"`
	Text      string      `json:"text,omitempty"`
	Interrupt bool        `json:"now,omitempty"`
	// Event is the JSON-encoded ledger event of a [CommandRecord].
	Event    string           `json:"event,omitempty"`
	Settings *config.Settings `json:"settings,omitempty"`
	// Err is set if the command's file could not be read or decoded. Only ID is valid then.
	// The receiver must record the command as rejected and remove it.
	Err error `json:"-"`
}

func (d LaneDir) mailboxDir() string { return d.Path("mailbox") }

func (d LaneDir) commandPath(id string) string { return filepath.Join(d.mailboxDir(), id) }

// Enqueue writes command to the mailbox and returns its ID.
func (d LaneDir) Enqueue(command Command) (id string, err error) {
	if err := os.MkdirAll(d.mailboxDir(), 0o700); err != nil {
		return "", err
	}
	id = fmt.Sprintf("%d-%s", time.Now().UnixNano(), rand.Text()[:6])
	return id, WriteJSON(d.commandPath(id), command)
}

// ReadCommands returns the commands in the mailbox, oldest first. An unreadable command
// is returned with [Command.Err] set. The error is a [ReadError] if the mailbox cannot be listed.
func (d LaneDir) ReadCommands() ([]Command, error) {
	entries, err := os.ReadDir(d.mailboxDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, newReadError(d.mailboxDir(), err)
	}
	var commands []Command
	for _, entry := range entries {
		id := entry.Name()
		// A hidden file is a command that is still being written.
		if strings.HasPrefix(id, ".") || entry.IsDir() {
			continue
		}
		command := Command{ID: id}
		err := decodeFile(d.commandPath(id), &command)
		if errors.Is(err, fs.ErrNotExist) {
			continue // The command was removed after ReadDir.
		}
		if err != nil {
			command = Command{ID: id, Err: fmt.Errorf("read mailbox command %s: %w; send the command again", id, err)}
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// RemoveCommand removes the command with this id from the mailbox.
func (d LaneDir) RemoveCommand(id string) { _ = os.Remove(d.commandPath(id)) }
