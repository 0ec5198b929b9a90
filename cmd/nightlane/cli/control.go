package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/status"
)

// controlOptions are the options of a command that acts on several lanes.
type controlOptions struct {
	Lanes []string
	All   bool
	JSON  bool
	// Overrides are used by resume only.
	Overrides []config.Override
}

// newControlCommand returns the command verb, which fills opts and calls run. allUsage is the help text of --all.
func newControlCommand(app *App, opts *controlOptions, run func(context.Context, *App, controlOptions) error, verb, short, allUsage string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     verb + " LANE...",
		Short:   short,
		Example: fmt.Sprintf("  nightlane %s 7\n  nightlane %[1]s --all", verb),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lanes = args
			return run(cmd.Context(), app, *opts)
		},
	}
	cmd.Flags().BoolVar(&opts.All, "all", false, allUsage)
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func newPauseCommand(app *App) *cobra.Command {
	return newControlCommand(app, &controlOptions{}, runPause, "pause", "Suspend lanes and all of their processes immediately", "every active lane")
}

func runPause(ctx context.Context, app *App, opts controlOptions) error {
	_, err := runOperation(ctx, app, opts, laneOperation{verb: "pause", isInAll: isActive, apply: (*runner.Runner).Pause})
	return err
}

func newResumeCommand(app *App) *cobra.Command {
	var opts controlOptions
	cmd := newControlCommand(app, &opts, runResume, "resume", "Continue lanes that are paused or have ended",
		"every lane that resume LANE, with the same flags, would start or unpause")
	cmd.Long = "Continues a lane that is paused, stopped, failed or crashed, or that is done and has a new instruction.\n" +
		"A lane that has reached a limit needs a higher limit, and a lane with a blocking question needs an answer.\n\n" +
		"--all selects exactly the lanes that resume LANE, with the same flags, would start or unpause. That includes archived lanes."
	cmd.Example += "\n  nightlane resume 7 --max-iterations 50"
	addOverrideFlags(cmd, &opts.Overrides, config.ScopeResume, config.ScopeFlagOnly)
	return cmd
}

func runResume(ctx context.Context, app *App, opts controlOptions) error {
	_, err := runOperation(ctx, app, opts, laneOperation{
		verb:    "resume",
		isInAll: func(lane status.Lane) bool { return lane.CheckResume(opts.Overrides...) == nil },
		apply:   func(r *runner.Runner, ctx context.Context, id string) error { return r.Resume(ctx, id, opts.Overrides) },
	})
	return err
}

func newStopCommand(app *App) *cobra.Command {
	return newControlCommand(app, &controlOptions{}, runStop, "stop", "Stop lanes after their current iteration", "every active lane")
}

func runStop(ctx context.Context, app *App, opts controlOptions) error {
	_, err := runOperation(ctx, app, opts, laneOperation{verb: "stop", isInAll: isActive, apply: (*runner.Runner).Stop})
	return err
}

func newKillCommand(app *App) *cobra.Command {
	return newControlCommand(app, &controlOptions{}, runKill, "kill", "End lanes immediately, and shelve their unfinished work",
		"every lane that is not done, stopped or failed")
}

func runKill(ctx context.Context, app *App, opts controlOptions) error {
	_, err := runOperation(ctx, app, opts, laneOperation{verb: "kill", isInAll: status.Lane.IsKillable, apply: (*runner.Runner).Kill})
	return err
}

// laneOperation is the part in which the commands with [controlOptions] differ.
type laneOperation struct {
	verb string
	// isInAll reports whether --all selects a lane.
	isInAll func(status.Lane) bool
	apply   func(r *runner.Runner, ctx context.Context, id string) error
}

// runOperation applies operation to the lanes that opts selects, and prints those for which it succeeded.
// An error for one lane does not affect the others.
func runOperation(ctx context.Context, app *App, opts controlOptions, operation laneOperation) (successCount int, err error) {
	r, err := app.Open()
	if err != nil {
		return 0, err
	}
	lanes, err := operation.selectLanes(r, opts)
	if err != nil {
		return 0, err
	}
	if len(lanes) == 0 {
		app.printMessagef("There is no lane to %s.", operation.verb)
	}
	updatedLanes, applyErr := operation.applyConcurrently(ctx, r, lanes)
	return len(updatedLanes), errors.Join(printStatusLines(app, updatedLanes, opts.JSON), applyErr)
}

func (o laneOperation) selectLanes(r *runner.Runner, opts controlOptions) ([]status.Lane, error) {
	if opts.All == (len(opts.Lanes) > 0) {
		return nil, runner.UsageErrorf("name the lanes to %s, or pass --all", o.verb)
	}
	if !opts.All {
		return findLanes(r, opts.Lanes)
	}
	lanes, err := r.ListLanes()
	return slices.DeleteFunc(lanes, func(lane status.Lane) bool { return !o.isInAll(lane) }), err
}

// applyConcurrently returns the new state of each of lanes for which the operation succeeded.
func (o laneOperation) applyConcurrently(ctx context.Context, r *runner.Runner, lanes []status.Lane) (updatedLanes []status.Lane, err error) {
	results := make([]status.Lane, len(lanes))
	errs := make([]error, len(lanes))
	// An active lane does the work in its own process, so all of those receive the command at once.
	// This process does the work for the other lanes, so their concurrency is limited.
	semaphore := make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i, lane := range lanes {
		wg.Go(func() {
			if !isActive(lane) {
				semaphore <- struct{}{}
				defer func() { <-semaphore }()
			}
			errs[i] = o.apply(r, ctx, lane.ID)
			if errs[i] == nil {
				results[i], errs[i] = r.FindLane(lane.ID)
			}
		})
	}
	wg.Wait()
	for i, lane := range results {
		if errs[i] == nil {
			updatedLanes = append(updatedLanes, lane)
		}
	}
	return updatedLanes, errors.Join(errs...)
}
