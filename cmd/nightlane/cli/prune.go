package cli

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/prune"
)

type pruneOptions struct {
	DryRun bool
	// Discard names the lanes whose expired archives and shelves may be deleted.
	Discard []string
	JSON    bool
}

func newPruneCommand(app *App) *cobra.Command {
	var opts pruneOptions
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove idle worktrees and expired archives",
		Long: "Removes worktrees that have been idle for 72 hours, archiving any work in them first, and expires old archives.\n" +
			"A branch with unlanded commits is never deleted. " + runner.ArchiveWarning,
		Example: "  nightlane prune --dry-run\n  nightlane prune --discard 7",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runPrune(cmd.Context(), app, opts) },
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "only print the decisions, and change nothing")
	cmd.Flags().StringArrayVar(&opts.Discard, "discard", nil, "delete the expired archives and shelves of `LANE`, even if their work exists nowhere else")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

type pruneJSON struct {
	DryRun  bool           `json:"dry_run"`
	Results []prune.Result `json:"items"`
}

func runPrune(ctx context.Context, app *App, opts pruneOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	discardedLanes, err := findLanes(r, opts.Discard)
	if err != nil {
		return err
	}
	if app.isInteractive() {
		app.printProgress("measuring worktrees and archives")
	}
	results, err := prune.Run(ctx, r, prune.Options{DryRun: opts.DryRun, Discard: listLaneIDs(discardedLanes)})
	switch {
	case err != nil:
		return err
	case opts.JSON:
		return app.printJSON(pruneJSON{DryRun: opts.DryRun, Results: emptyIfNil(results)})
	case len(results) == 0:
		app.printMessage("There is no worktree or archive.")
		return nil
	}
	rows := [][]string{{"LANE", "DECISION", "SIZE", "REASON"}}
	for _, result := range results {
		rows = append(rows, []string{cmp.Or(result.Lane, result.Path), string(result.Decision), humanize.Bytes(uint64(result.Size)), result.Reason})
	}
	if err := app.printTable(rows); err != nil {
		return err
	}
	if opts.DryRun {
		app.printMessage("This was a dry run: nothing has changed.")
	}
	return nil
}
