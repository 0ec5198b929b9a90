package crew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// applyAction applies next, and reports whether it had the effect that [decideSchedule] assumed.
// If it did not, the failure or the new scope has been recorded, so the next decision differs.
func (l *loop) applyAction(ctx context.Context, current snapshot, next action) bool {
	switch next.kind {
	case actionCheckOff:
		return l.checkOff(ctx, next.entry)
	case actionResume:
		return l.resumeLane(ctx, next.entry)
	case actionPlan:
		return l.startPlanning(ctx, current, next.entry)
	default:
		return l.startLane(ctx, current, next.entry)
	}
}

func (l *loop) checkOff(ctx context.Context, entry *Entry) bool {
	if !l.recordOutcome(ctx, newCheckOffOperation(entry), l.services.backlog.MarkDone(entry.Key)) {
		return false
	}
	l.state.CheckedOff[entry.Lane.ID] = true
	l.logf("checked off: %s", entry.Title)
	l.saveState()
	return true
}

func (l *loop) resumeLane(ctx context.Context, entry *Entry) bool {
	if !l.recordOutcome(ctx, newResumeOperation(entry), l.services.lanes.Resume(ctx, entry.Lane.ID, nil)) {
		return false
	}
	l.logf("resumed %s", entry.Lane.ID)
	return true
}

func (l *loop) startLane(ctx context.Context, current snapshot, entry *Entry) bool {
	request, _, ok := l.prepareLaunch(ctx, current, entry)
	if !ok {
		return false
	}
	request.Rules = current.rules
	request.Hours = current.config.Crew.Hours
	lane, err := l.services.lanes.Start(request)
	if err != nil {
		l.recordStartFailure(ctx, entry, err)
		return false
	}
	l.backoff.recordSuccess(newStartOperation(entry))
	l.logf("started %s", lane.ID)
	return true
}

// startPlanning starts a task that drafts the contract of entry, unless a draft exists, and has the reviewer check it.
func (l *loop) startPlanning(ctx context.Context, current snapshot, entry *Entry) bool {
	_, plan, ok := l.prepareLaunch(ctx, current, entry)
	if !ok {
		return false
	}
	agents := l.services.planner
	draft, hasDraft := l.drafts[entry.fingerprint]
	l.tasks.start(newStartOperation(entry), func() func() {
		if !hasDraft {
			var err error
			if draft, err = agents.DraftContract(ctx, plan, entry.Text); err != nil {
				return func() { l.recordStartFailure(ctx, entry, err) }
			}
		}
		err := agents.ReviewPlan(ctx, plan, entry.Text, draft)
		return func() { l.recordPlanReview(ctx, entry, draft, err) }
	})
	return true
}

// recordPlanReview stores draft as the plan of entry if reviewErr is nil, and keeps it for another review otherwise.
func (l *loop) recordPlanReview(ctx context.Context, entry *Entry, draft status.ContractDraft, reviewErr error) {
	if reviewErr != nil {
		l.drafts[entry.fingerprint] = draft
		l.recordStartFailure(ctx, entry, reviewErr)
		return
	}
	delete(l.drafts, entry.fingerprint)
	l.state.Plans[entry.fingerprint] = draft
	l.saveState()
}

// prepareLaunch builds the start request and the launch plan of entry. ok is false if
// that fails, or if the resulting scope is not the one for which the item got its slot.
func (l *loop) prepareLaunch(ctx context.Context, current snapshot, entry *Entry) (_ runner.StartRequest, _ runner.LaunchPlan, ok bool) {
	request, plan, err := l.buildLaunch(current.config, entry)
	if err != nil {
		l.recordStartFailure(ctx, entry, err)
		return request, plan, false
	}
	assumedScope := l.scopes[entry.fingerprint]
	l.scopes[entry.fingerprint] = plan.Settings.Scope
	return request, plan, slices.Equal(assumedScope, plan.Settings.Scope)
}

// buildLaunch returns the start request of entry and its launch plan. Both include the item's approved contract, if there is one.
func (l *loop) buildLaunch(cfg config.Config, entry *Entry) (runner.StartRequest, runner.LaunchPlan, error) {
	itemOverrides, err := entry.Overrides()
	if err == nil {
		err = cfg.CheckRepositoryOverrides(itemOverrides)
	}
	if err != nil {
		return runner.StartRequest{}, runner.LaunchPlan{}, runner.NewUsageError(err)
	}
	var baseOverride []config.Override
	if cfg.Base == "" && l.services.baseBranch != "" {
		baseOverride = []config.Override{{Key: "base", Values: []string{l.services.baseBranch}}}
	}
	request := runner.StartRequest{
		Goal:         entry.Text,
		Item:         entry.Key,
		Backlog:      l.options.File,
		Dependencies: entry.dependencies,
		Overrides:    slices.Concat(baseOverride, l.options.Overrides, itemOverrides),
	}
	plan, err := l.services.lanes.PlanLaunch(request)
	draft, hasPlan := l.state.Plans[entry.fingerprint]
	if err != nil || !hasPlan || !cfg.Crew.Plan {
		return request, plan, err
	}
	request.Overrides = append(request.Overrides, mergeDraft(draft, plan.Settings.Contract, itemOverrides)...)
	plan, err = l.services.lanes.PlanLaunch(request)
	return request, plan, err
}

// mergeDraft returns the overrides that add draft to the user's contract. A draft only restricts the item further:
// the user's scope and the intent in itemOverrides take precedence, and the user's accept and must_not items are kept.
func mergeDraft(draft status.ContractDraft, contract config.Contract, itemOverrides []config.Override) []config.Override {
	var merged []config.Override
	for _, override := range draft.Overrides() {
		switch override.Key {
		case "scope":
			if len(contract.Scope) > 0 {
				continue
			}
		case "intent":
			if slices.ContainsFunc(itemOverrides, func(item config.Override) bool { return item.Key == "intent" }) {
				continue
			}
		case "accept":
			override.Values = slices.Concat(contract.Accept, override.Values)
		case "must_not":
			override.Values = slices.Concat(contract.MustNot, override.Values)
		}
		merged = append(merged, override)
	}
	return merged
}

// recordStartFailure handles an error from planning or starting entry.
// A transient failure is retried with backoff. Any other makes the item stuck.
func (l *loop) recordStartFailure(ctx context.Context, entry *Entry, err error) {
	if ctx.Err() != nil || !isPermanentFailure(err) {
		l.recordOutcome(ctx, newStartOperation(entry), err)
		return
	}
	l.state.Rejections[entry.fingerprint] = err.Error()
	if errors.Is(err, planner.ErrPlanRejected) {
		l.state.PlanRejections[entry.fingerprint] = err.Error()
	}
	l.logf("%s is stuck: %v", entry.Title, err)

	root := l.services.root
	dedupKey := root + entry.fingerprint
	if call, ok := errors.AsType[executor.CallError](err); ok && call.Failure.IsAccountError() {
		dedupKey = notify.AccountDedupKey(call.Agent, string(call.Failure), budget.NightStart(time.Now()))
	}
	description := fmt.Sprintf("%q could not be started: %v", entry.Title, err)
	l.services.notifier.Send(notify.NewEvent(notify.KindStop, dedupKey, root, "", description))
	l.saveState()
}

// isPermanentFailure reports whether another attempt to start the same item would fail with err again.
func isPermanentFailure(err error) bool {
	_, isBudgetErr := errors.AsType[runner.BudgetError](err)
	_, isStateErr := errors.AsType[*store.ReadError](err)
	if isBudgetErr || isStateErr {
		return false
	}
	if call, ok := errors.AsType[executor.CallError](err); ok {
		return !call.Failure.IsRetryable()
	}
	_, isUsageErr := errors.AsType[runner.UsageError](err)
	return isUsageErr
}
