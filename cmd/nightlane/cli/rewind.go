package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/status"
)

type rewindOptions struct {
	Lane string
	// Iteration is the unparsed argument N.
	Iteration string
	JSON      bool
}

func newRewindCommand(app *App) *cobra.Command {
	var opts rewindOptions
	cmd := &cobra.Command{
		Use:   "rewind LANE N",
		Short: "Reset a lane to an earlier iteration",
		Long: "Resets a lane that is not running to the end of iteration N, or to its base if N is 0. The later work is archived.\n" +
			"If iteration N was shelved, its changes return to the worktree. You can then steer the lane and resume it.",
		Example: "  nightlane rewind 7 3 && nightlane resume 7",
		Args:    requireArgs(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			opts.Lane = args[0]
			opts.Iteration = args[1]
			return runRewind(app, opts)
		},
	}
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runRewind(app *App, opts rewindOptions) error {
	r, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	iteration, err := parseIteration(lane, opts.Iteration)
	if err != nil {
		return err
	}
	message, err := r.Rewind(lane.ID, iteration)
	if err != nil {
		return err
	}
	rewound, err := r.FindLane(lane.ID)
	if err != nil {
		return err
	}
	return app.printResult(message+"; "+formatResumeHint(rewound), opts.JSON)
}

// parseIteration parses the argument N of a command for lane. It does not check the range.
func parseIteration(lane status.Lane, argument string) (int, error) {
	iteration, err := strconv.Atoi(argument)
	if err != nil {
		return 0, runner.UsageErrorf("%q is not an iteration number; see: nightlane show %s", argument, lane.ID)
	}
	return iteration, nil
}
