package cli

import (
	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/status"
)

type forkOptions struct {
	Lane string
	// Iteration is the unparsed argument N.
	Iteration   string
	Instruction string
	Agent       string
	JSON        bool
	Overrides   []config.Override
}

func newForkCommand(app *App) *cobra.Command {
	var opts forkOptions
	cmd := &cobra.Command{
		Use:     "fork LANE N",
		Short:   "Start another lane from an iteration",
		Long:    "Starts a lane from the end of iteration N of LANE, with the same goal, notes and instructions, and prints the new lane's id.",
		Example: "  nightlane fork 7 3 --steer \"Try a table instead of the switch\"",
		Args:    requireArgs(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			opts.Lane = args[0]
			opts.Iteration = args[1]
			return runFork(app, opts)
		},
	}
	cmd.Flags().StringVar(&opts.Instruction, "steer", "", "an instruction for the new lane, as `TEXT`")
	cmd.Flags().StringVar(&opts.Agent, "agent", "", "the `NAME` of another agent for the new lane")
	addJSONFlag(cmd, &opts.JSON)
	addOverrideFlags(cmd, &opts.Overrides, config.ScopeResume)
	return cmd
}

func runFork(app *App, opts forkOptions) error {
	r, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	iteration, err := parseIteration(lane, opts.Iteration)
	if err != nil {
		return err
	}
	if opts.Agent != "" {
		opts.Overrides = append(opts.Overrides, config.Override{Key: "agent", Values: []string{opts.Agent}})
	}
	fork, err := r.Fork(lane.ID, iteration, opts.Instruction, opts.Overrides)
	if err != nil {
		return err
	}
	return printStartedLanes(app, []status.Lane{fork}, opts.JSON)
}
