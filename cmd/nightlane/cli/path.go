package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/worktree"
)

func newPathCommand(app *App) *cobra.Command {
	return bindLaneCommand(app, runPath, &cobra.Command{
		Use:     "path LANE",
		Short:   "Print the path of a lane's worktree",
		Example: "  cd \"$(nightlane path 7)\"",
	})
}

type pathJSON struct {
	Lane     string `json:"lane"`
	Worktree string `json:"worktree"`
	Records  string `json:"records"`
}

func runPath(_ context.Context, app *App, opts laneOptions) error {
	_, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	// Restore refuses a lane that is active or has an unreadable ledger.
	if !isActive(lane) && lane.LedgerErr == nil && !worktree.Exists(lane.Worktree) {
		app.printMessagef("%s has no worktree; recreate it with: nightlane restore %[1]s", lane.ID)
	}
	if opts.JSON {
		return app.printJSON(pathJSON{Lane: lane.ID, Worktree: lane.Worktree, Records: lane.RecordsDir})
	}
	return app.printText(lane.Worktree)
}
