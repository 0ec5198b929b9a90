package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/status"
)

type proposeOptions struct {
	// Goal is the argument, or nil if there is none.
	Goal     *string
	Lenses   bool
	FromQA   bool
	Feedback string
	// Choice selects the candidates to approve, as in [status.Proposal.ParseChoice].
	Choice     string
	ProposalID string
	JSON       bool
}

func newProposeCommand(app *App) *cobra.Command {
	var opts proposeOptions
	cmd := &cobra.Command{
		Use:   "propose [GOAL]",
		Short: "Draft backlog items, and approve them",
		Long: "Drafts backlog items with a read-only agent. The backlog changes only when you approve items, with --ids or in the\n" +
			"workstation. Without a GOAL, the command shows, redrafts or approves the latest open proposal.",
		Example: "  nightlane propose \"Add CSV export\" --lenses\n  nightlane propose --feedback \"Smaller steps\"\n  nightlane propose --ids 1,3",
		Args:    requireArgs(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.Goal = &args[0]
			}
			return runPropose(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Lenses, "lenses", false, "draft three alternatives: smallest path, architecture first, risk first")
	cmd.Flags().BoolVar(&opts.FromQA, "from-qa", false, "draft items for the new defects in .nightlane/qa.md")
	cmd.Flags().StringVar(&opts.Feedback, "feedback", "", "redraft the proposal with `TEXT` as feedback")
	cmd.Flags().StringVar(&opts.Choice, "ids", "", "approve these items, as in `1,3`, or all or none")
	cmd.Flags().StringVar(&opts.ProposalID, "proposal", "", "the `ID` of the proposal, if not the latest")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runPropose(ctx context.Context, app *App, opts proposeOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	hasGoal := opts.Goal != nil
	forbidsGoal := opts.FromQA || opts.ProposalID != "" || opts.Feedback != ""
	if hasGoal && forbidsGoal || !hasGoal && opts.Lenses {
		return runner.UsageErrorf("--lenses requires a GOAL, and --from-qa, --feedback and --proposal cannot be combined with one")
	}
	ctx, stop := withInterrupt(ctx)
	defer stop()
	proposal, err := draftOrFindProposal(ctx, app, r, opts)
	switch {
	case err != nil:
		return err
	case proposal == nil:
		app.printMessage("There is no new defect in .nightlane/qa.md.")
		return nil
	case opts.Choice == "":
		return printProposal(app, *proposal, opts.JSON)
	}
	message, err := r.Answer(ctx, proposal.ID, opts.Choice)
	if err != nil {
		return err
	}
	return app.printResult(message, opts.JSON)
}

// draftOrFindProposal returns a nil proposal without an error only if opts.FromQA finds no new defect.
func draftOrFindProposal(ctx context.Context, app *App, r *runner.Runner, opts proposeOptions) (*status.Proposal, error) {
	if opts.Goal != nil {
		app.printProgress("drafting, with a read-only agent")
		return planner.New(r).Propose(ctx, *opts.Goal, opts.Lenses)
	}
	if opts.FromQA {
		app.printProgress("looking for new defects, to draft items with a read-only agent")
		return planner.New(r).Triage(ctx)
	}
	proposal, err := r.FindProposal(opts.ProposalID)
	if err != nil || opts.Feedback == "" {
		return &proposal, err
	}
	app.printProgress("redrafting, with a read-only agent")
	return planner.New(r).Redraft(ctx, proposal, opts.Feedback)
}

func formatShowProposalCommand(proposalID string) string {
	return "nightlane propose --proposal " + proposalID
}

func printProposal(app *App, proposal status.Proposal, asJSON bool) error {
	if asJSON {
		return app.printJSON(proposal)
	}
	var rows [][]string
	for i, candidate := range proposal.Candidates {
		rows = append(rows, []string{strconv.Itoa(i + 1), candidate.Label()})
		for line := range strings.Lines(candidate.Body) {
			rows = append(rows, []string{"", line})
		}
	}
	if err := app.printText(fmt.Sprintf("%s: %s\n%s", proposal.ID, proposal.Summary(), formatTable("  ", rows, 0))); err != nil {
		return err
	}
	exampleChoice := "1"
	if len(proposal.Candidates) > 1 {
		exampleChoice = "1,2"
	}
	app.printMessagef("To approve items, run: %s --ids %s", formatShowProposalCommand(proposal.ID), exampleChoice)
	return nil
}
