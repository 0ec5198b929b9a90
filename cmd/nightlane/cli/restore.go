package cli

import "github.com/spf13/cobra"

type restoreOptions struct {
	Lane string
	Path string
	JSON bool
}

func newRestoreCommand(app *App) *cobra.Command {
	var opts restoreOptions
	cmd := &cobra.Command{
		Use:     "restore LANE",
		Short:   "Recreate a lane's branch and worktree, and print the path",
		Example: "  nightlane restore 7\n  nightlane restore 7 --path ../review",
		Args:    requireArgs(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			opts.Lane = args[0]
			return runRestore(app, opts)
		},
	}
	cmd.Flags().StringVar(&opts.Path, "path", "", "create the worktree in the directory `PATH`")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runRestore(app *App, opts restoreOptions) error {
	r, before, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	if err := r.Restore(before.ID, opts.Path); err != nil {
		return err
	}
	lane, err := r.FindLane(before.ID)
	if err != nil {
		return err
	}
	printNotices(app, lane.Notices[len(before.Notices):])
	if opts.JSON {
		return app.printJSON(newLaneJSON(lane))
	}
	return app.printText(lane.Worktree)
}
