package lanelist

import (
	"slices"

	"github.com/nightlane/nightlane/runner/status"
)

// request is an operation that the workstation waits for.
type request struct {
	// lane is zero if the operation belongs to no lane.
	lane     status.LaneRef
	activity string
}

// BeginRequest shows activity in the row of lane until the caller calls end.
func (l *List) BeginRequest(lane status.LaneRef, activity string) (end func()) {
	pending := &request{lane: lane, activity: activity}
	l.requests = append(l.requests, pending)
	l.markPendingRows()
	return func() {
		l.requests = slices.DeleteFunc(l.requests, func(other *request) bool { return other == pending })
		l.markPendingRows()
	}
}

// BeginNewLaneRequest is [List.BeginRequest] for an operation on a lane that has no row yet.
func (l *List) BeginNewLaneRequest() (end func()) { return l.BeginRequest(status.LaneRef{}, "") }

// HasPendingRequests reports whether any request has not ended. Quitting waits for all of them.
func (l *List) HasPendingRequests() bool { return len(l.requests) > 0 }

// markPendingRows sets Pending in each row to the activity of the lane's newest request.
func (l *List) markPendingRows() {
	for i := range l.rows {
		row := &l.rows[i]
		row.Pending = ""
		for _, pending := range l.requests {
			if pending.lane == row.Ref {
				row.Pending = pending.activity
			}
		}
	}
}
