package status

import (
	"slices"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// newEndedLane returns lane 7 in state, with commitCount committed iterations.
func newEndedLane(state ledger.State, reason ledger.Reason, commitCount int) Lane {
	var lane Lane
	lane.ID = "7-fix-parser"
	lane.BaseBranch = "main"
	lane.Settings = config.Defaults().Settings
	lane.State = state
	lane.Reason = reason
	for n := 1; n <= commitCount; n++ {
		commit := string(rune('a' + n))
		lane.Iterations = append(lane.Iterations, ledger.IterationSummary{N: n, Outcome: ledger.OutcomeCommitted, Commit: commit})
		lane.Head = commit
	}
	return lane
}

func TestListNextActions_MatchesLaneState(t *testing.T) {
	mergeConflict := ledger.Reason(ledger.FailureMergeConflict)
	for _, test := range []struct {
		name      string
		lane      Lane
		modify    func(*Lane)
		conflicts []PredictedConflict
		expected  []string
	}{
		{name: "running", lane: newEndedLane(ledger.StateRunning, "", 1)},
		{name: "paused", lane: newEndedLane(ledger.StatePaused, ledger.ReasonUser, 1), expected: []string{"nightlane resume 7"}},
		{name: "done", lane: newEndedLane(ledger.StateDone, ledger.ReasonGoalMet, 1), expected: []string{"nightlane land 7"}},
		{
			name:      "done with a conflict",
			lane:      newEndedLane(ledger.StateDone, ledger.ReasonGoalMet, 1),
			conflicts: []PredictedConflict{{With: "main"}},
			expected:  []string{"nightlane land 7 --resolve agent"},
		},
		{
			name:     "done with a new instruction",
			lane:     newEndedLane(ledger.StateDone, ledger.ReasonGoalMet, 1),
			modify:   func(lane *Lane) { lane.Instructions = []ledger.Instruction{{Text: "add a changelog"}} },
			expected: []string{"nightlane resume 7", "nightlane land 7"},
		},
		{
			name:     "stopped by the user at a limit",
			lane:     newEndedLane(ledger.StateStopped, ledger.ReasonUser, 2),
			modify:   func(lane *Lane) { lane.Settings.Limits.Iterations = 2 },
			expected: []string{"nightlane resume 7 --max-iterations 4", "nightlane land 7"},
		},
		{
			name:     "landed manually after a conflict",
			lane:     newEndedLane(ledger.StateFailed, mergeConflict, 1),
			modify:   func(lane *Lane) { lane.LandedIterations = []int{1} },
			expected: []string{"nightlane archive 7"},
		},
		{
			name:     "done without a change, with missing evidence",
			lane:     newEndedLane(ledger.StateDone, ledger.ReasonNothingToDo, 0),
			modify:   func(lane *Lane) { lane.Evidence.Missing = []string{"no test"} },
			expected: []string{`nightlane steer 7 "what else to do"`},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.modify != nil {
				test.modify(&test.lane)
			}
			var actual []string
			for _, action := range test.lane.ListNextActions(test.conflicts) {
				actual = append(actual, action.String())
			}
			if !slices.Equal(actual, test.expected) {
				t.Errorf("actions = %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestHasLanded_MergedPullRequestCoversEarlierCommits(t *testing.T) {
	lane := newEndedLane(ledger.StateDone, ledger.ReasonGoalMet, 3)
	lane.MergedCommit = lane.Iterations[1].Commit
	actual := []bool{lane.HasLanded(0), lane.HasLanded(1), lane.HasLanded(2), lane.HasLanded(3), lane.HasLanded(4)}
	if expected := []bool{false, true, true, false, false}; !slices.Equal(actual, expected) {
		t.Errorf("HasLanded(0..4) = %v, expected %v", actual, expected)
	}
}

func TestBuildInbox_SortsByUrgency(t *testing.T) {
	ready := newEndedLane(ledger.StateDone, ledger.ReasonGoalMet, 1)
	stuck := newEndedLane(ledger.StateCrashed, "", 0)
	stoppedByUser := newEndedLane(ledger.StateStopped, ledger.ReasonUser, 0)
	var actual []ItemKind
	for _, item := range BuildInbox([]Lane{ready, stoppedByUser, stuck}, []Proposal{{ID: "p1"}}) {
		actual = append(actual, item.Kind)
	}
	if expected := []ItemKind{ItemStuck, ItemProposal, ItemReady}; !slices.Equal(actual, expected) {
		t.Errorf("kinds = %v, expected %v", actual, expected)
	}
}
