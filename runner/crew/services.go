package crew

import (
	"context"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/prune"
	"github.com/nightlane/nightlane/runner/status"
)

// services has everything through which the loop affects the outside world.
type services struct {
	// root is the path of the checkout.
	root string
	// baseBranch is the branch that was checked out when the crew started.
	// Lanes start from it, even if the user checks out another branch later.
	baseBranch string

	backlog    backlog.Source
	lanes      laneService
	planner    plannerService
	repository repositoryService
	budget     budgetMeter
	notifier   notifier
	state      stateSaver
	sleep      sleepControl
}

// laneService reads, starts and resumes lanes.
type laneService interface {
	ListCachedLanes() ([]status.Lane, error)
	PlanLaunch(request runner.StartRequest) (runner.LaunchPlan, error)
	Start(request runner.StartRequest) (status.Lane, error)
	Resume(ctx context.Context, id string, overrides []config.Override) error
}

// plannerService makes the agent calls that belong to no lane.
// The methods with a context run in background tasks, and must return promptly once it is done.
type plannerService interface {
	DraftContract(ctx context.Context, plan runner.LaunchPlan, goal string) (status.ContractDraft, error)
	ReviewPlan(ctx context.Context, plan runner.LaunchPlan, item string, draft status.ContractDraft) error
	Triage(ctx context.Context) (*status.Proposal, error)
	Garden(ctx context.Context) (*status.Proposal, error)
	HasUntriagedDefects() bool
	CleanupFingerprint(lanes []status.Lane) string
	AddDefect(title, detail string) error
}

// repositoryService reads the config and runs the periodic operations that need no agent. RunInCheckout runs in a background task.
type repositoryService interface {
	LoadConfig() (config.Config, error)
	Prune(ctx context.Context) error
	SyncPullRequests(ctx context.Context, lanes []status.Lane) (merged []status.Lane, err error)
	RunInCheckout(ctx context.Context, settings config.Settings, commands []string) (failed *executor.Step, err error)
}

type budgetMeter interface {
	HasReached(limit config.Dollars) (bool, error)
}

type notifier interface {
	Send(event notify.Event)
}

type stateSaver interface {
	Save(s state) error
}

// sleepControl prevents or allows system sleep.
type sleepControl interface {
	SetInhibited(inhibited bool)
}

func newServices(r *runner.Runner, backlogPath string, outbox notify.Outbox) services {
	return services{
		root:       r.Root(),
		baseBranch: r.CurrentBranch(),
		backlog:    backlog.File(backlogPath),
		lanes:      r,
		planner:    plannerAdapter{Planner: planner.New(r), runner: r},
		repository: repositoryAdapter{Runner: r},
		budget:     &budget.Meter{Store: r.Store()},
		notifier:   outbox,
		state:      newStateFile(r),
		sleep:      &systemSleep{},
	}
}

// plannerAdapter implements [plannerService].
type plannerAdapter struct {
	*planner.Planner
	runner *runner.Runner
}

// Garden reads the lanes itself, because the loop's lanes share memory with a cache that the loop keeps updating.
func (a plannerAdapter) Garden(ctx context.Context) (*status.Proposal, error) {
	lanes, err := a.runner.ListLanes()
	if err != nil {
		return nil, err
	}
	return a.Planner.Garden(ctx, lanes)
}

// repositoryAdapter implements [repositoryService].
type repositoryAdapter struct{ *runner.Runner }

func (a repositoryAdapter) Prune(ctx context.Context) error {
	_, err := prune.Run(ctx, a.Runner, prune.Options{})
	return err
}

// systemSleep implements [sleepControl]. It does nothing if the system has no sleep inhibitor.
type systemSleep struct{ inhibitor *proc.SleepInhibitor }

func (s *systemSleep) SetInhibited(inhibited bool) {
	switch {
	case inhibited && s.inhibitor == nil && proc.CheckInhibitorInstalled() == nil:
		s.inhibitor = new(proc.InhibitSleep("the crew has work to do"))
	case !inhibited && s.inhibitor != nil:
		s.inhibitor.Release()
		s.inhibitor = nil
	}
}
