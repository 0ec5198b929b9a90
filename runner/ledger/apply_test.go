package ledger

import (
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

func TestApply_TracksHeadGatesAndTotals(t *testing.T) {
	type snapshot struct {
		gates                              GateStatus
		head                               string
		baselineFailures, repairs, counted int
		tokens                             int64
	}
	w := createLedger(t)
	for i, step := range []struct {
		events   []Event
		expected snapshot
	}{
		{nil, snapshot{gates: GatesPending, head: "base"}},
		{[]Event{{Type: EventBaselined, Checks: newChecks(false)}}, snapshot{gates: GatesFail, head: "base", baselineFailures: 1}},
		{newIterationEvents(1, OutcomeCommitted), snapshot{gates: GatesPass, head: "tip", counted: 1, tokens: 10}},
		{newIterationEvents(2, OutcomeRepairing), snapshot{gates: GatesFail, head: "tip", repairs: 1, counted: 2, tokens: 20}},
		{newIterationEvents(3, OutcomeRetrying), snapshot{gates: GatesFail, head: "tip", repairs: 1, counted: 2, tokens: 30}},
		{[]Event{newFinishedEvent(3, OutcomeShelved)}, snapshot{gates: GatesPass, head: "tip", counted: 3, tokens: 30}},
		{[]Event{{Type: EventBranchMoved, Commit: "user"}}, snapshot{gates: GatesPending, head: "user", counted: 3, tokens: 30}},
	} {
		appendEvents(t, w, step.events...)
		actual := snapshot{
			gates:            w.State.GateStatus(),
			head:             w.State.Head,
			baselineFailures: len(w.State.BaselineFailures),
			repairs:          len(w.State.PendingRepairs()),
			counted:          w.State.CountedIterations(),
			tokens:           w.State.Usage.Tokens(),
		}
		if actual != step.expected {
			t.Errorf("step %d: state = %+v, expected %+v", i, actual, step.expected)
		}
	}
}

func TestApply_LeavesEarlierCopyUnchanged(t *testing.T) {
	w := createLedger(t, newIterationEvents(1, OutcomeRetrying)...)
	appendEvents(t, w, Event{Type: EventSteered, Text: "use config.go"})
	before := w.State
	appendEvents(t, w, newFinishedEvent(1, OutcomeShelved))
	appendEvents(t, w, newIterationEvents(2, OutcomeCommitted)...)
	if before.LastFinished().Outcome != OutcomeRetrying || before.Instructions[0].DeliveredIteration != 0 {
		t.Errorf("the copy changed: %+v", before)
	}
	if actual := w.State.Instructions[0].DeliveredIteration; actual != 2 {
		t.Errorf("DeliveredIteration = %d, expected 2", actual)
	}
}

func TestApply_TracksCurrentStep(t *testing.T) {
	w := createLedger(t)
	it := &Iteration{IterationSummary: IterationSummary{N: 1}}
	secondVerify := Step{Kind: StepVerify, Index: 2}
	for _, test := range []struct {
		event        Event
		expected     Step
		expectedText string
	}{
		{Event{Type: EventStepStarted, Text: "setup: make"}, Step{Kind: StepUnknown}, "setup: make"},
		{Event{Type: EventIterationStarted, Iteration: it}, Step{}, ""},
		{Event{Type: EventStepStarted, Step: secondVerify, Text: "verify: test"}, secondVerify, "verify: test"},
		{Event{Type: EventCommitStarted, Iteration: it}, Step{Kind: StepCommit}, "committing"},
		{Event{Type: EventEnded, State: StateStopped}, Step{}, ""},
	} {
		appendEvents(t, w, test.event)
		r, err := Load(w.State.file.path)
		requireNoError(t, err)
		if r.State.CurrentStep != test.expected || r.State.StepText != test.expectedText {
			t.Errorf("after %s: step = %+v %q, expected %+v %q", test.event.Type, r.State.CurrentStep, r.State.StepText, test.expected, test.expectedText)
		}
	}
}

func TestGateSummary_ListsOnlyFailedCommandsOnFailure(t *testing.T) {
	passed := []Check{{Command: "build", Passed: true}, {Command: "test", Passed: true}}
	failed := []Check{{Command: "build", Passed: true}, {Command: "test"}}
	newRepair := func(failure Failure, checks []Check) Event {
		e := newFinishedEvent(1, OutcomeRepairing)
		e.Iteration.Failure = failure
		e.Iteration.Checks = checks
		return e
	}
	for name, test := range map[string]struct {
		events   []Event
		expected string
	}{
		"no verify command": {[]Event{{Type: EventConfigured, Settings: &config.Settings{}}}, "unverified"},
		"not run":           {nil, "pending: build; test"},
		"head passes":       {[]Event{{Type: EventBaselined, Checks: passed}}, "pass: build; test"},
		"head fails":        {[]Event{{Type: EventBaselined, Checks: failed}}, "fail: test"},
		"repair":            {[]Event{{Type: EventBaselined, Checks: passed}, newRepair(FailureVerify, failed)}, "fail: test"},
		"repair and retry":  {[]Event{newRepair(FailureVerify, failed), newFinishedEvent(2, OutcomeRetrying)}, "fail: test"},
		"other gate":        {[]Event{newRepair(FailureCommitRejected, passed)}, "fail: commit_rejected"},
	} {
		w := createLedger(t, Event{Type: EventConfigured, Settings: &config.Settings{Verify: config.List{"build", "test"}}})
		appendEvents(t, w, test.events...)
		if actual := w.State.GateSummary().String(); actual != test.expected {
			t.Errorf("%s: summary = %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestHeadEvidenceAndReview_ExpireWithNextCommit(t *testing.T) {
	review := &AuxiliaryCall{Role: RoleReview, Commit: "base", Review: ReviewResult{Verdict: VerdictApprove}}
	w := createLedger(t,
		Event{Type: EventEvidenceRecorded, Evidence: &Evidence{Commit: "base", Flags: []Flag{FlagNotReproduced}}},
		Event{Type: EventAuxiliaryCallFinished, AuxiliaryCall: review})
	if _, found := w.State.HeadEvidence(); !found || w.State.HeadVerdict() != VerdictApprove || len(w.State.Flags()) != 1 {
		t.Errorf("evidence or review is missing for the head: %+v", w.State)
	}
	appendEvents(t, w, newIterationEvents(1, OutcomeCommitted)...)
	if _, found := w.State.HeadEvidence(); found || w.State.HeadVerdict() != "" || len(w.State.Flags()) != 0 {
		t.Errorf("evidence or review of the base applies to the new head: %+v", w.State)
	}
}

func TestLimitReached_ReturnsReachedLimit(t *testing.T) {
	w := createLedger(t, newIterationEvents(1, OutcomeCommitted)...)
	for limits, expected := range map[config.Limits]Reason{
		{}:                                      "",
		{Iterations: 2, Tokens: 11, Cost: 0.11}: "",
		{Iterations: 1}:                         ReasonMaxIterations,
		{Tokens: 10}:                            ReasonMaxTokens,
		{Cost: 0.1}:                             ReasonMaxCost,
		{Time: config.Duration(time.Hour)}:      ReasonMaxTime,
	} {
		appendEvents(t, w, Event{Type: EventConfigured, Settings: &config.Settings{Limits: limits}, ActiveDuration: time.Hour})
		if actual := w.State.LimitReached(); actual != expected {
			t.Errorf("%+v: LimitReached() = %q, expected %q", limits, actual, expected)
		}
	}
}
