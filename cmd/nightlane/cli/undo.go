package cli

import "github.com/spf13/cobra"

type undoOptions struct {
	JSON bool
}

func newUndoCommand(app *App) *cobra.Command {
	var opts undoOptions
	cmd := &cobra.Command{
		Use:     "undo",
		Short:   "Undo the last landing",
		Long:    "Undoes the last landing. The branch is reset if it has no later commit and the landing was not pushed. Otherwise the landing is reverted.",
		Example: "  nightlane undo",
		Args:    requireArgs(0, 0),
		RunE:    func(*cobra.Command, []string) error { return runUndo(app, opts) },
	}
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runUndo(app *App, opts undoOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	message, err := r.Undo()
	if err != nil {
		return err
	}
	return app.printResult(message, opts.JSON)
}
