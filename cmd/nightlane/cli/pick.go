package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
)

type pickOptions struct {
	landingOptions
	Commits []string
	DryRun  bool
}

func newPickCommand(app *App) *cobra.Command {
	var opts pickOptions
	cmd := &cobra.Command{
		Use:     "pick COMMIT...",
		Short:   "Cherry-pick commits of lanes onto a branch",
		Long:    "Cherry-picks commits of any lanes onto a branch. COMMIT is a commit, a shelf's ref, or LANE:N for an iteration.\n" + landingHelp,
		Example: "  nightlane pick 0bdfd09 7c0f649 --dry-run\n  nightlane pick 7:1 7:4 --squash --resolve theirs",
		Args:    requireArgs(1, unlimitedArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Commits = args
			return runPick(cmd.Context(), app, opts)
		},
	}
	addLandingFlags(cmd, &opts.landingOptions)
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "only predict how each commit would apply")
	return cmd
}

func runPick(ctx context.Context, app *App, opts pickOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	if opts.DryRun {
		return printPredictions(ctx, app, r, opts)
	}
	return runLanding(ctx, app, opts.landingOptions, func() (*runner.Landing, error) {
		return r.BeginPick(opts.Commits, opts.Onto, opts.Squash)
	})
}

type predictionListJSON struct {
	Branch string           `json:"branch"`
	Picks  []predictionJSON `json:"picks"`
}

type predictionJSON struct {
	Commit  string              `json:"commit"`
	Subject string              `json:"subject"`
	Status  landing.ApplyStatus `json:"fit"`
	Files   []string            `json:"files"`
	Needs   []string            `json:"needs"`
}

// printPredictions prints how each commit would apply. It returns [exitFailed] if any would not apply.
func printPredictions(ctx context.Context, app *App, r *runner.Runner, opts pickOptions) error {
	target, picks, predictions, err := r.PredictPicks(ctx, opts.Commits, opts.Onto)
	if err != nil {
		return err
	}
	var exitErr error
	rows := [][]string{{"COMMIT", "SUBJECT", "ONTO " + target}}
	document := predictionListJSON{Branch: target, Picks: []predictionJSON{}}
	for i, prediction := range predictions {
		if prediction.Status == landing.ApplyConflict || prediction.Status == landing.ApplyNeedsCommits {
			exitErr = exitFailed
		}
		rows = append(rows, []string{git.ShortID(prediction.Commit), picks[i].Subject, prediction.String()})
		document.Picks = append(document.Picks, predictionJSON{
			Commit:  prediction.Commit,
			Subject: picks[i].Subject,
			Status:  prediction.Status,
			Files:   emptyIfNil(prediction.Files),
			Needs:   emptyIfNil(prediction.RequiredCommits),
		})
	}
	if opts.JSON {
		return cmp.Or(app.printJSON(document), exitErr)
	}
	return cmp.Or(app.printTable(rows), exitErr)
}
