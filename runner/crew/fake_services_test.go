package crew

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/status"
)

// fakeServices implements the loop's services in memory. The test modifies it only while the loop is blocked.
type fakeServices struct {
	config         config.Config
	markdown       string
	lanes          []status.Lane
	budgetErr      error
	hasDefect      bool
	gardenInput    string
	draftedScope   []string
	savedState     state
	notifications  []notify.Event
	sleepInhibited bool

	// mu guards the fields below, which background tasks access too.
	mu sync.Mutex
	// effects lists the calls that change something or cost money, in order.
	effects []string
	// results has a channel for each background call that blocks until the test sends its error. Other calls succeed immediately.
	results map[string]chan error
}

func newFakeServices(items ...string) *fakeServices {
	fake := &fakeServices{config: config.Defaults(), results: map[string]chan error{}}
	if len(items) > 0 {
		fake.markdown = formatChecklist(items...)
	}
	return fake
}

// blockCall makes the background call effect block until its context is done or it receives from the returned channel.
func (f *fakeServices) blockCall(effect string) chan<- error {
	f.results[effect] = make(chan error)
	return f.results[effect]
}

func (f *fakeServices) recordEffect(effect string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.effects = append(f.effects, effect)
}

// takeEffects returns the effects since its previous call.
func (f *fakeServices) takeEffects() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	effects := f.effects
	f.effects = nil
	return effects
}

func (f *fakeServices) runCall(ctx context.Context, effect string) error {
	f.recordEffect(effect)
	if f.results[effect] == nil {
		return nil
	}
	select {
	case err := <-f.results[effect]:
		return err
	case <-ctx.Done():
		f.recordEffect("cancel " + effect)
		return ctx.Err()
	}
}

func (f *fakeServices) setLane(lane status.Lane) {
	others := slices.DeleteFunc(slices.Clone(f.lanes), func(other status.Lane) bool { return other.ID == lane.ID })
	f.lanes = slices.Concat(others, []status.Lane{lane})
}

func (f *fakeServices) List() (backlog.Backlog, error) { return backlog.Parse(f.markdown), nil }

func (f *fakeServices) MarkDone(key string) error {
	for _, item := range backlog.Parse(f.markdown).Items {
		if item.Key == key {
			f.recordEffect("check off " + item.Title)
		}
	}
	return nil
}

func (f *fakeServices) ListCachedLanes() ([]status.Lane, error) { return f.lanes, nil }

func (f *fakeServices) PlanLaunch(request runner.StartRequest) (plan runner.LaunchPlan, err error) {
	cfg := config.Defaults()
	err = cfg.Apply(request.Overrides)
	plan.Settings = cfg.Settings
	return plan, runner.NewUsageError(err)
}

func (f *fakeServices) Start(request runner.StartRequest) (status.Lane, error) {
	f.recordEffect("start " + request.Goal)
	plan, err := f.PlanLaunch(request)
	lane := newLane(request.Goal, ledger.StateRunning, withScope(plan.Settings.Scope...))
	f.setLane(lane)
	return lane, err
}

func (f *fakeServices) Resume(_ context.Context, id string, _ []config.Override) error {
	f.recordEffect("resume " + id)
	f.setLane(newLane(id, ledger.StateRunning))
	return nil
}

func (f *fakeServices) DraftContract(ctx context.Context, _ runner.LaunchPlan, goal string) (status.ContractDraft, error) {
	return status.ContractDraft{Scope: f.draftedScope}, f.runCall(ctx, "draft "+goal)
}

func (f *fakeServices) ReviewPlan(ctx context.Context, _ runner.LaunchPlan, item string, _ status.ContractDraft) error {
	return f.runCall(ctx, "review "+item)
}

// Triage succeeds with a proposal, which the loop announces. [fakeServices.Send] then marks the defect as triaged.
func (f *fakeServices) Triage(ctx context.Context) (*status.Proposal, error) {
	if err := f.runCall(ctx, "triage"); err != nil {
		return nil, err
	}
	return &status.Proposal{ID: "p1"}, nil
}

func (f *fakeServices) Garden(ctx context.Context) (*status.Proposal, error) {
	return nil, f.runCall(ctx, "garden")
}

func (f *fakeServices) RunInCheckout(ctx context.Context, _ config.Settings, _ []string) (*executor.Step, error) {
	return &executor.Step{}, f.runCall(ctx, "canary")
}

func (f *fakeServices) AddDefect(title, _ string) error {
	f.hasDefect = true
	f.gardenInput = title
	return nil
}

func (f *fakeServices) Send(event notify.Event) {
	f.notifications = append(f.notifications, event)
	if event.Kind == notify.KindProposal {
		f.hasDefect = false
	}
}

func (f *fakeServices) Save(s state) error {
	encoded, err := json.Marshal(s)
	f.savedState = state{}
	return errors.Join(err, json.Unmarshal(encoded, &f.savedState))
}

func (f *fakeServices) SyncPullRequests(context.Context, []status.Lane) ([]status.Lane, error) {
	return nil, nil
}

func (f *fakeServices) HasUntriagedDefects() bool               { return f.hasDefect }
func (f *fakeServices) CleanupFingerprint([]status.Lane) string { return f.gardenInput }
func (f *fakeServices) LoadConfig() (config.Config, error)      { return f.config, nil }
func (f *fakeServices) Prune(context.Context) error             { return nil }
func (f *fakeServices) HasReached(config.Dollars) (bool, error) { return false, f.budgetErr }
func (f *fakeServices) SetInhibited(inhibited bool)             { f.sleepInhibited = inhibited }
