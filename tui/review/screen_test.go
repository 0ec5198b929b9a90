package review

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/ui/uitest"
)

func TestCursor_SkipsIterationsWithoutChanges(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	var visited []int
	for range 4 {
		visited = append(visited, f.SelectedIteration())
		f.pressKeys("j")
	}
	assertEqual(t, "visited iterations", visited, []int{1, 3, 4, 4})
}

func TestCursor_IsKeptForEachLane(t *testing.T) {
	f := newFixture(t, newMixedLane("a"), newMixedLane("b"))
	f.pressKeys("G")
	f.Lanes.Select("b")
	assertEqual(t, "iteration in lane b", f.SelectedIteration(), 1)
	f.Lanes.Select("a")
	assertEqual(t, "iteration in lane a", f.SelectedIteration(), 4)
}

func TestPick_OrdersByLaneThenIteration(t *testing.T) {
	f := newFixture(t, newMixedLane("a"), newMixedLane("b"))
	f.Lanes.Select("b")
	f.pressKeys("space")
	f.Lanes.Select("a")
	f.pressKeys("G", "space", "g", "space")
	assertEqual(t, "picks", f.PickNames(), []string{"a:1", "a:4", "b:1"})
}

func TestPick_SecondPressUnpicks(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("space")
	assertEqual(t, "label", f.pickLabel(), "unpick")
	f.pressKeys("space")
	assertEqual(t, "label", f.pickLabel(), "pick")
	assertEqual(t, "picks", f.PickNames(), nil)
}

func TestPick_IsDisabledForLandedIteration(t *testing.T) {
	lane := newMixedLane("a")
	lane.LandedIterations = []int{1}
	f := newFixture(t, lane)
	if reason := f.pressKeys("space"); !strings.Contains(reason, "Iteration 1") {
		t.Errorf("disabled reason = %q, expected it to name iteration 1", reason)
	}
}

func TestPickNames_OmitIterationsThatLandedLater(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("*")
	landed := f.Lanes.Lanes()
	landed[0].LandedIterations = []int{1}
	f.Lanes.UpdateLanded(landed)
	assertEqual(t, "picks", f.PickNames(), []string{"a:4"})
}

func TestPickAll_TogglesUnlandedCommitsOnBranch(t *testing.T) {
	lane := newLane("a", ledger.OutcomeCommitted, ledger.OutcomeShelved, ledger.OutcomeCommitted, ledger.OutcomeCommitted)
	lane.LandedIterations = []int{1}
	lane.Iterations[3].Rewound = true
	f := newFixture(t, lane)
	f.pressKeys("j", "space", "*")
	assertEqual(t, "picks after the first press", f.PickNames(), []string{"a:3"})
	f.pressKeys("*")
	assertEqual(t, "picks after the second press", f.PickNames(), nil)
}

func TestHandlers_AreDisabledForLaneWithoutRows(t *testing.T) {
	f := newFixture(t, newLane("a", ledger.OutcomeRepairing))
	for _, key := range []string{"space", "*", "enter", "v", "}", "{", "|"} {
		assertEqual(t, "disabled reason of "+key, f.pressKeys(key), noRowsMessage)
	}
}

func TestGoBack_LeavesDiffThenReview(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("enter")
	assertEqual(t, "diff is zoomed", f.Focus.Zoomed && f.Focus.Current() == f.diffTab, true)
	f.GoBack()
	assertEqual(t, "list is focused", !f.Focus.Zoomed && f.Focus.Current() == f.listTab, true)
	f.GoBack()
	assertEqual(t, "scope", f.Focus.Scope(), keymap.ScopeLanes)
	assertEqual(t, "GoBack() outside the review", f.GoBack(), false)
}

func TestTranscript_ReturnsToSameTabAndZoom(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("j", "enter", "v")
	assertEqual(t, "transcript iteration", f.transcriptIteration, 3)
	assertEqual(t, "IsOpen()", f.IsOpen(), false)
	f.Focus.Zoomed = false
	f.pressKeys("v")
	assertEqual(t, "diff is zoomed", f.Focus.Zoomed && f.Focus.Current() == f.diffTab, true)
}

func TestCompare_SwitchesBetweenRaceAndDiff(t *testing.T) {
	first, second := newMixedLane("a"), newMixedLane("b")
	first.Race, second.Race = "race", "race"
	f := newFixture(t, first, second, newMixedLane("c"))
	f.pressKeys("enter")
	assertEqual(t, "race is focused", f.Focus.Current() == f.raceTab, true)
	f.pressKeys("c")
	uitest.Run(f.Sync())
	assertEqual(t, "diff is focused", f.Focus.Current() == f.diffTab, true)
	f.Lanes.Select("c")
	assertEqual(t, "compare is disabled outside a race", f.pressKeys("c") != "", true)
}

func TestDiff_LoadsOnlySelectedIteration(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	f.pressKeys("j")
	for range 3 {
		uitest.Run(tea.Batch(f.Sync(), f.diff.Load(f.newContext())))
	}
	assertEqual(t, "diffs", f.runner.diffs, []status.CommitRange{{From: "a-shelf-3^", To: "a-shelf-3"}})
}

func TestLayout_CoversBody(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	body := panes.Size{Width: 120, Height: 40}
	for compact, expectedCount := range map[bool]int{false: 3, true: 2} {
		area := 0
		layout := f.Layout(body, compact)
		for _, pane := range layout {
			area += pane.Size.Width * pane.Size.Height
		}
		assertEqual(t, "pane count", len(layout), expectedCount)
		assertEqual(t, "area", area, body.Width*body.Height)
	}
}
