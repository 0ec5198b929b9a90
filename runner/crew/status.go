package crew

import (
	"cmp"
	"errors"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/status"
)

// Status describes a repository's crew and its backlog.
type Status struct {
	// PID is 0 if no crew is running.
	PID int
	// File is the path of the backlog.
	File     string
	Activity string
	Items    []Entry
}

// ReadStatus returns the status of the crew. lanes must have all lanes of the repository. It starts no process.
// If the crew's state or the backlog is unreadable, it returns the error and as much of the status as is known.
func ReadStatus(r *runner.Runner, lanes []status.Lane) (Status, error) {
	stored, stateErr := newStateFile(r).Load()
	result := Status{File: backlog.Path(r.Root())}
	if IsRunning(r) {
		result.PID = stored.Process.PID
		result.File = cmp.Or(stored.BacklogPath, result.File)
		result.Activity = stored.Activity
	}
	list, backlogErr := backlog.File(result.File).List()
	result.Items = buildEntries(list, indexLanesByItem(lanes, result.File), stored.Rejections)
	return result, errors.Join(stateErr, backlogErr)
}
