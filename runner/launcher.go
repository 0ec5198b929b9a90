package runner

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// maxRulesBytes limits the repository's rules, because every brief contains them.
const maxRulesBytes = 32 << 10

// Launcher checks and starts new lanes.
type Launcher struct {
	repo   *Repository
	host   host.Host
	finder *Finder
}

// PlanLaunch extends [Launcher.Preflight] to every field of request except the goal. Every error is a [UsageError].
func (l *Launcher) PlanLaunch(request StartRequest) (LaunchPlan, error) {
	plan, err := l.Preflight(request.Overrides)
	if err != nil {
		return plan, err
	}
	if err := l.planBacklog(&plan, request); err != nil {
		return plan, NewUsageError(err)
	}
	return plan, NewUsageError(l.planQueueing(&plan, request))
}

// planBacklog sets the backlog item and the rules in plan.
func (l *Launcher) planBacklog(plan *LaunchPlan, request StartRequest) error {
	plan.Item = request.Item
	plan.Backlog = request.Backlog
	plan.Hours = request.Hours
	// Only the user may add work to a backlog, so a backlog file outside the protected directory is protected too.
	file, err := filepath.Rel(l.repo.Root(), request.Backlog)
	if err == nil && filepath.IsLocal(file) && gate.PathViolation(config.Contract{}, file) == "" {
		plan.Settings.Protect = append(plan.Settings.Protect, file)
	}
	repositoryBacklog, err := backlog.File(backlog.Path(l.repo.Root())).List()
	if err != nil {
		return err
	}
	rules := repositoryBacklog.Rules
	if request.Rules != rules {
		rules += "\n\n" + request.Rules
	}
	plan.Rules = strings.TrimSpace(rules)
	if len(plan.Rules) > maxRulesBytes {
		plan.Rules = text.Head(plan.Rules, maxRulesBytes)
		plan.addNotice("the rules in the backlog file exceed 32 KB, so briefs contain only the first 32 KB")
	}
	return nil
}

// planQueueing sets the start time and the dependencies in plan.
func (l *Launcher) planQueueing(plan *LaunchPlan, request StartRequest) (err error) {
	if request.At != "" {
		plan.NotBefore, err = config.ParseTime(request.At, time.Now())
		if err != nil {
			return err
		}
	}
	if request.After != "" {
		dependency, err := l.finder.FindLaneWithoutGit(request.After)
		if err != nil {
			return err
		}
		if dependency.LedgerErr != nil {
			return dependency.LedgerErr
		}
		plan.After = dependency.ID
	}
	if len(request.Dependencies) > 0 {
		plan.BaseCommit, err = landing.ResolveDependentBase(l.repo.git, plan.BaseBranch, plan.BaseCommit, request.Dependencies...)
		if err != nil {
			return err
		}
	}
	if plan.Settings.CurrentBranch && (request.At != "" || request.After != "") {
		return errors.New("a --current-branch lane starts from the branch's current commit, so it cannot be queued; omit --at and --after")
	}
	return nil
}

// Start creates a lane, and returns it once its process runs. After a [UsageError], nothing was created.
func (l *Launcher) Start(request StartRequest) (status.Lane, error) {
	lanes, err := l.StartRace(request, nil)
	if err != nil {
		return status.Lane{}, err
	}
	return lanes[0], nil
}

// StartRace starts one lane on the same goal for each of agents. If agents is empty, it starts one lane.
func (l *Launcher) StartRace(request StartRequest, agents []string) (lanes []status.Lane, err error) {
	goal, err := text.Read(strings.NewReader(request.Goal))
	if err != nil {
		return nil, UsageErrorf("read the goal: %w", err)
	}
	goal = strings.Trim(goal, "\n")
	title := status.ExtractTitle(goal)
	if title == "" {
		return nil, UsageErrorf(`the goal is empty; give one, as in: nightlane run "Fix the flaky tests"`)
	}
	plans, err := l.planRace(request, agents)
	if err != nil {
		return nil, err
	}
	l.repo.RegisterRepository()
	for _, plan := range plans {
		plan.Title = title
		if len(lanes) > 0 {
			plan.Race = lanes[0].Race
		}
		lane, err := l.createLane(plan, host.CreateRequest{Goal: goal, InRace: len(plans) > 1})
		if err != nil {
			return lanes, err
		}
		lanes = append(lanes, lane)
	}
	return lanes, nil
}

// planRace returns a plan for each of agents, or a single plan if agents is empty.
func (l *Launcher) planRace(request StartRequest, agents []string) ([]LaunchPlan, error) {
	plans := make([]LaunchPlan, max(len(agents), 1))
	isRace := len(plans) > 1
	sharedOverrides := slices.Clip(request.Overrides)
	for i := range plans {
		if len(agents) > 0 {
			request.Overrides = slices.Concat(sharedOverrides, []config.Override{{Key: "agent", Values: agents[i : i+1]}})
		}
		plan, err := l.PlanLaunch(request)
		if err != nil {
			return nil, err
		}
		plans[i] = plan
		settings := plan.Settings
		if isRace && settings.Land != config.LandManual {
			return nil, UsageErrorf("the lanes of a race cannot land automatically, because you choose the winner; pass --land manual")
		}
		// A lane that starts later may fall into the next night's budget.
		if request.At == "" {
			if err := checkBudget(l.repo.store, settings); err != nil {
				return nil, NewUsageError(err)
			}
		}
		sharesModel := settings.Model != "" && settings.Agent != plans[0].Settings.Agent
		if isRace && (settings.CurrentBranch || sharesModel) {
			return nil, UsageErrorf(`the lanes of a race cannot share the current branch or a model; pass --worktree, or --model "" and name each model in agents.NAME.args`)
		}
	}
	return plans, nil
}

// createLane completes request with the spec and the notices of plan, and creates the lane.
func (l *Launcher) createLane(plan LaunchPlan, request host.CreateRequest) (status.Lane, error) {
	notices := make([]ledger.Event, len(plan.Notices))
	for i, notice := range plan.Notices {
		notices[i] = ledger.Event{Type: ledger.EventNotice, Text: notice}
	}
	request.Spec = plan.Spec
	request.Events = slices.Concat(notices, request.Events)
	lane, err := l.host.CreateLane(context.Background(), request)
	startPruneIfDue(l.repo)
	return lane, convertHostError(err)
}
