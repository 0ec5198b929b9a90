package review

import (
	"errors"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/tui/ui/uitest"
)

func TestPrediction_FillsTable(t *testing.T) {
	f := newFixture(t, newMixedLane("a"))
	uitest.Run(f.Sync())
	table := f.list.buildTable(f.Lanes.Selected())
	assertEqual(t, "target", table.Target, "main")
	assertEqual(t, "predicted commit of iteration 4", table.Predictions[4].Commit, "a-commit-4")
}

func TestPrediction_RestartsOnlyWhenInputChanges(t *testing.T) {
	for _, tc := range []struct {
		name          string
		change        func(*fixture)
		expectedCount int
	}{
		{name: "cursor moves", change: func(f *fixture) { f.pressKeys("j") }, expectedCount: 1},
		{name: "commit is picked", change: func(f *fixture) { f.pressKeys("space") }, expectedCount: 2},
		{name: "other lane is selected", change: func(f *fixture) { f.Lanes.Select("b") }, expectedCount: 2},
		{name: "checkout moves", change: func(f *fixture) { f.host.checkoutHead = "main@1234567" }, expectedCount: 2},
		{name: "review closes", change: func(f *fixture) { f.pressKeys("space", "r") }, expectedCount: 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t, newMixedLane("a"), newMixedLane("b"))
			uitest.Run(f.Sync())
			tc.change(f)
			uitest.Run(f.Sync())
			assertEqual(t, "prediction count", len(f.runner.predictions), tc.expectedCount)
		})
	}
}

func TestPrediction_IncludesPicksOfOtherLanes(t *testing.T) {
	f := newFixture(t, newMixedLane("a"), newMixedLane("b"))
	f.pressKeys("space", "j", "space")
	f.Lanes.Select("b")
	f.pressKeys("G", "space")
	uitest.Run(f.Sync())
	assertEqual(t, "other commits", f.runner.predictions[0].otherCommits, []string{"a-commit-1", "a-shelf-3"})
	assertEqual(t, "picks", f.runner.predictions[0].picks, []int{4})
}

func TestPrediction_DiscardsSupersededResults(t *testing.T) {
	f := newFixture(t, newMixedLane("a"), newMixedLane("b"))
	superseded := f.loadPrediction(f.Lanes.Selected())
	f.Lanes.Select("b")
	uitest.Run(f.Sync())
	uitest.Run(superseded)
	assertEqual(t, "predicted commit of iteration 1", f.list.prediction.byIteration[1].Commit, "b-commit-1")
}

func TestPrediction_ShowsTargetError(t *testing.T) {
	f := newFixture(t, newLane("a", ledger.OutcomeCommitted))
	f.runner.targetErr = errors.New("no target branch")
	uitest.Run(f.Sync())
	if _, borderStatus := f.list.Draw(f.newContext()); !strings.Contains(borderStatus, "no target branch") {
		t.Errorf("border status = %q, expected the error", borderStatus)
	}
	assertEqual(t, "prediction count", len(f.runner.predictions), 0)
}
