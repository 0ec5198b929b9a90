package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/status"
)

func newArchiveCommand(app *App) *cobra.Command {
	cmd := newControlCommand(app, &controlOptions{}, runArchive, "archive", "Save the state of lanes on refs, and remove their worktrees",
		"every lane that is done, stopped or failed, and has no open question")
	cmd.Long = "Saves HEAD and the staged, unstaged and untracked files under refs/nightlane/archive/, and removes the worktree.\n" +
		"The branch, notes, logs and costs are kept. " + runner.ArchiveWarning
	return cmd
}

func runArchive(ctx context.Context, app *App, opts controlOptions) error {
	selectOrExplain := func(lane status.Lane) bool {
		if reason := lane.ArchiveSkipReason(); reason != "" {
			app.printMessagef("skipped %s because %s; to archive it anyway, run: nightlane archive %d", lane.ID, reason, lane.Number())
		}
		return lane.IsArchivable()
	}
	archivedCount, err := runOperation(ctx, app, opts, laneOperation{verb: "archive", isInAll: selectOrExplain, apply: (*runner.Runner).Archive})
	if archivedCount > 0 {
		app.printMessage(runner.ArchiveWarning + " To restore everything else, run: nightlane restore LANE")
	}
	return err
}
