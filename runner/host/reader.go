package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// laneReader reads one lane's ledger incrementally.
type laneReader struct {
	host *Local
	id   string
	dir  store.LaneDir
	// ledger is nil until the first refresh.
	ledger *ledger.Reader
}

func (h *Local) newLaneReader(id string) *laneReader {
	return &laneReader{host: h, id: id, dir: h.store.LaneDir(id)}
}

// refresh reads the new events, and returns the lane. If visit is not nil, it receives each event.
// The first refresh may load the ledger's cache instead, and then visits no event.
func (r *laneReader) refresh(visit func(ledger.Event)) status.Lane {
	crashed, err := r.readEvents(visit)
	lane := status.Lane{
		LaneState:  r.ledger.State,
		Ref:        status.LaneRef{Host: r.host.repo.CommonDir, ID: r.id},
		Files:      laneFS{host: r.host, id: r.id},
		RecordsDir: string(r.dir),
	}
	lane.ID = r.id
	if err == nil && lane.Seq == 0 {
		err = fmt.Errorf("%s is empty", r.dir.LedgerPath())
	}
	if err != nil {
		lane.LedgerErr = addLedgerRemedy(err, cmp.Or(lane.Branch, git.LaneBranchPrefix+r.id))
		markEnded(&lane, ledger.StateFailed, ledger.Reason(ledger.FailureInternal), text.SingleLine(lane.LedgerErr.Error(), 500))
	} else if crashed {
		markEnded(&lane, ledger.StateCrashed, "", ledger.CrashDetail)
	}
	return lane
}

// readEvents reads to the end of the ledger. crashed means that the state is active and no process holds the lock.
func (r *laneReader) readEvents(visit func(ledger.Event)) (crashed bool, err error) {
	if r.ledger == nil {
		r.ledger, err = ledger.Load(r.dir.LedgerPath())
	} else {
		err = r.ledger.Read(visit)
	}
	// The lane may have ended normally between the read and the lock probe, so only a second read proves a crash.
	for err == nil && !crashed && r.ledger.State.State.IsActive() && !r.dir.IsLocked() {
		seq := r.ledger.State.Seq
		err = r.ledger.Read(visit)
		crashed = r.ledger.State.Seq == seq
	}
	return crashed, err
}

func addLedgerRemedy(err error, branch string) error {
	if errors.Is(err, ledger.ErrNewerFormat) {
		return err
	}
	return fmt.Errorf(`%w; repair that file, or continue from the lane's commits with: nightlane run --base %s "GOAL"`, err, branch)
}

// markEnded sets a state that the ledger does not record.
func markEnded(lane *status.Lane, state ledger.State, reason ledger.Reason, detail string) {
	lane.State = state
	lane.Reason = reason
	lane.Detail = detail
	lane.Process = ledger.Process{}
	lane.StepText = ""
	lane.CurrentStep = ledger.Step{}
}

// Follow implements [Host].
func (h *Local) Follow(ctx context.Context, id string, onEvents func(status.Lane, []ledger.Event) bool) (status.Lane, error) {
	reader := h.newLaneReader(id)
	reader.ledger = ledger.NewReader(reader.dir.LedgerPath())
	// The lock signals the exit of the lane's process immediately, so the poll can be slow.
	poller := Poller{Start: time.Now(), MinInterval: 10 * time.Millisecond, Wake: reader.dir.Unlocked()}
	for {
		var events []ledger.Event
		lane := reader.refresh(func(event ledger.Event) { events = append(events, event) })
		if !onEvents(lane, events) || !lane.State.IsActive() {
			return lane, lane.LedgerErr
		}
		if err := poller.Sleep(ctx); err != nil {
			return lane, err
		}
	}
}
