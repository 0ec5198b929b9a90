package status

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/ledger"
)

// Totals aggregates the lanes of a repository.
type Totals struct {
	// Count is the number of lanes in each state. It omits archived lanes, unless they wait for an answer.
	Count map[ledger.State]int
	Usage ledger.Usage
	// PendingCount is set by the caller, from [SeenState.CountPending].
	PendingCount int
}

// SumTotals aggregates lanes, and the calls that belong to no lane.
func SumTotals(lanes []Lane, calls []ledger.AuxiliaryCall) Totals {
	totals := Totals{Count: map[ledger.State]int{}, Usage: ledger.SumUsageSince(calls, time.Time{})}
	for i := range lanes {
		lane := &lanes[i]
		if !lane.IsArchived() || lane.State == ledger.StateAsking {
			totals.Count[lane.State]++
		}
		totals.Usage = totals.Usage.Add(lane.Usage)
	}
	return totals
}

// FormatStateCounts returns a phrase such as "2 running" for each of [Totals.States].
func (t Totals) FormatStateCounts() (phrases []string) {
	for _, state := range t.States() {
		phrases = append(phrases, fmt.Sprintf("%d %s", t.Count[state], state))
	}
	return phrases
}

// States returns the states with at least one lane, in display order.
func (t Totals) States() (states []ledger.State) {
	for _, state := range []ledger.State{
		ledger.StateRunning, ledger.StateQueued, ledger.StateWaiting, ledger.StatePaused, ledger.StateAsking,
		ledger.StateCrashed, ledger.StateFailed, ledger.StateStopped, ledger.StateDone,
	} {
		if t.Count[state] > 0 {
			states = append(states, state)
		}
	}
	return states
}

// SumNightUsage returns the usage of lanes and calls since the start of the night that contains now.
func SumNightUsage(lanes []Lane, calls []ledger.AuxiliaryCall, now time.Time) ledger.Usage {
	start := budget.NightStart(now)
	total := ledger.SumUsageSince(calls, start)
	for i := range lanes {
		total = total.Add(lanes[i].UsageSince(start))
	}
	return total
}
