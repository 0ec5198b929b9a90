package crew

import (
	"context"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	gardenInterval          = 6 * time.Hour
	pullRequestSyncInterval = 5 * time.Minute
	maxCanaryOutputBytes    = 1000
)

// isDue reports whether interval has elapsed since op last ran.
func (l *loop) isDue(op operation, interval time.Duration) bool {
	return time.Since(l.state.LastRunAt[op.name]) >= interval
}

// recordRun stores the current time as the last run of op. It is called before op
// runs, so that an operation that crashes the crew is not repeated at every restart.
func (l *loop) recordRun(op operation) {
	l.state.LastRunAt[op.name] = time.Now().UTC()
	l.saveState()
}

// canStart reports whether op is neither running nor waiting for a retry.
func (l *loop) canStart(op operation) bool {
	return !l.tasks.running[op] && !l.backoff.isDelayed(op, time.Now())
}

// runMaintenance prunes worktrees and polls pull requests when they are due, and reports whether lanes may have
// changed. Neither costs money, so both also run outside the crew's hours.
func (l *loop) runMaintenance(ctx context.Context, lanes []status.Lane) (changed bool) {
	if l.isDue(pruneOperation, runner.PruneInterval) {
		l.recordRun(pruneOperation)
		l.recordOutcome(ctx, pruneOperation, l.services.repository.Prune(ctx))
		return true
	}
	if time.Since(l.lastPullRequestSync) < pullRequestSyncInterval {
		return false
	}
	merged, err := l.services.repository.SyncPullRequests(ctx, lanes)
	l.lastPullRequestSync = time.Now()
	if err != nil {
		l.logf("%v", err)
	}
	for _, lane := range merged {
		l.announce(notify.KindLanding, lane.PullRequest, lane.ID, "the pull request was merged")
	}
	return len(merged) > 0
}

// startPeriodicTasks starts the canary, triage and garden tasks that are due.
func (l *loop) startPeriodicTasks(ctx context.Context, current snapshot) {
	l.startCanaryIfDue(ctx, current.config)
	// Triage and garden calls both make proposals about the defects, so only one runs at a time.
	if l.tasks.running[triageOperation] || l.tasks.running[gardenOperation] {
		return
	}
	// The fingerprint is read first, so that a garden call never covers a defect that is too new for the triage check.
	garden := l.readGardenInput(current.lanes)
	if l.canStart(triageOperation) && l.services.planner.HasUntriagedDefects() {
		l.startTriage(ctx)
		return
	}
	decision := decideGarden(garden)
	if decision.recordsRun {
		l.recordRun(gardenOperation)
	}
	if decision.startsCall && l.canStart(gardenOperation) {
		l.startGarden(ctx, garden.fingerprint)
	}
}

// startCanaryIfDue starts the crew.canary.run commands once crew.canary.every has elapsed.
// Without Options.Forever it starts them at most once, because a short interval would otherwise keep the crew running.
func (l *loop) startCanaryIfDue(ctx context.Context, cfg config.Config) {
	isEnabled := len(cfg.Crew.Canary) > 0 && (l.options.Forever || !l.hasStartedCanary)
	interval := time.Duration(cfg.Crew.CanaryInterval)
	if l.hasStartedCanary {
		// The end of a run triggers a cycle, so a shorter interval would repeat fast commands in a busy loop.
		interval = max(interval, pollInterval)
	}
	if !isEnabled || l.tasks.running[canaryOperation] || !l.isDue(canaryOperation, interval) {
		return
	}
	l.hasStartedCanary = true
	l.recordRun(canaryOperation)
	repository := l.services.repository
	l.tasks.start(canaryOperation, func() func() {
		failed, err := repository.RunInCheckout(ctx, cfg.Settings, cfg.Crew.Canary)
		return func() { l.recordCanary(ctx, failed, err) }
	})
}

// recordCanary adds a defect for the failed step, if it is not nil. A canary failure blocks nothing.
func (l *loop) recordCanary(ctx context.Context, failed *executor.Step, err error) {
	if failed != nil {
		l.announce(notify.KindCanary, time.Now().String(), "", "the canary "+failed.DescribeFailure())
		// The title identifies the defect in the user's file, so its text must not change.
		title := fmt.Sprintf("The canary `%s` fails", failed.Command)
		err = l.services.planner.AddDefect(title, brief.CodeBlock(text.Tail(failed.Output, maxCanaryOutputBytes)))
	}
	if err != nil && ctx.Err() == nil {
		l.logf("%s: %v", canaryOperation, err)
	}
}

func (l *loop) startTriage(ctx context.Context) {
	agents := l.services.planner
	l.tasks.start(triageOperation, func() func() {
		proposal, err := agents.Triage(ctx)
		return func() {
			l.announceProposal(proposal)
			l.recordOutcome(ctx, triageOperation, err)
		}
	})
}

// gardenInput is everything that [decideGarden] depends on.
type gardenInput struct {
	// isDue is set if gardenInterval has elapsed since the last run.
	isDue bool
	// hasRedraftRequest is set if the user waits for a question to be redrafted.
	hasRedraftRequest bool
	// fingerprint covers the questions, the defects and the commit that a call would examine. It is "" if there is nothing to remove.
	fingerprint string
	// lastFingerprint is the fingerprint at the last successful call.
	lastFingerprint string
}

type gardenDecision struct {
	// recordsRun is set if gardenInterval starts again.
	recordsRun bool
	startsCall bool
}

// decideGarden starts a call if the user has requested one, or if one is due and its answer could differ from the last.
func decideGarden(input gardenInput) gardenDecision {
	switch {
	case input.hasRedraftRequest:
		return gardenDecision{startsCall: true}
	case input.isDue && input.fingerprint != "":
		return gardenDecision{recordsRun: true, startsCall: input.fingerprint != input.lastFingerprint}
	default:
		return gardenDecision{}
	}
}

func (l *loop) readGardenInput(lanes []status.Lane) gardenInput {
	input := gardenInput{
		isDue:             l.isDue(gardenOperation, gardenInterval),
		hasRedraftRequest: planner.HasRedraftRequests(lanes),
		lastFingerprint:   l.state.GardenFingerprint,
	}
	// Computing the fingerprint runs git, so it is skipped if the decision cannot depend on it.
	if input.isDue || input.hasRedraftRequest {
		input.fingerprint = l.services.planner.CleanupFingerprint(lanes)
	}
	return input
}

func (l *loop) startGarden(ctx context.Context, fingerprint string) {
	agents := l.services.planner
	l.tasks.start(gardenOperation, func() func() {
		proposal, err := agents.Garden(ctx)
		return func() {
			l.announceProposal(proposal)
			if l.recordOutcome(ctx, gardenOperation, err) {
				l.state.GardenFingerprint = fingerprint
				l.saveState()
			}
		}
	})
}

// announceProposal does nothing if proposal is nil.
func (l *loop) announceProposal(proposal *status.Proposal) {
	if proposal != nil {
		l.announce(notify.KindProposal, proposal.ID+proposal.At.String(), "", proposal.Summary())
	}
}
