package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

type waitOptions struct {
	Lanes []string
	JSON  bool
}

func newWaitCommand(app *App) *cobra.Command {
	var opts waitOptions
	cmd := &cobra.Command{
		Use:     "wait LANE...",
		Short:   "Wait until lanes have ended",
		Long:    "Waits until the lanes have ended. The exit code is 1 if a lane failed or crashed, or 3 if a lane waits for an answer.",
		Example: "  nightlane wait 7 8 && echo neither failed",
		Args:    requireArgs(1, unlimitedArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lanes = args
			return runWait(cmd.Context(), app, opts)
		},
	}
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runWait(ctx context.Context, app *App, opts waitOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	lanes, err := mapOrError(opts.Lanes, r.FindLaneWithoutGit)
	if err != nil {
		return err
	}
	endedLanes, err := mapOrError(lanes, func(lane status.Lane) (status.Lane, error) {
		if isActive(lane) && app.isInteractive() {
			app.printMessagef("waiting for %s; watch it with: nightlane logs %[1]s -f", lane.ID)
		}
		return followUntilEnded(ctx, r, lane.ID, func([]ledger.Event) {})
	})
	if err != nil {
		return err
	}
	if err := printStatusLines(app, endedLanes, opts.JSON); err != nil {
		return err
	}
	return getLanesExitError(endedLanes)
}
