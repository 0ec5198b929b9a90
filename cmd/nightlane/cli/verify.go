package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

func newVerifyCommand(app *App) *cobra.Command {
	return bindLaneCommand(app, runVerify, &cobra.Command{
		Use:     "verify LANE",
		Short:   "Run a lane's gates now, and list the missing evidence",
		Long:    "Runs a lane's gates on its last commit, in a scratch worktree. No agent is called. The exit code is 1 if evidence is missing.",
		Example: "  nightlane verify 7",
	})
}

func runVerify(ctx context.Context, app *App, opts laneOptions) error {
	r, lane, err := openLane(app, opts.Lane)
	if err != nil {
		return err
	}
	ctx, stop := withInterrupt(ctx)
	defer stop()
	result, err := r.Verify(ctx, lane, app.printProgress)
	if err != nil {
		return err
	}
	for _, step := range result.Steps {
		if !step.Passed {
			app.printMessage(strings.TrimSpace(step.Output))
		}
	}
	var exitErr error
	if len(result.Missing) > 0 {
		exitErr = exitFailed
	}
	if opts.JSON {
		return cmp.Or(app.printJSON(newVerificationJSON(lane.ID, result)), exitErr)
	}
	return cmp.Or(app.printText(formatVerification(lane.ID, result)), exitErr)
}

func formatVerification(laneID string, result runner.Verification) string {
	var rows [][]string
	for _, step := range result.Steps {
		if step.Passed {
			rows = append(rows, []string{"passed", step.Command})
		}
	}
	for _, flag := range result.Flags {
		rows = append(rows, []string{"flagged", flag.Label() + ": " + flag.Description()})
	}
	for _, missing := range result.Missing {
		rows = append(rows, []string{"missing", missing})
	}
	conclusion := "nothing is missing"
	if len(result.Missing) > 0 {
		conclusion = "the goal cannot count as met"
	}
	return fmt.Sprintf("%s at %s: %s\n%s", laneID, git.ShortID(result.Commit), conclusion, formatTable("  ", rows, 0))
}

type verificationJSON struct {
	Lane    string        `json:"lane"`
	Commit  string        `json:"commit"`
	Checks  []checkJSON   `json:"checks"`
	Flags   []ledger.Flag `json:"flags"`
	Missing []string      `json:"missing"`
}

func newVerificationJSON(laneID string, result runner.Verification) verificationJSON {
	document := verificationJSON{
		Lane:    laneID,
		Commit:  result.Commit,
		Checks:  []checkJSON{},
		Flags:   emptyIfNil(result.Flags),
		Missing: emptyIfNil(result.Missing),
	}
	for _, step := range result.Steps {
		document.Checks = append(document.Checks, newCheckJSON(step.Check))
	}
	return document
}
