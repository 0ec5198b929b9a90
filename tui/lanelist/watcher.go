package lanelist

import (
	"time"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/status"
)

const (
	// activityInterval is the minimum time between reads of a lane's last activity. A user could not read faster changes.
	activityInterval = 200 * time.Millisecond
	// minSnapshotInterval is the minimum time between snapshots, so that busy lanes leave the update loop free for keys.
	minSnapshotInterval = 50 * time.Millisecond
)

// Snapshot is the lanes of a repository at one time.
type Snapshot struct {
	Lanes []status.Lane
	// Rows has one row for each lane. The receiver owns the slice.
	Rows []panes.LaneRow
	// OutputOnly is true if only the output of agents and gates has changed since the previous snapshot.
	OutputOnly bool
	// Err is set if the lanes could not be listed.
	Err error
}

// Watcher converts a host's updates to table rows. It is not safe for concurrent use.
type Watcher struct {
	updates <-chan host.Update
	latest  host.Update
	rows    map[status.LaneRef]*cachedRow
	// activityDue fires when a postponed read of a lane's activity is due. It is nil if none is postponed.
	activityDue    <-chan time.Time
	lastSnapshotAt time.Time
}

// cachedRow is the last row of a lane.
type cachedRow struct {
	row panes.LaneRow
	// activityReadAt and activityReadSize are the time and the transcript size at the last read of row.Activity.
	activityReadAt   time.Time
	activityReadSize int64
}

// NewWatcher returns a watcher that reads from updates.
func NewWatcher(updates <-chan host.Update) *Watcher {
	return &Watcher{updates: updates, rows: map[status.LaneRef]*cachedRow{}}
}

// Next blocks until the rows may have changed. It returns false once the channel of updates is closed.
func (w *Watcher) Next() (Snapshot, bool) {
	time.Sleep(minSnapshotInterval - time.Since(w.lastSnapshotAt))
	outputOnly := true
	select {
	case <-w.activityDue:
	case update, ok := <-w.updates:
		if !ok {
			return Snapshot{}, false
		}
		w.latest = update
		outputOnly = update.OutputOnly
	}
	w.activityDue = nil
	w.lastSnapshotAt = time.Now()
	rows := make([]panes.LaneRow, len(w.latest.Lanes))
	for i := range rows {
		rows[i] = w.buildRow(&w.latest.Lanes[i])
	}
	return Snapshot{Lanes: w.latest.Lanes, Rows: rows, OutputOnly: outputOnly, Err: w.latest.Err}, true
}

func (w *Watcher) buildRow(lane *status.Lane) panes.LaneRow {
	cached := w.rows[lane.Ref]
	if cached == nil || cached.row.LatestIteration().N != lane.LatestIteration().N {
		cached = &cachedRow{}
		w.rows[lane.Ref] = cached
	}
	row := &cached.row
	filesUnchanged := !lane.State.IsActive() && lane.Seq == row.Seq
	row.Lane = *lane
	if filesUnchanged {
		return *row
	}
	if info, err := lane.StatNotes(); err == nil {
		row.NotesVersion = info.ModTime().UnixNano() + info.Size()
	}
	row.GateLogSize = 0
	if !lane.CurrentStep.IsZero() {
		for _, run := range lane.ListGateRuns(lane.LatestIteration().N) {
			row.GateLogSize += run.Size
		}
	}
	if lane.Current != nil {
		if info, err := lane.StatTranscript(lane.Current.N); err == nil {
			row.LastOutputAt = info.ModTime()
			row.TranscriptVersion = info.Size()
		}
		w.refreshActivity(cached)
	}
	return *row
}

// refreshActivity reads the lane's last activity if its transcript has grown, at most once per [activityInterval].
func (w *Watcher) refreshActivity(cached *cachedRow) {
	row := &cached.row
	if cached.activityReadSize == row.TranscriptVersion {
		return
	}
	// All lanes align to multiples of the interval, so that their rows change in the same frame.
	if delay := time.Until(cached.activityReadAt.Truncate(activityInterval).Add(activityInterval)); delay > 0 {
		w.activityDue = time.After(delay)
		return
	}
	cached.activityReadAt = time.Now()
	cached.activityReadSize = row.TranscriptVersion
	if last, found := row.ReadLastActivity(); found {
		row.Activity = last.Text
		if last.Tool != "" {
			row.Activity = last.Tool + ": " + last.Text
		}
	}
}
