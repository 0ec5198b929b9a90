package agent

import (
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

// Parser reads the output of one call line by line, in bounded memory. It can start
// at any line, does not retain the slices passed to it, and is not safe for concurrent use.
type Parser interface {
	// Parse updates the parser's state from line and returns the events to display.
	// ok is false if line is not an event in the CLI's format.
	Parse(line []byte) (events []Event, ok bool)
	// Track is Parse without the cost of building events. Pass each line to only one of the two methods.
	Track(line []byte) (ok bool)
	// Progress returns the state of the call after the latest line.
	Progress() Progress
	// Outcome classifies the call after its process has exited.
	Outcome(Exit) Outcome
}

// Progress is the state of a call that may still be running.
type Progress struct {
	Usage ledger.Usage
	// Busy is true while a tool is known to be running, during which no output is expected.
	Busy bool
	// Retrying is true while the CLI waits for an unknown duration to retry a request.
	Retrying bool
	// Closed is true once the CLI has printed its final event.
	Closed bool
	// Overage is true if the subscription's quota is exhausted and further usage is billed.
	Overage bool
}

// Exit describes how the agent's process ended.
type Exit struct {
	// Code is the exit code: 128+n for signal n, and -1 if the exit was not observed.
	Code int
	// Stderr is the end of the process's standard error.
	Stderr string
	// At is the current time in the agent's time zone, in which the CLI may print reset times.
	At time.Time
}

// wasKilled reports whether the process was terminated externally, in which case its last error is not the cause.
func (e Exit) wasKilled() bool { return e.Code < 0 || e.Code > 128 }

// Outcome is the result of a call.
type Outcome struct {
	// Failure is empty if the CLI ended its turn normally, regardless of the content of Answer.
	Failure ledger.Failure
	// Detail is the provider's error message for Failure, as one sanitized line.
	Detail string
	// ResetAt is the time at which a usage limit resets, or zero if it is unknown.
	ResetAt time.Time
	// Overage is the final value of [Progress.Overage]. If it is true, ResetAt is set too.
	Overage bool
	Usage   ledger.Usage
	// Session is the session ID, which [Adapter.InteractiveArgs] accepts.
	Session string
	// Answer is a JSON object that has not been validated or sanitized, or nil.
	Answer []byte
	// DeniedTools are the tools that the CLI's own permissions denied.
	DeniedTools []ledger.Denial
}
