package crew

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

func formatActions(actions []action) string {
	names := map[actionKind]string{actionCheckOff: "check off", actionResume: "resume", actionPlan: "plan", actionStart: "start"}
	var parts []string
	for _, next := range actions {
		parts = append(parts, names[next.kind]+" "+next.entry.Title)
	}
	return strings.Join(parts, ", ")
}

func TestDecideSchedule_AssignsSlotsOrWaits(t *testing.T) {
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	crewStartedAt := now.Add(-time.Hour)
	a, b := parseEntry("a"), parseEntry("b")
	landedA := newLane("a", ledger.StateDone, withLandedCommit)
	crashedC := newLane("c", ledger.StateCrashed)
	enablePlans := func(input *scheduleInput) { input.settings.Plan = true }

	// Every case has the items a, b and c, and two slots.
	for name, tc := range map[string]struct {
		lanes           []status.Lane
		modify          func(*scheduleInput)
		actions         string
		wait            waitReason
		expectsProgress bool
	}{
		"backlog order": {actions: "start a, start b", wait: waitWorking, expectsProgress: true},
		"no limit": {
			modify:  func(input *scheduleInput) { input.settings.Parallel = 0 },
			actions: "start a, start b, start c", wait: waitWorking, expectsProgress: true,
		},
		"lane of another backlog uses a slot": {
			lanes:   []status.Lane{newLane("other", ledger.StatePaused)},
			actions: "start a", wait: waitWorking, expectsProgress: true,
		},
		"lane without an item uses no slot": {
			lanes:   []status.Lane{newLane("other", ledger.StateRunning, func(lane *status.Lane) { lane.Item = "" })},
			actions: "start a, start b", wait: waitWorking, expectsProgress: true,
		},
		"scope overlaps an active lane": {
			lanes:   []status.Lane{newLane("a", ledger.StateRunning, withScope("src/**"))},
			modify:  func(input *scheduleInput) { input.scopes[b.fingerprint] = []string{"src/b"} },
			actions: "start c", wait: waitWorking, expectsProgress: true,
		},
		"scope overlaps an earlier item": {
			modify: func(input *scheduleInput) {
				input.scopes = map[string][]string{a.fingerprint: {"src"}, b.fingerprint: {"src"}}
			},
			actions: "start a, start c", wait: waitWorking, expectsProgress: true,
		},
		"resume precedes start": {lanes: []status.Lane{crashedC}, actions: "resume c, start a", wait: waitWorking, expectsProgress: true},
		"delayed item yields its slot": {
			modify:  func(input *scheduleInput) { input.backoff.recordFailure(newStartOperation(a), now) },
			actions: "start b, start c", wait: waitWorking, expectsProgress: true,
		},
		"only a delayed item": {
			lanes:  []status.Lane{newLane("b", ledger.StateDone), newLane("c", ledger.StateFailed)},
			modify: func(input *scheduleInput) { input.backoff.recordFailure(newStartOperation(a), now) },
			wait:   waitWorking, expectsProgress: true,
		},
		"plans precede starts": {modify: enablePlans, actions: "plan a, plan b", wait: waitPlanning, expectsProgress: true},
		"item keeps its slot while it is planned": {
			modify: func(input *scheduleInput) {
				enablePlans(input)
				input.running[newStartOperation(a)] = true
				input.plans = map[string]status.ContractDraft{b.fingerprint: {}, parseEntry("c").fingerprint: {}}
			},
			actions: "start b", wait: waitPlanning, expectsProgress: true,
		},
		"resume takes the slot of an item that is being planned": {
			lanes: []status.Lane{crashedC},
			modify: func(input *scheduleInput) {
				enablePlans(input)
				input.settings.Parallel = 1
				input.running[newStartOperation(a)] = true
			},
			actions: "resume c", wait: waitWorking, expectsProgress: true,
		},
		"outside the window": {
			lanes:   []status.Lane{landedA},
			modify:  func(input *scheduleInput) { input.settings.Hours.Windows = config.List{"23:00-07:00"} },
			actions: "check off a", wait: waitWindow, expectsProgress: true,
		},
		"budget exhausted": {
			lanes:   []status.Lane{landedA, crashedC},
			modify:  func(input *scheduleInput) { input.budgetExhausted = true },
			actions: "check off a", wait: waitBudget,
		},
		"account failure": {lanes: []status.Lane{newLane("a", ledger.StateFailed, withFailure(ledger.FailureAuth, now))}, wait: waitAccount},
		"account failure of a previous crew": {
			lanes:   []status.Lane{newLane("a", ledger.StateFailed, withFailure(ledger.FailureAuth, crewStartedAt.Add(-time.Minute)))},
			actions: "resume a, start b", wait: waitWorking, expectsProgress: true,
		},
		"item that the user unchecked": {
			lanes:  []status.Lane{landedA, newLane("b", ledger.StateAsking), newLane("c", ledger.StateFailed)},
			modify: func(input *scheduleInput) { input.checkedOff = map[string]bool{"a": true} },
			wait:   waitIdle,
		},
	} {
		t.Run(name, func(t *testing.T) {
			input := scheduleInput{
				now:           now,
				crewStartedAt: crewStartedAt,
				entries:       parseEntries(formatChecklist("a", "b", "c"), tc.lanes, nil),
				lanes:         tc.lanes,
				settings:      config.Crew{Parallel: 2},
				scopes:        map[string][]string{},
				running:       map[operation]bool{},
				backoff:       backoff{},
			}
			if tc.modify != nil {
				tc.modify(&input)
			}
			actual := decideSchedule(input)
			assertEqual(t, "actions", formatActions(actual.actions), tc.actions)
			assertEqual(t, "wait", actual.wait, tc.wait)
			assertEqual(t, "expectsProgress", actual.expectsProgress, tc.expectsProgress)
		})
	}
}

func TestDecideGarden_CallsOnlyIfAnswerCanDiffer(t *testing.T) {
	for input, expected := range map[gardenInput]gardenDecision{
		{fingerprint: "new"}:              {},
		{isDue: true}:                     {},
		{isDue: true, fingerprint: "new"}: {recordsRun: true, startsCall: true},
		{isDue: true, fingerprint: "old", lastFingerprint: "old"}: {recordsRun: true},
		{hasRedraftRequest: true}:                                 {startsCall: true},
	} {
		assertEqual(t, fmt.Sprintf("decideGarden(%+v)", input), decideGarden(input), expected)
	}
}

func TestBackoff_DoublesDelayUpToLimit(t *testing.T) {
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	retries := backoff{}
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 32, 32} {
		retries.recordFailure(triageOperation, now)
		assertEqual(t, "delay", retries[triageOperation].retryAt.Sub(now), minutes*time.Minute)
	}
	retries.recordSuccess(triageOperation)
	assertEqual(t, "isDelayed after a success", retries.isDelayed(triageOperation, now), false)
}
