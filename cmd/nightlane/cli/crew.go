package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/crew"
	"github.com/nightlane/nightlane/runner/text"
)

func newCrewCommand(app *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "crew",
		Short:   "Run the backlog in .nightlane/crew.md as lanes",
		Long:    "The crew turns each unchecked item of .nightlane/crew.md into a lane. nightlane init writes an example of that file.",
		Example: "  nightlane crew start\n  nightlane crew status",
		Args:    rejectUnknownCommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newCrewStartCommand(app), newCrewRunCommand(app), newCrewStopCommand(app), newCrewStatusCommand(app))
	return cmd
}

type crewStartOptions struct {
	IgnoreSchedule bool
	All            bool
}

func newCrewStartCommand(app *App) *cobra.Command {
	var opts crewStartOptions
	cmd := &cobra.Command{
		Use:     "start",
		Short:   "Start the crew, detached and on its schedule",
		Example: "  nightlane crew start\n  nightlane crew start --now --all",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runCrewStart(cmd.Context(), app, opts) },
	}
	cmd.Flags().BoolVar(&opts.IgnoreSchedule, "now", false, "ignore the schedule's windows and days")
	addAllRepositoriesFlag(cmd, &opts.All)
	return cmd
}

func runCrewStart(ctx context.Context, app *App, opts crewStartOptions) error {
	return forEachRepository(app, opts.All, func(r *runner.Runner) error {
		pid, err := crew.Start(ctx, r, opts.IgnoreSchedule)
		switch {
		case errors.Is(err, crew.ErrRunning):
			return app.printText("the crew of " + r.Name() + " is already running")
		case err != nil:
			return err
		}
		return app.printText(fmt.Sprintf("the crew of %s has started (pid %d); see: nightlane crew status", r.Name(), pid))
	})
}

type crewRunOptions struct {
	File           string
	Forever        bool
	IgnoreSchedule bool
	JSON           bool
	Overrides      []config.Override
}

func newCrewRunCommand(app *App) *cobra.Command {
	var opts crewRunOptions
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the backlog in the foreground, until no more items can start",
		Long: "Runs the backlog now, regardless of the schedule, until no more items can start. If the command is interrupted, its lanes keep running.\n" +
			"The exit code is 1 if an item is stuck or blocked, or 3 if an item waits for an answer.",
		Example: "  nightlane crew run\n  nightlane crew run --file PLAN.md --land merge",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runCrewRun(cmd.Context(), app, opts) },
	}
	cmd.Flags().StringVar(&opts.File, "file", "", "use the checklist at `PATH` as the backlog")
	cmd.Flags().BoolVar(&opts.Forever, "forever", false, "follow the schedule and wait for new items, as crew start does; for a service manager")
	cmd.Flags().BoolVar(&opts.IgnoreSchedule, "now", false, "with --forever, ignore the schedule's windows and days")
	addJSONFlag(cmd, &opts.JSON)
	addOverrideFlags(cmd, &opts.Overrides, config.ScopeRun, config.ScopeResume, config.ScopeFlagOnly)
	return cmd
}

func runCrewRun(ctx context.Context, app *App, opts crewRunOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	if opts.File != "" {
		opts.File, err = filepath.Abs(opts.File)
		if err != nil {
			return err
		}
	}
	ctx, stop := withInterrupt(ctx)
	defer stop()
	entries, err := crew.Run(ctx, r, crew.Options{
		File:           opts.File,
		Forever:        opts.Forever,
		IgnoreSchedule: opts.IgnoreSchedule || !opts.Forever,
		Overrides:      opts.Overrides,
		Log: func(message string) {
			app.printMessage(time.Now().Format(time.DateTime) + "  " + text.SingleLine(message, 1000))
		},
	})
	if err != nil || ctx.Err() != nil {
		return err
	}
	if err := printCrewStatus(app, r, crew.Status{File: opts.File, Items: entries}, opts.JSON); err != nil {
		return err
	}
	return getBacklogExitError(entries)
}

// getBacklogExitError returns the [exitCode] for entries, or nil if none is stuck, blocked or awaits an answer.
func getBacklogExitError(entries []crew.Entry) error {
	statuses := mapSlice(entries, func(entry crew.Entry) crew.ItemStatus { return entry.Status })
	switch {
	case slices.Contains(statuses, crew.StatusStuck), slices.Contains(statuses, crew.StatusBlocked):
		return exitFailed
	case slices.Contains(statuses, crew.StatusAsking):
		return exitAsking
	}
	return nil
}

type crewStopOptions struct {
	All bool
}

func newCrewStopCommand(app *App) *cobra.Command {
	var opts crewStopOptions
	cmd := &cobra.Command{
		Use:     "stop",
		Short:   "Stop the crew; its lanes stop after their iterations",
		Long:    "Stops the crew. Its lanes stop after their iterations, and the next crew resumes them.",
		Example: "  nightlane crew stop",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runCrewStop(cmd.Context(), app, opts) },
	}
	addAllRepositoriesFlag(cmd, &opts.All)
	return cmd
}

func runCrewStop(ctx context.Context, app *App, opts crewStopOptions) error {
	return forEachRepository(app, opts.All, func(r *runner.Runner) error {
		wasRunning, stoppingLanes, stopErr := crew.Stop(ctx, r)
		line := "the crew of " + r.Name() + " was not running"
		if wasRunning {
			line = "the crew of " + r.Name() + " has stopped"
		}
		if len(stoppingLanes) > 0 {
			line += "; stopping after this iteration: " + text.JoinTruncated(stoppingLanes, ", ")
		}
		return errors.Join(app.printText(line), stopErr)
	})
}
