package lanelist

import (
	"slices"
	"testing"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

func newRow(id string, state ledger.State) panes.LaneRow {
	var row panes.LaneRow
	row.ID = id
	row.Ref = status.LaneRef{Host: "test", ID: id}
	row.State = state
	return row
}

func TestSetRows_InitialSelection(t *testing.T) {
	for _, tc := range []struct {
		name, initialID string
		middleState     ledger.State
		expected        string
	}{
		{name: "requested lane", initialID: "a", middleState: ledger.StateRunning, expected: "a"},
		{name: "first active lane", middleState: ledger.StateRunning, expected: "b"},
		{name: "newest lane", middleState: ledger.StateDone, expected: "c"},
	} {
		var list List
		list.SetRows([]panes.LaneRow{newRow("a", ledger.StateDone), newRow("b", tc.middleState), newRow("c", ledger.StateDone)}, tc.initialID)
		if actual := list.Selected().ID; actual != tc.expected {
			t.Errorf("%s: selected %s, expected %s", tc.name, actual, tc.expected)
		}
	}
}

func TestSetRows_EmptyListIsLoaded(t *testing.T) {
	var list List
	list.SetRows([]panes.LaneRow{}, "")
	if !list.IsLoaded() || list.Selected() != nil {
		t.Errorf("IsLoaded() = %t and Selected() = %v, expected true and nil", list.IsLoaded(), list.Selected())
	}
}

func TestSelect_WaitsForNewLane(t *testing.T) {
	var list List
	list.SetRows([]panes.LaneRow{newRow("a", ledger.StateRunning)}, "")
	list.Select("b")
	list.SetRows([]panes.LaneRow{newRow("a", ledger.StateRunning), newRow("b", ledger.StateRunning)}, "")
	if actual := list.Selected().ID; actual != "b" {
		t.Errorf("selected %s, expected b", actual)
	}
}

func TestBeginRequest_RowShowsNewestPendingActivity(t *testing.T) {
	var list List
	list.SetRows([]panes.LaneRow{newRow("a", ledger.StateRunning)}, "")
	endSteer := list.BeginRequest(list.Selected().Ref, "steering")
	endKill := list.BeginRequest(list.Selected().Ref, "killing")
	actual := []string{list.Selected().Pending}
	for _, end := range []func(){endKill, endSteer} {
		end()
		actual = append(actual, list.Selected().Pending)
	}
	if expected := []string{"killing", "steering", ""}; !slices.Equal(actual, expected) || list.HasPendingRequests() {
		t.Errorf("activities = %q and HasPendingRequests() = %t, expected %q and false", actual, list.HasPendingRequests(), expected)
	}
}
