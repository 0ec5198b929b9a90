package review

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/ui"
	"github.com/nightlane/nightlane/tui/ui/uitest"
)

// fakeDraft is a [Draft] and its own [DraftBuilder]. It records each call that changes it.
type fakeDraft struct {
	conflictFiles                          []string
	buildErr, agentErr, verifyErr, landErr error
	// landedLanes is the result of ListLanes.
	landedLanes []status.Lane
	calls       []string
}

func (d *fakeDraft) BuildDraft(string, []string, forms.LandInput) (Draft, error) {
	if d.buildErr != nil {
		return nil, d.buildErr
	}
	return d, nil
}

func (d *fakeDraft) ListLanes() ([]status.Lane, error) { return d.landedLanes, nil }

func (d *fakeDraft) Describe() panes.Landing {
	view := panes.Landing{Branch: "main"}
	if len(d.conflictFiles) > 0 {
		view.Conflict = &landing.Conflict{Files: slices.Clone(d.conflictFiles)}
	}
	return view
}

func (d *fakeDraft) resolveFirstFile(call string) error {
	d.calls = append(d.calls, call)
	d.conflictFiles = d.conflictFiles[1:]
	return nil
}

func (d *fakeDraft) ResolveWithSide(file string, side landing.Side) error {
	if side == landing.SideOurs {
		return d.resolveFirstFile("ours " + file)
	}
	return d.resolveFirstFile("theirs " + file)
}

func (d *fakeDraft) ResolveWithAgent(context.Context) (string, error) {
	if d.agentErr != nil {
		return "", d.agentErr
	}
	return "kept both", d.resolveFirstFile("agent")
}

func (d *fakeDraft) EditConflict(string) (*exec.Cmd, func() error, error) {
	return nil, nil, errors.New("binary file")
}

func (d *fakeDraft) SkipPick() error { return d.resolveFirstFile("skip") }

func (d *fakeDraft) Verify(_ context.Context, progress func(string)) ([]executor.Step, error) {
	d.calls = append(d.calls, "verify")
	progress("go test")
	return nil, d.verifyErr
}

func (d *fakeDraft) Land() (string, error) {
	d.calls = append(d.calls, "land")
	return "Landed", d.landErr
}

func (d *fakeDraft) Close() { d.calls = append(d.calls, "close") }

// openLanding submits the land form for draft. The returned command builds the draft.
func openLanding(f *fixture, draft *fakeDraft) (*landingModal, tea.Cmd) {
	lander := &Lander{Ctx: f.Ctx, Host: f.host, Builder: draft, Keys: f.Keys, Lanes: f.Lanes, Picks: f.Screen}
	lander.Handlers()[keymap.Land].Run()
	build := f.host.SubmitForm()
	c := f.newContext()
	lander.modal.Resize(c.Theme, c.Size)
	return lander.modal, build
}

func newKeyPress(key string) tea.KeyPressMsg {
	switch key {
	case "enter":
		return tea.KeyPressMsg{Code: tea.KeyEnter}
	case "esc":
		return tea.KeyPressMsg{Code: tea.KeyEscape}
	}
	return tea.KeyPressMsg{Code: rune(key[0]), Text: key}
}

func listHintKeys(modal ui.Modal) string {
	var keys []string
	hints, pinned := modal.Hints()
	for _, hint := range slices.Concat(hints, pinned) {
		keys = append(keys, hint.Key)
	}
	return strings.Join(keys, " ")
}

func TestLandingModal_Transitions(t *testing.T) {
	failure := errors.New("failure")
	const conflictHints, failedHints = "o t e a d esc", "r ↑/↓ esc"
	for _, tc := range []struct {
		name  string
		draft fakeDraft
		keys  []string

		state    landingState
		calls    []string
		hints    string
		hasError bool
	}{
		{name: "clean draft is verified", state: stateVerified, calls: []string{"verify"}, hints: "enter esc"},
		{
			name: "failed build cannot be verified or landed", draft: fakeDraft{buildErr: failure}, keys: []string{"r", "enter"},
			state: stateFailed, hints: "esc", hasError: true,
		},
		{
			name: "failed verification can be repeated but not landed", draft: fakeDraft{verifyErr: failure}, keys: []string{"enter", "r"},
			state: stateFailed, calls: []string{"verify", "verify"}, hints: failedHints, hasError: true,
		},
		{
			name: "failed landing requires another verification", draft: fakeDraft{landErr: failure}, keys: []string{"enter", "enter"},
			state: stateFailed, calls: []string{"verify", "land"}, hints: failedHints, hasError: true,
		},
		{
			name: "conflict blocks verification and landing", draft: fakeDraft{conflictFiles: []string{"x"}}, keys: []string{"enter", "r"},
			state: stateConflict, hints: conflictHints,
		},
		{
			name: "last resolution starts verification", draft: fakeDraft{conflictFiles: []string{"w", "x", "y", "z"}}, keys: []string{"o", "t", "a", "d"},
			state: stateVerified, calls: []string{"ours w", "theirs x", "agent", "skip", "verify"}, hints: "enter esc",
		},
		{
			name: "agent error keeps the conflict", draft: fakeDraft{conflictFiles: []string{"x"}, agentErr: failure}, keys: []string{"a"},
			state: stateConflict, hints: conflictHints, hasError: true,
		},
		{
			name: "editor error keeps the conflict", draft: fakeDraft{conflictFiles: []string{"x"}}, keys: []string{"e"},
			state: stateConflict, hints: conflictHints, hasError: true,
		},
		{
			name: "conflict keys do nothing without a conflict", keys: []string{"o", "d"},
			state: stateVerified, calls: []string{"verify"}, hints: "enter esc",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			modal, build := openLanding(newFixture(t, newMixedLane("a")), &tc.draft)
			uitest.Run(build)
			for _, key := range tc.keys {
				uitest.Run(modal.Update(newKeyPress(key)))
			}
			assertEqual(t, "state", modal.state, tc.state)
			assertEqual(t, "calls", tc.draft.calls, tc.calls)
			assertEqual(t, "hints", listHintKeys(modal), tc.hints)
			assertEqual(t, "has error", modal.view.Err != nil, tc.hasError)
			assertEqual(t, "activity", modal.view.Activity, "")
		})
	}
}

func TestLandingModal_LandsPicks(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("*")
	draft := &fakeDraft{landedLanes: f.Lanes.Lanes()}
	draft.landedLanes[0].LandedIterations = []int{1}
	modal, build := openLanding(f, draft)
	uitest.Run(build)
	uitest.Run(modal.Update(newKeyPress("enter")))

	assertEqual(t, "calls", draft.calls, []string{"verify", "land", "close"})
	assertEqual(t, "top modal", f.host.TopModal(), nil)
	assertEqual(t, "notice", f.host.Notice, panes.Notice{Level: panes.NoticeSuccess, Text: "Landed"})
	assertEqual(t, "picks", f.PickNames(), nil)
	assertEqual(t, "landed iterations", f.Lanes.Selected().LandedIterations, []int{1})
	assertEqual(t, "refresh count", f.host.refreshCount, 1)
}

func TestLandingModal_CancelClosesDraftAndKeepsPicks(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("space")
	draft := &fakeDraft{}
	modal, build := openLanding(f, draft)
	uitest.Run(build)
	uitest.Run(modal.Update(newKeyPress("esc")))
	modal.lander.Close()

	assertEqual(t, "calls", draft.calls, []string{"verify", "close"})
	assertEqual(t, "top modal", f.host.TopModal(), nil)
	assertEqual(t, "picks", f.PickNames(), []string{"a:1"})
}

func TestLandingModal_CancelDuringBuildSkipsVerification(t *testing.T) {
	draft := &fakeDraft{}
	modal, build := openLanding(newFixture(t, newMixedLane("a")), draft)
	built := build()
	uitest.Run(modal.Update(newKeyPress("enter")))
	assertEqual(t, "state", modal.state, stateWorking)
	uitest.Run(modal.Update(newKeyPress("esc")))
	uitest.Run(func() tea.Msg { return built })
	assertEqual(t, "calls", draft.calls, []string{"close"})
}

func TestLandingModal_IgnoresCancelWhileBranchMoves(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	draft := &fakeDraft{}
	modal, build := openLanding(f, draft)
	uitest.Run(build)
	land := modal.Update(newKeyPress("enter"))
	uitest.Run(modal.Update(newKeyPress("esc")))
	assertEqual(t, "hints", listHintKeys(modal), "")
	uitest.Run(land)
	assertEqual(t, "calls", draft.calls, []string{"verify", "land", "close"})
}

func TestLander_CloseClosesDraftOfOpenModal(t *testing.T) {
	draft := &fakeDraft{conflictFiles: []string{"x"}}
	modal, build := openLanding(newFixture(t, newMixedLane("a")), draft)
	uitest.Run(build)
	modal.lander.Close()
	assertEqual(t, "calls", draft.calls, []string{"close"})
}
