package lane

import (
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

func TestCountBackoffFailures(t *testing.T) {
	tests := []struct {
		name      string
		failures  []ledger.Failure
		resumedAt int
		expected  int
	}{
		{"no iterations", nil, 0, 0},
		{"consecutive failures", []ledger.Failure{ledger.FailureTransient, "", ledger.FailureRateLimit, ledger.FailureTransient}, 0, 2},
		{"usage limit ends the streak", []ledger.Failure{ledger.FailureTransient, ledger.FailureUsageLimit}, 0, 0},
		{"resume resets the count", []ledger.Failure{ledger.FailureTransient, ledger.FailureTransient}, 1, 1},
	}
	for _, test := range tests {
		state := &ledger.LaneState{ResumedAtIteration: test.resumedAt}
		for _, failure := range test.failures {
			state.Iterations = append(state.Iterations, ledger.IterationSummary{Failure: failure})
		}
		if actual := countBackoffFailures(state); actual != test.expected {
			t.Errorf("%s: count = %d, expected %d", test.name, actual, test.expected)
		}
	}
}

func TestWaitForProvider_EndsLaneBeyondMaxWait(t *testing.T) {
	scheduler := newTestWorker(newTestCore(t)).scheduler
	for failure, expected := range map[ledger.Failure]ledger.State{
		ledger.FailureUsageLimit: ledger.StateStopped,
		ledger.FailureTransient:  ledger.StateFailed,
	} {
		err := scheduler.waitForProvider(time.Now().Add(100*time.Hour), failure, "refused")
		_ = requireStop(t, err, expected, ledger.Reason(failure))
	}
}

func TestWaitForAgent_ResumeAllowsOneCallAtUsageLimit(t *testing.T) {
	c := newTestCore(t)
	scheduler := newTestWorker(c, WakeSignal).scheduler
	requireNoError(t, budget.RecordUsageLimit("claude", "limit reached", time.Now().Add(time.Hour)))
	assertAgent := func(expected string) {
		t.Helper()
		if actual, err := scheduler.waitForAgent(ledger.RoleWork); err != nil || actual.Agent != expected {
			t.Errorf("waitForAgent = %q, %v; expected %q", actual.Agent, err, expected)
		}
	}
	assertAgent("codex")

	requireNoError(t, scheduler.handleUnusableAgent(ledger.RoleWork, "codex", ledger.FailureAuth, "signed out"))
	enqueueCommand(t, c, store.Command{Type: store.CommandResume})
	assertAgent("claude")
	if scheduler.ignoreUsageLimit {
		t.Error("ignoreUsageLimit is still set after one call")
	}
}

func TestHandleUnusableAgent_PrimaryAgentFailsLane(t *testing.T) {
	err := newTestWorker(newTestCore(t)).scheduler.handleUnusableAgent(ledger.RoleWork, "claude", ledger.FailureAuth, "signed out")
	_ = requireStop(t, err, ledger.StateFailed, ledger.Reason(ledger.FailureAuth))
}
