package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func newNotesCommand(app *App) *cobra.Command {
	return bindLaneCommand(app, runNotes, &cobra.Command{
		Use:     "notes LANE",
		Short:   "Print a lane's notes as Markdown",
		Example: "  nightlane notes 7",
	})
}

type notesJSON struct {
	Lane  string `json:"lane"`
	Path  string `json:"path"`
	Notes string `json:"notes"`
}

func runNotes(_ context.Context, app *App, opts laneOptions) error {
	_, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	notes, err := lane.ReadNotes()
	if err != nil {
		return err
	}
	if opts.JSON {
		return app.printJSON(notesJSON{Lane: lane.ID, Path: lane.NotesPath(), Notes: notes})
	}
	return app.printText(notes)
}
