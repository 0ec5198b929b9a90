package control

import (
	"context"
	"io/fs"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui/uitest"
)

// fakeRunner records the last pause or resume. Its other methods must not be called.
type fakeRunner struct {
	LifecycleRunner
	call string
}

func (r *fakeRunner) Pause(context.Context, string) error {
	r.call = "pause"
	return nil
}

func (r *fakeRunner) Resume(_ context.Context, _ string, overrides []config.Override) error {
	r.call = "resume"
	for _, override := range overrides {
		r.call += " " + override.Key + "=" + override.Values[0]
	}
	return nil
}

func (*fakeRunner) FindLane(string) (status.Lane, error) { return status.Lane{}, nil }

// fakeHost submits every form at once.
type fakeHost struct{ uitest.Host }

func (*fakeHost) OpenForm(_ forms.Form, onSubmit func() tea.Cmd) tea.Cmd { return onSubmit() }

func (*fakeHost) ReloadHead() tea.Cmd { return nil }

func TestPauseKey_FollowsResumePolicy(t *testing.T) {
	reachLimit := func(lane *status.Lane) {
		lane.Settings.Limits.Iterations = 1
		lane.Iterations = []ledger.IterationSummary{{N: 1, Outcome: ledger.OutcomeCommitted}}
	}
	for _, tc := range []struct {
		name   string
		state  ledger.State
		modify func(*status.Lane)
		// expectedCall is empty if the key is disabled.
		expectedCall string
	}{
		{name: "running", state: ledger.StateRunning, expectedCall: "pause"},
		{name: "paused", state: ledger.StatePaused, expectedCall: "resume"},
		{name: "crashed", state: ledger.StateCrashed, expectedCall: "resume"},
		{name: "stopped at a limit", state: ledger.StateStopped, modify: reachLimit, expectedCall: "resume max_iterations=2"},
		{name: "done", state: ledger.StateDone},
		{name: "unreadable ledger", state: ledger.StateFailed, modify: func(lane *status.Lane) { lane.LedgerErr = fs.ErrPermission }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			lane := status.Lane{Ref: status.LaneRef{Host: "test", ID: "1-a"}}
			lane.State = tc.state
			if tc.modify != nil {
				tc.modify(&lane)
			}
			lanes := &lanelist.List{}
			lanes.SetRows([]panes.LaneRow{{Lane: lane}}, "")
			root, fake := &fakeHost{}, &fakeRunner{}
			requester := &lanelist.Requester{Ctx: t.Context(), Notifier: root, Finder: fake, Lanes: lanes}
			cfg := Config{Host: root, Keys: uitest.NewContext(t, nil).Keys, Lanes: lanes, Requester: requester}
			handler := (&Lifecycle{Config: cfg, Runner: fake}).Handlers()[keymap.Pause]
			if handler.DisabledReason() == "" {
				uitest.Run(handler.Run())
			}
			if fake.call != tc.expectedCall {
				t.Errorf("runner call = %q, expected %q", fake.call, tc.expectedCall)
			}
		})
	}
}
