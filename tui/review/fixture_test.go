package review

import (
	"context"
	"fmt"
	"reflect"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
	"github.com/nightlane/nightlane/tui/ui/uitest"
)

// newLane returns a finished lane with one iteration for each of outcomes.
func newLane(id string, outcomes ...ledger.Outcome) panes.LaneRow {
	var row panes.LaneRow
	row.ID = id
	row.Ref = status.LaneRef{Host: "test", ID: id}
	row.State = ledger.StateDone
	for i, outcome := range outcomes {
		iteration := ledger.IterationSummary{N: i + 1, Outcome: outcome}
		switch outcome {
		case ledger.OutcomeCommitted:
			iteration.Commit = fmt.Sprintf("%s-commit-%d", id, i+1)
		case ledger.OutcomeShelved:
			iteration.Shelf = fmt.Sprintf("%s-shelf-%d", id, i+1)
		default:
		}
		row.Iterations = append(row.Iterations, iteration)
	}
	return row
}

// newMixedLane returns a lane with commits in iterations 1 and 4, nothing in 2, and a shelved attempt in 3.
func newMixedLane(id string) panes.LaneRow {
	return newLane(id, ledger.OutcomeCommitted, ledger.OutcomeRepairing, ledger.OutcomeShelved, ledger.OutcomeCommitted)
}

type fakeHost struct {
	uitest.Host
	checkoutHead string
	refreshCount int
}

func (h *fakeHost) CheckoutHead() string { return h.checkoutHead }

func (h *fakeHost) RefreshAfterLanding() tea.Cmd {
	h.refreshCount++
	return nil
}

// fakeRunner predicts that every iteration applies cleanly, and records its requests.
type fakeRunner struct {
	targetErr   error
	predictions []predictionRequest
	diffs       []status.CommitRange
}

func (r *fakeRunner) Diff(_ context.Context, commits status.CommitRange, _ int) (git.Patch, error) {
	r.diffs = append(r.diffs, commits)
	return git.Patch{}, nil
}

func (r *fakeRunner) ResolveTarget([]status.Lane, string) (string, error) { return "main", r.targetErr }

func (r *fakeRunner) Predict(
	_ context.Context, others []string, lane status.Lane, _ string, picked []int, found func(int, landing.Prediction),
) error {
	r.predictions = append(r.predictions, predictionRequest{lane: lane, picks: picked, otherCommits: others})
	for _, iteration := range lane.Iterations {
		found(iteration.N, landing.Prediction{Commit: iteration.Commit})
	}
	return nil
}

// fixture is an open review of the first of its lanes.
type fixture struct {
	*Screen
	t      *testing.T
	host   *fakeHost
	runner *fakeRunner
	// transcriptIteration is the argument of the last call to Config.ShowTranscript.
	transcriptIteration int
}

func newFixture(t *testing.T, rows ...panes.LaneRow) *fixture {
	t.Helper()
	f := &fixture{t: t, host: &fakeHost{}, runner: &fakeRunner{}}
	lanes := &lanelist.List{}
	lanes.SetRows(rows, rows[0].ID)
	focus := &ui.Focus{}
	focus.SetTabs(&ui.Tab{Scope: keymap.ScopeLanes, Slot: ui.SlotTop}, &ui.Tab{Scope: keymap.ScopeLive, Slot: ui.SlotMain})
	f.Screen = NewScreen(Config{
		Ctx:    t.Context(),
		Host:   f.host,
		Runner: f.runner,
		Keys:   uitest.NewContext(t, nil).Keys,
		Lanes:  lanes,
		Focus:  focus,
		ShowTranscript: func(iteration int) {
			f.transcriptIteration = iteration
			focus.SetScope(keymap.ScopeLive)
		},
	})
	f.Open()
	return f
}

func (f *fixture) newContext() ui.Context { return uitest.NewContext(f.t, f.Lanes.Selected()) }

// pressKeys dispatches each key as the root model does. It returns why the first disabled key is disabled, or "".
func (f *fixture) pressKeys(keys ...string) (disabledReason string) {
	for _, key := range keys {
		binding, _ := f.Keys.Lookup(key, f.Focus.Scope())
		if motion, isMotion := ui.Motions()[binding.Action]; isMotion {
			f.Focus.Current().Content.Move(f.newContext(), motion)
			continue
		}
		handler := f.Handlers()[binding.Action]
		if handler.DisabledReason != nil && handler.DisabledReason() != "" {
			return handler.DisabledReason()
		}
		uitest.Run(handler.Run())
	}
	return ""
}

func assertEqual[T any](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s = %+v, expected %+v", name, actual, expected)
	}
}
