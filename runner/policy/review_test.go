package policy_test

import (
	"slices"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestNeedsReview_OncePerHeadUnlessApprovalIsRequired(t *testing.T) {
	gating := withReviewMode(config.ReviewGate)
	advisory := withReviewMode(config.ReviewAdvisory)
	done := &policy.Stop{State: ledger.StateDone}
	interrupted := &policy.Stop{State: ledger.StateStopped, Reason: ledger.Reason(ledger.FailureInterrupted)}
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		stop     *policy.Stop
		expected bool
	}{
		"reviews off":            {newLane(withCommit), done, false},
		"no commit":              {newLane(gating), done, false},
		"asking":                 {newLane(gating, withCommit), &policy.Stop{State: ledger.StateAsking}, false},
		"interrupted":            {newLane(gating, withCommit), interrupted, false},
		"unreviewed":             {newLane(advisory, withCommit), done, true},
		"approved":               {newLane(gating, withCommit, withVerdict(ledger.VerdictApprove)), done, false},
		"earlier commit":         {newLane(gating, withCommit, withVerdict(ledger.VerdictApprove), withCommit), done, true},
		"not approved, advisory": {newLane(advisory, withCommit, withVerdict(ledger.VerdictEscalate)), done, false},
		"not approved, gating":   {newLane(gating, withCommit, withVerdict(ledger.VerdictEscalate)), done, true},
		"not approved, stopped":  {newLane(gating, withCommit, withVerdict(ledger.VerdictEscalate)), policy.NewUserStop(), false},
	} {
		assertEqual(t, name, policy.NeedsReview(test.lane, test.stop), test.expected)
	}
}

func TestDecideReview_ReturnsAction(t *testing.T) {
	for name, test := range map[string]struct {
		mode      string
		verdict   ledger.Verdict
		rounds    int
		expected  policy.ReviewAction
		hasNotice bool
	}{
		"reviews off":           {mode: config.ReviewOff, expected: policy.ReviewActionProceed},
		"advisory, no verdict":  {mode: config.ReviewAdvisory, expected: policy.ReviewActionProceed, hasNotice: true},
		"advisory, changes":     {mode: config.ReviewAdvisory, verdict: ledger.VerdictRequestChanges, expected: policy.ReviewActionProceed},
		"gating, no verdict":    {mode: config.ReviewGate, expected: policy.ReviewActionFail},
		"gating, approved":      {mode: config.ReviewGate, verdict: ledger.VerdictApproveWithNotes, expected: policy.ReviewActionProceed},
		"gating, escalated":     {mode: config.ReviewGate, verdict: ledger.VerdictEscalate, expected: policy.ReviewActionFail},
		"gating, first changes": {mode: config.ReviewGate, verdict: ledger.VerdictRequestChanges, rounds: 1, expected: policy.ReviewActionRework},
		"gating, last changes":  {mode: config.ReviewGate, verdict: ledger.VerdictRequestChanges, rounds: 2, expected: policy.ReviewActionFail},
	} {
		lane := newLane(withReviewMode(test.mode), withCommit, withVerdict(test.verdict))
		lane.ReviewRounds = test.rounds
		decision := policy.DecideReview(lane, &policy.Stop{State: ledger.StateDone}, lane.AuxiliaryCalls[0])
		assertEqual(t, name, decision.Action, test.expected)
		assertEqual(t, name+": has a notice", decision.Notice != "", test.hasNotice)
		assertEqual(t, name+": fails", formatStop(decision.Stop) == "failed review_rejected", test.expected == policy.ReviewActionFail)
	}
}

func TestNeedsProgressCheck_OncePerInterval(t *testing.T) {
	atInterval := func(options ...option) *ledger.LaneState {
		commits := slices.Repeat([]option{withCommit}, policy.ProgressCheckInterval)
		return newLane(slices.Concat(commits, []option{withReviewMode(config.ReviewAdvisory)}, options)...)
	}
	checked := func(failure ledger.Failure) option {
		return withAuxiliaryCall(ledger.AuxiliaryCall{Role: ledger.RoleProgress, Failure: failure})
	}
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		expected bool
	}{
		"due":                 {atInterval(), true},
		"reviews off":         {atInterval(withReviewMode(config.ReviewOff)), false},
		"between intervals":   {atInterval(withCommit), false},
		"last has no commit":  {atInterval(withUnchanged), false},
		"after a rewind":      {atInterval(withRewind), false},
		"pending instruction": {atInterval(withInstruction), false},
		"checked":             {atInterval(checked("")), false},
		"check failed":        {atInterval(checked(ledger.FailureBadResult)), false},
		"check interrupted":   {atInterval(checked(ledger.FailureInterrupted)), true},
		"check rate limited":  {atInterval(checked(ledger.FailureRateLimit)), true},
	} {
		assertEqual(t, name, policy.NeedsProgressCheck(test.lane), test.expected)
	}
}

func TestProgressStopCondition_RequiresEvidenceForGoal(t *testing.T) {
	for name, test := range map[string]struct {
		lane     *ledger.LaneState
		verdict  ledger.Verdict
		expected string
	}{
		"continue":              {newLane(withCommit, withEvidence()), ledger.VerdictContinue, ""},
		"no progress":           {newLane(withCommit), ledger.VerdictNoProgress, "stopped no_progress"},
		"met":                   {newLane(withCommit, withEvidence()), ledger.VerdictGoalMet, "done goal_met"},
		"met, no evidence":      {newLane(withCommit), ledger.VerdictGoalMet, ""},
		"met, missing evidence": {newLane(withCommit, withEvidence("no test")), ledger.VerdictGoalMet, ""},
	} {
		actual := policy.ProgressStopCondition(test.lane, ledger.ReviewResult{Verdict: test.verdict})
		assertEqual(t, name, formatStop(actual), test.expected)
	}
}
