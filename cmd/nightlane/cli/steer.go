package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

type steerOptions struct {
	Lane        string
	Instruction string
	Interrupt   bool
	JSON        bool
}

func newSteerCommand(app *App) *cobra.Command {
	var opts steerOptions
	cmd := &cobra.Command{
		Use:     "steer LANE TEXT",
		Short:   "Add an instruction to a lane",
		Long:    "Adds an instruction to every later brief of the lane. The instruction takes precedence over the goal and the notes.",
		Example: "  nightlane steer 7 \"Leave internal/ alone\"\n  nightlane steer 7 --now \"Wrong file: use config.go\"",
		Args:    requireArgs(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lane = args[0]
			opts.Instruction = args[1]
			return runSteer(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Interrupt, "now", false, "interrupt the agent, and keep its work")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runSteer(ctx context.Context, app *App, opts steerOptions) error {
	r, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	if err := r.Steer(ctx, lane.ID, opts.Instruction, opts.Interrupt); err != nil {
		return err
	}
	lane, err = r.FindLane(lane.ID)
	switch {
	case err != nil:
		return err
	case opts.JSON:
		return printLaneDetailJSON(app, lane)
	case isActive(lane):
		return app.printText(fmt.Sprintf("queued: %s reads the instruction at the start of its next iteration", lane.ID))
	}
	return app.printText(fmt.Sprintf("queued: %s is %s; %s", lane.ID, lane.State, formatResumeHint(lane)))
}
