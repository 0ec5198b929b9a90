package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/status"
)

type landOptions struct {
	landingOptions
	Lane        string
	PullRequest bool
}

func newLandCommand(app *App) *cobra.Command {
	var opts landOptions
	cmd := &cobra.Command{
		Use:        "land LANE",
		SuggestFor: []string{"merge", "apply"},
		Short:      "Merge a whole lane into a branch",
		Long:       "Merges a lane into a branch. If some of its commits were already picked, the rest are cherry-picked instead.\n" + landingHelp,
		Example:    "  nightlane land 7\n  nightlane land 7 --squash --onto release",
		Args:       requireArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lane = args[0]
			return runLand(cmd.Context(), app, opts)
		},
	}
	addLandingFlags(cmd, &opts.landingOptions)
	cmd.Flags().BoolVar(&opts.PullRequest, "pr", false, "push the branch and open a pull request with gh, or check whether that was merged")
	markExclusive(cmd, "pr", "squash", "resolve", "no-verify")
	return cmd
}

func runLand(ctx context.Context, app *App, opts landOptions) error {
	r, lane, err := openLane(app, opts.Lane)
	if err != nil {
		return err
	}
	if opts.PullRequest {
		return openPullRequest(ctx, app, r, lane, opts)
	}
	return runLanding(ctx, app, opts.landingOptions, func() (*runner.Landing, error) {
		return r.BeginLand(lane.ID, opts.Onto, opts.Squash)
	})
}

// openPullRequest pushes lane and prints the URL of its pull request, unless that has been merged.
func openPullRequest(ctx context.Context, app *App, r *runner.Runner, lane status.Lane, opts landOptions) error {
	// A pull request whose status cannot be read counts as not merged.
	merged, _ := r.SyncPullRequests(ctx, []status.Lane{lane})
	if len(merged) > 0 || lane.IsHead(lane.MergedCommit) {
		return app.printResult(lane.PullRequest+" was merged", opts.JSON)
	}
	app.printMessage("opening a pull request for " + lane.Branch)
	url, err := r.OpenPullRequest(ctx, lane, opts.Onto)
	if err != nil {
		return err
	}
	return app.printResult(url, opts.JSON)
}
