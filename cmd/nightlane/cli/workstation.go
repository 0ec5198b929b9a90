package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/tui"
)

type workstationOptions struct {
	All bool
}

// runWorkstation runs when the command line names no command.
func runWorkstation(ctx context.Context, app *App, opts workstationOptions) error {
	runners, openErrs, err := openRepositories(app, opts.All)
	switch {
	case err != nil:
		return fmt.Errorf("%w\nTo watch a scripted night in any directory, run: nightlane demo", err)
	case !app.isInteractive():
		return runner.UsageErrorf("the workstation needs a terminal; for plain output, run: nightlane status")
	case opts.All:
		return tui.RunAll(ctx, runners, openErrs)
	}
	return showWorkstation(ctx, app, runners[0], tui.Options{})
}

// showWorkstation displays the workstation until the user quits, and then lists the lanes that are still active.
func showWorkstation(ctx context.Context, app *App, r *runner.Runner, options tui.Options) error {
	tuiErr := tui.Run(ctx, r, options)
	lanes, listErr := r.ListCachedLanes()
	if ids := listLaneIDs(filterActive(lanes)); len(ids) > 0 {
		app.printMessagef("Still active: %s. To reopen the workstation, run: nightlane", text.JoinTruncated(ids, ", "))
	}
	return errors.Join(tuiErr, listErr)
}

// showWizard opens the form for a new lane. It validates the flags first, because the form has no row for most of them.
func showWizard(ctx context.Context, app *App, r *runner.Runner, opts runOptions) error {
	cfg := config.Defaults()
	if err := cfg.Apply(opts.Overrides); err != nil {
		return runner.NewUsageError(err)
	}
	if len(listAgentOverrides(opts.Overrides)) > 1 {
		return runner.UsageErrorf("the form starts one lane; to race agents, pass the goal as an argument or with --file")
	}
	if opts.At != "" || opts.After != "" {
		if _, err := r.PlanLaunch(runner.StartRequest{Overrides: opts.Overrides, At: opts.At, After: opts.After}); err != nil {
			return err
		}
	}
	return showWorkstation(ctx, app, r, tui.Options{Wizard: true, Flags: opts.Overrides, At: opts.At, After: opts.After})
}

// watchLane opens the workstation on lane id. If the lane has ended when the user quits, it prints the lane's summary.
func watchLane(ctx context.Context, app *App, r *runner.Runner, id string) error {
	workstationErr := showWorkstation(ctx, app, r, tui.Options{Select: id})
	lane, err := r.FindLane(id)
	if err != nil {
		return cmp.Or(workstationErr, err)
	}
	printNotices(app, lane.Notices)
	if workstationErr != nil || isActive(lane) {
		return workstationErr
	}
	return app.printText(summarizeLane(r, lane))
}
