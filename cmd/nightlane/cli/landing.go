package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
)

// landingHelp ends the descriptions of pick and land.
const landingHelp = "The result is verified in a scratch worktree, and then the branch moves once. After a conflict or a failed check,\n" +
	"nothing has changed, and the exit code is 1. Your uncommitted files are not modified."

// landingOptions are the options that pick and land share.
type landingOptions struct {
	Onto   string
	Squash bool
	// Resolve is "ours", "theirs" or "agent", in any letter case. If it is empty, a conflict is an error.
	Resolve  string
	NoVerify bool
	JSON     bool
}

func addLandingFlags(cmd *cobra.Command, opts *landingOptions) {
	cmd.Flags().StringVar(&opts.Onto, "onto", "", "the `BRANCH` to move; by default the lane's base")
	cmd.Flags().BoolVar(&opts.Squash, "squash", false, "squash the changes into one commit")
	cmd.Flags().StringVar(&opts.Resolve, "resolve", "", "resolve conflicts with the branch's version, the lane's version, or an agent: `ours|theirs|agent`")
	cmd.Flags().BoolVar(&opts.NoVerify, "no-verify", false, "land without running the verify commands on the result")
	addJSONFlag(cmd, &opts.JSON)
}

// runLanding resolves, verifies and lands the draft that begin returns.
func runLanding(ctx context.Context, app *App, opts landingOptions, begin func() (*runner.Landing, error)) error {
	strategy := strings.ToLower(opts.Resolve)
	if !slices.Contains([]string{"", "ours", "theirs", "agent"}, strategy) {
		return runner.UsageErrorf("--resolve cannot be %q; expected ours, theirs or agent", opts.Resolve)
	}
	ctx, stop := withInterrupt(ctx)
	defer stop()
	draft, err := begin()
	if err != nil {
		return err
	}
	defer draft.Close()

	err = resolveConflicts(ctx, app, draft, strategy)
	if err == nil && !opts.NoVerify {
		err = verifyDraft(ctx, app, draft)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("landing cancelled; %s is unchanged", draft.Branch)
	}
	if err != nil {
		return err
	}
	for _, warning := range draft.Warnings() {
		app.printWarning(warning)
	}
	message, err := draft.Land()
	if err != nil {
		return err
	}
	return printLanded(app, draft, message, opts)
}

func resolveConflicts(ctx context.Context, app *App, draft *runner.Landing, strategy string) error {
	for conflict := draft.Conflict(); conflict != nil; conflict = draft.Conflict() {
		switch strategy {
		case "":
			return fmt.Errorf("%w; %s is unchanged. Resolve the conflict with --resolve ours, theirs or agent, or in the workstation", conflict, draft.Branch)
		case "agent":
			app.printProgress(conflict.Error() + "; asking the agent")
			summary, err := draft.ResolveWithAgent(ctx)
			if err != nil {
				return err
			}
			app.printProgress("the agent: " + summary)
		default:
			app.printProgress(conflict.Error() + "; resolving with " + strategy)
			if err := draft.ResolveWithSide("", landing.Side(strategy)); err != nil {
				return err
			}
		}
	}
	return nil
}

func verifyDraft(ctx context.Context, app *App, draft *runner.Landing) error {
	_, err := draft.Verify(ctx, app.printProgress)
	if failed, ok := errors.AsType[runner.VerifyError](err); ok {
		app.printMessage(strings.TrimSpace(failed.Output))
		return fmt.Errorf("%w; fix the failure, or land anyway with --no-verify", err)
	}
	return err
}

type landedJSON struct {
	Branch   string   `json:"branch"`
	From     string   `json:"from"`
	To       string   `json:"to"`
	Applied  []string `json:"taken"`
	Skipped  []string `json:"left_out"`
	Verified bool     `json:"verified"`
}

func printLanded(app *App, draft *runner.Landing, message string, opts landingOptions) error {
	for _, pick := range draft.Skipped {
		app.printMessagef("skipped %s, which adds nothing to %s", git.ShortID(pick.Commit), draft.Branch)
	}
	branchMoved := draft.Tip != draft.From
	verified := branchMoved && !opts.NoVerify && len(draft.VerifyCommands()) > 0
	if opts.JSON {
		getCommit := func(pick landing.Pick) string { return pick.Commit }
		return app.printJSON(landedJSON{
			Branch:   draft.Branch,
			From:     draft.From,
			To:       draft.Tip,
			Applied:  mapSlice(draft.Applied, getCommit),
			Skipped:  mapSlice(draft.Skipped, getCommit),
			Verified: verified,
		})
	}
	if branchMoved {
		if !verified {
			message += ", unverified"
		}
		message += "; to undo, run: nightlane undo"
	}
	return app.printText(message)
}
