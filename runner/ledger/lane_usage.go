package ledger

import (
	"iter"
	"time"
)

// CallUsages yields the time and the usage of each agent call of the lane, in any role.
// It omits the iterations that the lane inherited through a fork.
func (l *LaneState) CallUsages() iter.Seq2[time.Time, Usage] {
	return func(yield func(time.Time, Usage) bool) {
		for i := range l.Iterations {
			if it := &l.Iterations[i]; it.SourceLane == "" && !yield(it.EndedAt, it.Usage) {
				return
			}
		}
		if l.Current != nil && !yield(l.UpdatedAt, l.Current.Usage) {
			return
		}
		for i := range l.AuxiliaryCalls {
			if call := &l.AuxiliaryCalls[i]; !yield(call.At, call.Usage) {
				return
			}
		}
	}
}

// UsageSince returns the lane's usage at or after since.
func (l *LaneState) UsageSince(since time.Time) (total Usage) {
	if !l.CreatedAt.Before(since) {
		return l.Usage
	}
	for at, usage := range l.CallUsages() {
		if !at.Before(since) {
			total = total.Add(usage)
		}
	}
	return total
}

// SumUsageSince returns the total usage of the calls that started at or after since.
func SumUsageSince(calls []AuxiliaryCall, since time.Time) (total Usage) {
	for i := range calls {
		if !calls[i].At.Before(since) {
			total = total.Add(calls[i].Usage)
		}
	}
	return total
}

// SessionUsage returns the total usage of the lane's calls in one agent session. history contains the finished iterations.
func (l *LaneState) SessionUsage(session string, history History) (total Usage) {
	add := func(callSession string, usage Usage) {
		if callSession == session {
			total = total.Add(usage)
		}
	}
	for i := range history {
		add(history[i].Session, history[i].Usage)
	}
	for i := range l.AuxiliaryCalls {
		add(l.AuxiliaryCalls[i].Session, l.AuxiliaryCalls[i].Usage)
	}
	if l.Current != nil {
		add(l.Current.Session, l.Current.Usage)
	}
	return total
}

// UsageByRole returns the total usage of the lane's calls for each role.
func (l *LaneState) UsageByRole() map[Role]Usage {
	totals := map[Role]Usage{}
	add := func(role Role, usage Usage) { totals[role] = totals[role].Add(usage) }
	for i := range l.Iterations {
		add(l.Iterations[i].Role, l.Iterations[i].Usage)
	}
	for i := range l.AuxiliaryCalls {
		add(l.AuxiliaryCalls[i].Role, l.AuxiliaryCalls[i].Usage)
	}
	if l.Current != nil {
		add(l.Current.Role, l.Current.Usage)
	}
	return totals
}
