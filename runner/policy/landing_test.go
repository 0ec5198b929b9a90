package policy_test

import (
	"slices"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestLandingWarnings_ReturnsTypedWarnings(t *testing.T) {
	advisory := withReviewMode(config.ReviewAdvisory)
	flagged := withIteration(ledger.IterationSummary{Outcome: ledger.OutcomeCommitted, Flags: []ledger.Flag{ledger.FlagEditsCI}})
	goalNotMet := []policy.Warning{{Kind: policy.WarningGoalNotMet}}
	editsCI := []policy.Warning{{Kind: policy.WarningFlagged, Flag: ledger.FlagEditsCI}}
	for name, test := range map[string]struct {
		lane       *ledger.LaneState
		iterations []int
		expected   []policy.Warning
	}{
		"goal met":             {lane: newLane(withCommit, withEvidence())},
		"no evidence":          {lane: newLane(withCommit), expected: goalNotMet},
		"missing evidence":     {lane: newLane(withCommit, withEvidence("no test")), expected: goalNotMet},
		"earlier evidence":     {lane: newLane(withCommit, withEvidence(), withCommit), expected: goalNotMet},
		"repeated flag":        {lane: newLane(flagged, flagged, withEvidence()), expected: editsCI},
		"pick of flagged":      {lane: newLane(flagged, flagged), iterations: []int{1, 2}, expected: editsCI},
		"pick without flagged": {lane: newLane(flagged, withCommit), iterations: []int{2}},
		"pick of shelved": {
			lane:       newLane(withFailure),
			iterations: []int{1},
			expected:   []policy.Warning{{Kind: policy.WarningShelved, Iteration: 1, Failure: ledger.FailureAgent}},
		},
		"approved": {lane: newLane(advisory, withCommit, withEvidence(), withVerdict(ledger.VerdictApprove))},
		"earlier commit approved": {
			lane:     newLane(advisory, withCommit, withVerdict(ledger.VerdictApprove), withCommit, withEvidence()),
			expected: []policy.Warning{{Kind: policy.WarningNotReviewed}},
		},
		"not approved": {
			lane:     newLane(advisory, withCommit, withEvidence(), withVerdict(ledger.VerdictEscalate)),
			expected: []policy.Warning{{Kind: policy.WarningNotApproved, Verdict: ledger.VerdictEscalate}},
		},
	} {
		if actual := policy.LandingWarnings(test.lane, test.iterations...); !slices.Equal(actual, test.expected) {
			t.Errorf("%s: actual %v, expected %v", name, actual, test.expected)
		}
	}
}

func TestAutoLandingWarnings_AddsUngatedCommits(t *testing.T) {
	lane := newLane(withCommit, withEvidence())
	assertEqual(t, "warning count", len(policy.AutoLandingWarnings(lane, true)), 0)

	lane.HasManualCommits = true
	expected := []policy.Warning{{Kind: policy.WarningBaseNotOnTarget, Branch: "main"}, {Kind: policy.WarningManualCommits}}
	if actual := policy.AutoLandingWarnings(lane, false); !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestHasWorkToLand_RequiresGoalAndCommit(t *testing.T) {
	goalMet := &policy.Stop{State: ledger.StateDone, Reason: ledger.ReasonGoalMet}
	assertEqual(t, "goal met", policy.HasWorkToLand(newLane(withCommit), goalMet), true)
	assertEqual(t, "no commit", policy.HasWorkToLand(newLane(), goalMet), false)
	assertEqual(t, "stopped", policy.HasWorkToLand(newLane(withCommit), policy.NewUserStop()), false)
}

func TestRebaseStopCondition_FailsIfNoIterationMayRun(t *testing.T) {
	rebasedTimes := func(count int) option { return func(lane *ledger.LaneState) { lane.RebaseCount = count } }
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		expected string
	}{
		"third rebase":  {newLane(rebasedTimes(2)), ""},
		"fourth rebase": {newLane(rebasedTimes(3)), "failed merge_conflict"},
		"limit":         {newLane(withCommit, withLimits(config.Limits{Iterations: 1})), "failed merge_conflict"},
		"stopping":      {newLane(withStopRequest), "failed merge_conflict"},
	} {
		assertEqual(t, name, formatStop(policy.RebaseStopCondition(test.lane, ledger.LandingConflict{})), test.expected)
	}
}
