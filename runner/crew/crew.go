// Package crew is the scheduler that turns the items of a backlog into ordinary lanes.
//
// Each cycle of its loop reads the config, the backlog and the lanes, derives the status of every item
// (entry.go), decides what to do without any I/O (schedule.go, periodic.go), and applies the decisions
// through the interfaces in services.go. Agent calls and the canary run as background tasks (tasks.go),
// so they never block the loop. The crew stores little state, because an item's status follows from its lane.
package crew

import (
	"cmp"
	"context"
	"os"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/proc"
)

// Options configures [Run].
type Options struct {
	// File is the path of the backlog. The default is the repository's backlog.
	File string
	// IgnoreSchedule ignores crew.windows and crew.days.
	IgnoreSchedule bool
	// Forever makes the crew wait for new work. Otherwise it ends when nothing is running and nothing can start.
	Forever bool
	// Overrides apply to every lane. An item's options take precedence over them.
	Overrides []config.Override
	// Log receives one message for each thing that the crew does. Only the goroutine that calls [Run] calls it.
	Log func(string)
}

// Run schedules the backlog until ctx is done or, without [Options.Forever], until no more work can start.
// It returns the final status of the items. It cancels its background tasks and waits for them before it returns.
func Run(ctx context.Context, r *runner.Runner, options Options) ([]Entry, error) {
	options.File = cmp.Or(options.File, backlog.Path(r.Root()))
	laneSettings, err := runPreflight(r, options.File, options.Overrides)
	if err != nil {
		return nil, err
	}
	lock, err := acquireLock(r)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	r.RegisterRepository()

	cfg, err := r.LoadConfig()
	if err != nil {
		return nil, err
	}
	file := newStateFile(r)
	state, err := file.Load()
	if err != nil {
		return nil, err
	}
	state.reset(proc.Self(), options.File, cfg.Crew.Plan && laneSettings.Review != config.ReviewOff)
	if err := file.Save(state); err != nil {
		return nil, err
	}

	outbox := notify.OpenOutbox(os.Stderr)
	defer outbox.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return newLoop(options, newServices(r, options.File, outbox), state).run(ctx, r.WatchStates(ctx))
}

// runPreflight returns an error if a crew for backlogPath could start no lane. Otherwise it returns the default settings of its lanes.
func runPreflight(r *runner.Runner, backlogPath string, overrides []config.Override) (config.Settings, error) {
	if _, err := os.Stat(backlogPath); err != nil {
		return config.Settings{}, runner.UsageErrorf("open the backlog: %w; create the file, or run: nightlane init", err)
	}
	if _, err := backlog.File(backlogPath).List(); err != nil {
		return config.Settings{}, runner.NewUsageError(err)
	}
	plan, err := r.Preflight(overrides)
	if err == nil && plan.Settings.CurrentBranch {
		err = runner.UsageErrorf("crew lanes cannot share the current branch; remove current_branch from the config")
	}
	return plan.Settings, err
}
