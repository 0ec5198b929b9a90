package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

type allowOptions struct {
	Lane    string
	Targets []string
	Dismiss bool
	DryRun  bool
	JSON    bool
}

func newAllowCommand(app *App) *cobra.Command {
	var opts allowOptions
	cmd := &cobra.Command{
		Use:   "allow LANE [TARGET...]",
		Short: "Allow what the sandbox denied to a lane, and resume the lane",
		Long: "Adds denied paths, variables, hosts and tools to your own config, and resumes the lane with them.\n" +
			"Without a TARGET, it allows every open denial of the lane, except credentials and paths that other programs use.\n" +
			"You must name those as a TARGET.",
		Example: "  nightlane allow 7 --dry-run\n  nightlane allow 7 localhost:5432\n  nightlane allow 7 --dismiss",
		Args:    requireArgs(1, unlimitedArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lane, opts.Targets = args[0], args[1:]
			return runAllow(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Dismiss, "dismiss", false, "allow nothing, and remove the denials from the inbox; a lane that waits for them continues")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "list what would be allowed, and change nothing")
	markExclusive(cmd, "dismiss", "dry-run")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

type allowJSON struct {
	Lane      string          `json:"lane"`
	Config    string          `json:"config"`
	Allowed   []ledger.Denial `json:"allowed"`
	Dismissed []ledger.Denial `json:"dismissed"`
	Skipped   []ledger.Denial `json:"skipped"`
	Message   string          `json:"message"`
}

func runAllow(ctx context.Context, app *App, opts allowOptions) error {
	r, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	denials, err := runner.SelectDenials(lane, opts.Targets)
	if err != nil {
		return err
	}
	result := allowJSON{Lane: lane.ID, Config: config.UserFile(), Allowed: []ledger.Denial{}, Dismissed: []ledger.Denial{}, Skipped: []ledger.Denial{}}
	for _, denial := range denials {
		switch {
		case opts.Dismiss:
			result.Dismissed = append(result.Dismissed, denial)
		case denial.Class == "" || denial.IsSensitive() && len(opts.Targets) > 0:
			result.Allowed = append(result.Allowed, denial)
		default:
			result.Skipped = append(result.Skipped, denial)
		}
	}
	var exitErr error
	switch {
	case opts.DryRun:
		result.Message = "nothing was changed; the entries would be added to " + result.Config
	case len(result.Allowed)+len(result.Dismissed) == 0:
		result.Message = fmt.Sprintf("nothing was allowed; to continue without that access, run: nightlane allow %d --dismiss", lane.Number())
		exitErr = exitFailed
	default:
		result.Message, err = r.DecideDenials(ctx, lane.ID, runner.DenialDecision{Allow: result.Allowed, Dismiss: result.Dismissed})
		if err != nil {
			return err
		}
	}
	if opts.JSON {
		err = app.printJSON(result)
	} else {
		err = app.printText(formatTable("", buildAllowRows(result, lane.Number()), 0) + result.Message)
	}
	if err != nil {
		return err
	}
	return exitErr
}

func buildAllowRows(result allowJSON, laneNumber int) (rows [][]string) {
	for _, denial := range slices.Concat(result.Allowed, result.Dismissed, result.Skipped) {
		action, note := "allow", denial.DescribeClass()
		if slices.Contains(result.Dismissed, denial) {
			action, note = "dismiss", ""
		} else if slices.Contains(result.Skipped, denial) {
			action = "skip"
		}
		rows = append(rows, []string{action, denial.Kind.ConfigKey(), denial.Target})
		if note != "" {
			rows = append(rows, []string{"", "", note})
		}
		if action == "skip" && denial.IsSensitive() {
			rows = append(rows, []string{"", "", fmt.Sprintf("to allow it, run: nightlane allow %d %s", laneNumber, text.ShellQuote(denial.Target))})
		}
	}
	return rows
}
