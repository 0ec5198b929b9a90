package crew

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/status"
)

// scheduleInput is everything that [decideSchedule] depends on.
type scheduleInput struct {
	now, crewStartedAt time.Time
	entries            []Entry
	// lanes has all lanes of the repository.
	lanes           []status.Lane
	settings        config.Crew
	budgetExhausted bool
	// checkedOff has the IDs of the lanes whose items the crew has already checked off.
	checkedOff map[string]bool
	// plans and scopes have the approved contracts and the last computed scopes, by item fingerprint.
	plans  map[string]status.ContractDraft
	scopes map[string][]string
	// running has the background tasks that are in progress.
	running map[operation]bool
	backoff backoff
}

type actionKind int

const (
	actionCheckOff actionKind = iota + 1 // check off the item, whose lane has landed
	actionResume                         // resume the item's lane
	actionPlan                           // draft and review the item's contract in the background
	actionStart                          // start a lane for the item
)

// action is one effect that the loop applies to entry.
type action struct {
	kind  actionKind
	entry *Entry
}

// waitReason is why the crew can do nothing beyond the actions of a [schedule].
type waitReason int

const (
	waitIdle     waitReason = iota // no work is in progress, and no item can start
	waitWorking                    // lanes are active, or an item waits for a retry
	waitPlanning                   // the contract of schedule.waitEntry is being drafted or reviewed
	waitWindow                     // the next window opens at schedule.opensAt
	waitBudget                     // the night's budget is exhausted
	waitAccount                    // the lane of schedule.waitEntry had an authentication or billing failure
)

// allowsAgentCalls reports whether the crew may start commands and agent calls while it waits for this reason.
func (r waitReason) allowsAgentCalls() bool {
	return r == waitIdle || r == waitWorking || r == waitPlanning
}

// schedule is the result of [decideSchedule].
type schedule struct {
	// actions must be applied in order. Each assumes that the previous ones succeeded.
	actions   []action
	wait      waitReason
	waitEntry *Entry
	opensAt   time.Time
	// expectsProgress is set if the backlog can progress without the user, so that a crew without Forever continues.
	expectsProgress bool
	// needsMachineAwake is set if an item can start as soon as a slot is free or the window opens.
	needsMachineAwake bool
}

// decideSchedule decides which items to check off, resume, plan and start. It does no I/O and does not modify its input.
func decideSchedule(input scheduleInput) schedule {
	slots := slotPool{capacity: int(input.settings.Parallel)}
	for i := range input.lanes {
		if lane := &input.lanes[i]; lane.Item != "" && lane.State.IsActive() {
			slots.occupy(lane.Settings.Scope)
		}
	}
	hasStartableItem := slices.ContainsFunc(input.entries, func(entry Entry) bool {
		return entry.Status == StatusReady || input.canResume(&entry)
	})
	accountFailure := input.findAccountFailure()
	result := schedule{
		actions:           input.listCheckOffs(),
		expectsProgress:   len(slots.scopes) > 0,
		needsMachineAwake: hasStartableItem && accountFailure == nil && !input.budgetExhausted,
	}

	opensAt := input.settings.Hours.NextOpen(input.now)
	switch {
	case opensAt.After(input.now):
		result.wait = waitWindow
		result.opensAt = opensAt
		result.expectsProgress = result.expectsProgress || hasStartableItem
	case input.budgetExhausted:
		result.wait = waitBudget
	case accountFailure != nil:
		result.wait = waitAccount
		result.waitEntry = accountFailure
	default:
		result.assignSlots(input, &slots)
	}
	return result
}

// assignSlots assigns the free slots first to lanes that can resume, and then to ready items in backlog order.
// An item keeps its slot while it is being planned, so that a later item with a faster plan cannot take it.
func (s *schedule) assignSlots(input scheduleInput, slots *slotPool) {
	for i := range input.entries {
		entry := &input.entries[i]
		if input.canResume(entry) && slots.hasSlotFor(entry.Lane.Settings.Scope) && !input.isDelayed(newResumeOperation(entry)) {
			slots.occupy(entry.Lane.Settings.Scope)
			s.actions = append(s.actions, action{kind: actionResume, entry: entry})
		}
	}

	hasDelayedItem := false
	for i := range input.entries {
		entry := &input.entries[i]
		scope := input.scopes[entry.fingerprint]
		if entry.Status != StatusReady || !slots.hasSlotFor(scope) {
			continue
		}
		if input.isDelayed(newStartOperation(entry)) {
			hasDelayedItem = true
			continue
		}
		slots.occupy(scope)
		if _, hasPlan := input.plans[entry.fingerprint]; hasPlan || !input.settings.Plan {
			s.actions = append(s.actions, action{kind: actionStart, entry: entry})
			continue
		}
		if !input.running[newStartOperation(entry)] {
			s.actions = append(s.actions, action{kind: actionPlan, entry: entry})
		}
		s.waitEntry = cmp.Or(s.waitEntry, entry)
	}

	s.expectsProgress = len(slots.scopes) > 0 || hasDelayedItem
	switch {
	case s.waitEntry != nil:
		s.wait = waitPlanning
	case s.expectsProgress:
		s.wait = waitWorking
	}
}

// listCheckOffs returns an action for each unchecked item whose lane has landed.
// The crew checks off an item only once, so that the user can uncheck it.
func (input scheduleInput) listCheckOffs() []action {
	var actions []action
	for i := range input.entries {
		entry := &input.entries[i]
		if entry.Status == StatusLanded && !entry.Checked && !input.checkedOff[entry.Lane.ID] && !input.isDelayed(newCheckOffOperation(entry)) {
			actions = append(actions, action{kind: actionCheckOff, entry: entry})
		}
	}
	return actions
}

// findAccountFailure returns the first entry whose lane had an authentication or billing failure since the crew
// started, or nil. Every further lane would fail in the same way. The user may have fixed an earlier failure.
func (input scheduleInput) findAccountFailure() *Entry {
	for i := range input.entries {
		entry := &input.entries[i]
		lane := entry.Lane
		if entry.Status != StatusStuck || lane == nil || lane.IsArchived() {
			continue
		}
		if ledger.Failure(lane.Reason).IsAccountError() && !lane.EndedAt.Before(input.crewStartedAt) {
			return entry
		}
	}
	return nil
}

func (input scheduleInput) canResume(entry *Entry) bool {
	return entry.Status == StatusStuck && entry.Lane != nil && policy.CanAutoResume(&entry.Lane.LaneState, input.crewStartedAt)
}

func (input scheduleInput) isDelayed(op operation) bool {
	return input.backoff.isDelayed(op, input.now)
}

// describeWait returns the activity that the crew displays while it waits.
func (s schedule) describeWait() string {
	switch s.wait {
	case waitWorking:
		return "processing the backlog"
	case waitPlanning:
		return "planning " + s.waitEntry.Title
	case waitWindow:
		return "waiting for the next window, at " + s.opensAt.Format("Mon 15:04")
	case waitBudget:
		return "the night's budget is used up"
	case waitAccount:
		return fmt.Sprintf("suspended until %s is resumed or the crew is restarted: %s", s.waitEntry.Lane.ID, s.waitEntry.Reason)
	default:
		return "idle: nothing in the backlog can start"
	}
}
