package crew

import (
	"context"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// pollInterval is the maximum delay until the loop reads an edit of the backlog or the config.
	pollInterval     = 2 * time.Second
	maxActivityBytes = 500
)

// loop is a running crew. Only the goroutine that calls run accesses its fields.
type loop struct {
	options   Options
	services  services
	state     state
	startedAt time.Time
	tasks     taskSet
	backoff   backoff
	// scopes has the last computed scope of each item, by fingerprint.
	scopes map[string][]string
	// drafts has the contracts that the reviewer has not approved, by item fingerprint.
	// If the review call fails, the next attempt does not pay for another draft.
	drafts              map[string]status.ContractDraft
	hasStartedCanary    bool
	lastPullRequestSync time.Time
}

func newLoop(options Options, services services, state state) *loop {
	return &loop{
		options:   options,
		services:  services,
		state:     state,
		startedAt: time.Now(),
		tasks:     newTaskSet(),
		backoff:   backoff{},
		scopes:    map[string][]string{},
		drafts:    map[string]status.ContractDraft{},
	}
}

// snapshot is the input of one cycle.
type snapshot struct {
	// config has no hours if Options.IgnoreSchedule is set.
	config config.Config
	// rules is the text of the backlog outside its items.
	rules   string
	lanes   []status.Lane
	entries []Entry
}

// cycleResult is the outcome of one cycle.
type cycleResult struct {
	entries []Entry
	// isStale is set if the cycle invalidated its own snapshot or decisions. The next cycle then starts immediately.
	isStale         bool
	expectsProgress bool
}

// run repeats the cycle whenever laneChanges receives, a task finishes, or pollInterval elapses. See [Run] for when it returns.
func (l *loop) run(ctx context.Context, laneChanges <-chan struct{}) ([]Entry, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer l.services.sleep.SetInhibited(false)
	defer l.tasks.finishAll()
	defer cancel()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()

	for {
		result, err := l.runCycle(ctx)
		isFinished := err != nil || !result.expectsProgress
		switch {
		case ctx.Err() != nil:
			return result.entries, nil
		case result.isStale:
			continue
		case isFinished && !l.options.Forever && l.tasks.isEmpty():
			return result.entries, err
		case err != nil:
			l.setActivity(err.Error())
		}
		select {
		case finished := <-l.tasks.results:
			l.tasks.finish(finished)
		case <-laneChanges:
		case <-ticker.C:
		case <-ctx.Done():
			return result.entries, nil
		}
	}
}

// runCycle reads a snapshot, decides what to do, and does it.
func (l *loop) runCycle(ctx context.Context) (cycleResult, error) {
	current, err := l.readSnapshot()
	if err != nil {
		return cycleResult{}, err
	}
	result := cycleResult{entries: current.entries}
	if l.runMaintenance(ctx, current.lanes) {
		result.isStale = true
		return result, nil
	}

	budgetExhausted, budgetErr := l.services.budget.HasReached(current.config.Budget)
	decided := decideSchedule(scheduleInput{
		now:           time.Now(),
		crewStartedAt: l.startedAt,
		entries:       current.entries,
		lanes:         current.lanes,
		settings:      current.config.Crew,
		// If the spending is unknown, nothing may start. Items are still checked off.
		budgetExhausted: budgetExhausted || budgetErr != nil,
		checkedOff:      l.state.CheckedOff,
		plans:           l.state.Plans,
		scopes:          l.scopes,
		running:         l.tasks.running,
		backoff:         l.backoff,
	})
	l.services.sleep.SetInhibited(current.config.PreventSleep && decided.needsMachineAwake)
	for _, next := range decided.actions {
		if ctx.Err() != nil || !l.applyAction(ctx, current, next) {
			result.isStale = true
			return result, budgetErr
		}
	}
	if budgetErr != nil {
		return result, budgetErr
	}

	if decided.wait.allowsAgentCalls() {
		l.startPeriodicTasks(ctx, current)
	}
	if decided.wait == waitIdle && !l.tasks.isEmpty() {
		decided.wait = waitWorking
	}
	l.setActivity(decided.describeWait())
	result.expectsProgress = decided.expectsProgress
	return result, nil
}

func (l *loop) readSnapshot() (snapshot, error) {
	cfg, err := l.services.repository.LoadConfig()
	if err != nil {
		return snapshot{}, err
	}
	if l.options.IgnoreSchedule {
		cfg.Crew.Hours = config.Hours{}
	}
	list, err := l.services.backlog.List()
	if err != nil {
		return snapshot{}, err
	}
	lanes, err := l.services.lanes.ListCachedLanes()
	if err != nil {
		return snapshot{}, err
	}
	entries := buildEntries(list, indexLanesByItem(lanes, l.options.File), l.state.Rejections)
	return snapshot{config: cfg, rules: list.Rules, lanes: lanes, entries: entries}, nil
}

// recordOutcome updates the backoff of op, logs err if it is not nil, and reports whether op succeeded.
// An error after ctx is done is a consequence of the shutdown, and is ignored.
func (l *loop) recordOutcome(ctx context.Context, op operation, err error) bool {
	switch {
	case err == nil:
		l.backoff.recordSuccess(op)
	case ctx.Err() == nil:
		l.backoff.recordFailure(op, time.Now())
		l.logf("%s: %v", op, err)
	}
	return err == nil
}

// setActivity stores and logs activity if it differs from the current one.
func (l *loop) setActivity(activity string) {
	activity = text.SingleLine(activity, maxActivityBytes)
	if activity != l.state.Activity {
		l.state.Activity = activity
		l.logf("%s", activity)
		l.saveState()
	}
}

// saveState saves the state. A failure is only logged, because the loop continues from the state in memory.
func (l *loop) saveState() {
	if err := l.services.state.Save(l.state); err != nil {
		l.logf("%v", err)
	}
}

// announce logs description and sends it as a notification. dedupKey needs to be unique only within the repository.
func (l *loop) announce(kind notify.Kind, dedupKey, laneID, description string) {
	l.logf("%s", description)
	root := l.services.root
	l.services.notifier.Send(notify.NewEvent(kind, root+dedupKey, root, laneID, description))
}

func (l *loop) logf(format string, args ...any) { l.options.Log(fmt.Sprintf(format, args...)) }
