// Package host gives access to the lanes of one repository on one machine.
// The commands and the workstation create, read, watch and control lanes only through a [Host].
package host

import (
	"context"
	"io/fs"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// Host stores and runs lanes. Its methods may block, and are safe for concurrent use.
type Host interface {
	// CreateLane assigns an id to the lane, stores it, and returns it once its process runs.
	// After a [PreconditionError], nothing was created.
	CreateLane(ctx context.Context, request CreateRequest) (status.Lane, error)
	// SendCommand returns once the ledger of lane id acknowledges command. It starts a process if command resumes the lane.
	SendCommand(ctx context.Context, id string, command store.Command) error
	// ListLaneIDs returns the id of every lane, oldest first.
	ListLaneIDs() ([]string, error)
	// ListLanes returns every lane, oldest first. A lane with an unreadable ledger has LedgerErr set.
	ListLanes() ([]status.Lane, error)
	// ReadLane returns lane id without querying git, so LandedIterations is empty.
	ReadLane(id string) status.Lane
	// Follow calls onEvents repeatedly with the new events of lane id, starting at the first event.
	// It returns when the lane has ended or onEvents returns false.
	Follow(ctx context.Context, id string, onEvents func(status.Lane, []ledger.Event) bool) (status.Lane, error)
	// Watch sends an update immediately, and then whenever a lane or its output changes.
	// A slow receiver gets only the latest update. The channel closes when ctx is done.
	Watch(ctx context.Context) <-chan Update
	// OpenFile opens the record file name of lane id.
	OpenFile(id, name string) (status.File, error)
}

// Update is a snapshot of all lanes, from [Host.Watch].
type Update struct {
	// Lanes is shared between updates, and must not be modified.
	Lanes []status.Lane
	// OutputOnly means that only transcripts and command logs changed since the previous update that was received.
	OutputOnly bool
	// Err is set if the lanes could not be listed. Lanes is then the last list that could be read.
	Err error
}

// PreconditionError means that the state of the repository prevents the creation of a lane.
type PreconditionError struct{ Message string }

func (e PreconditionError) Error() string { return e.Message }

// laneFS is the [fs.FS] of one lane's record files.
type laneFS struct {
	host Host
	id   string
}

func (f laneFS) Open(name string) (fs.File, error) { return f.host.OpenFile(f.id, name) }
