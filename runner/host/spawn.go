package host

import (
	"context"
	"fmt"
	"os"

	"github.com/nightlane/nightlane/runner/lane"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// LaneSubcommand is the hidden subcommand that runs a lane's process.
// The program must pass its two arguments to [RunLaneProcess].
const LaneSubcommand = "lane-process"

// lockDescriptor is the file descriptor on which a lane's process inherits the lane's lock.
const lockDescriptor = 3

// RunLaneProcess runs lane id, of the repository with the common git directory gitDir, until the lane ends.
func RunLaneProcess(gitDir, id string) error {
	lock, err := store.InheritLock(lockDescriptor)
	if err != nil {
		return fmt.Errorf("%s is an internal command, and needs the lane's lock on descriptor 3: %w", LaneSubcommand, err)
	}
	defer lock.Release()
	// The log cannot be created on a full disk. The lane must still start, to record that as its failure.
	_ = proc.RedirectOutput(store.New(gitDir).LaneDir(id).Path(lane.LogFile))
	return lane.Run(gitDir, id)
}

// spawn starts the process of lane id, transfers lock to it, and waits until the process has recorded its start.
func (h *Local) spawn(ctx context.Context, id string, lock store.Lock) (status.Lane, error) {
	gitDir := h.repo.CommonDir
	_, _, err := proc.Detach(gitDir, os.DevNull, []*os.File{lock.File}, LaneSubcommand, gitDir, id)
	// Release would unlock the child's descriptor too. Close leaves the lock with the child.
	lock.File.Close()
	if err != nil {
		return status.Lane{}, fmt.Errorf("start the process of %s: %w; try again with: nightlane resume %[1]s", id, err)
	}
	reader := h.newLaneReader(id)
	poller := NewPoller()
	for {
		current := reader.refresh(nil)
		if current.State == ledger.StateCrashed {
			return current, fmt.Errorf("the process of %s exited during startup; see %s", id, reader.dir.Path(lane.LogFile))
		}
		if current.Process.PID != 0 || !current.State.IsActive() {
			return current, current.LedgerErr
		}
		if err := poller.Sleep(ctx); err != nil {
			return current, err
		}
	}
}
