package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// maxShownNotices is how many of a lane's latest notices show prints.
const maxShownNotices = 10

// laneOptions are the options of a command that takes one lane and no flag but --json.
type laneOptions struct {
	Lane string
	JSON bool
}

// bindLaneCommand completes cmd as a command that passes [laneOptions] to run.
func bindLaneCommand(app *App, run func(context.Context, *App, laneOptions) error, cmd *cobra.Command) *cobra.Command {
	var opts laneOptions
	cmd.Args = requireArgs(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.Lane = args[0]
		return run(cmd.Context(), app, opts)
	}
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func newShowCommand(app *App) *cobra.Command {
	return bindLaneCommand(app, runShow, &cobra.Command{
		Use:     "show LANE",
		Short:   "Show a lane and each of its iterations",
		Long:    "Shows a lane and each of its iterations. LANE is a lane's id, its number, or a unique prefix of its id or name.",
		Example: "  nightlane show 7\n  nightlane show 7 --json",
	})
}

func runShow(_ context.Context, app *App, opts laneOptions) error {
	_, lane, err := openLane(app, opts.Lane)
	if err != nil {
		return err
	}
	if opts.JSON {
		return printLaneDetailJSON(app, lane)
	}
	history, err := lane.ReadHistory()
	if err != nil {
		return err
	}
	width := app.terminalWidth()
	output := formatStatusLine(lane) + "\n" + formatTable("  ", buildPropertyRows(lane), width)
	if len(history) > 0 {
		output += "\n" + formatTable("  ", buildIterationRows(lane, history), width)
	}
	if len(lane.AuxiliaryCalls) > 0 {
		output += "\n" + formatTable("  ", buildCallRows(lane.AuxiliaryCalls), width)
	}
	return app.printText(output)
}

func buildPropertyRows(lane status.Lane) [][]string {
	commits := text.Pluralize(len(lane.Commits()), "commit")
	rows := slices.Concat(
		[][]string{{"goal", lane.Title}},
		mapSlice(lane.ContractFindings(), newFindingRow),
		[][]string{
			{"agent", lane.Settings.Agent + " " + lane.Settings.Model},
			{"branch", fmt.Sprintf("%s, %s on %s %s", lane.HeadBranch(), commits, lane.BaseBranch, git.ShortID(lane.BaseCommit))},
			{"worktree", lane.Worktree},
			{"records", lane.RecordsDir},
			{"gates", formatGates(lane)},
		},
		buildUsageRows(lane),
		mapSlice(lane.Findings(), newFindingRow),
	)
	if description := lane.DescribeSandbox(); description != "" {
		rows = append(rows, []string{"sandbox", description})
	}
	for _, instruction := range lane.Instructions {
		rows = append(rows, []string{"instruction", fmt.Sprintf("%s (%s)", text.SingleLine(instruction.Text, 200), instruction.DeliveryStatus())})
	}
	for _, notice := range lane.Notices[max(len(lane.Notices)-maxShownNotices, 0):] {
		rows = append(rows, []string{"note", notice.Text})
	}
	return rows
}

func buildUsageRows(lane status.Lane) [][]string {
	usage := lane.Usage
	limits := lane.Settings.Limits
	tokens := fmt.Sprintf("%d: %d input, %d cache write, %d cache read, %d output",
		usage.Tokens(), usage.Input, usage.CacheWrite, usage.CacheRead, usage.Output)
	rows := [][]string{
		{"iterations", formatIterationCount(lane)},
		{"time", fmt.Sprintf("%s (limit: %s)", formatActiveTime(lane), limits.Time)},
		{"tokens", fmt.Sprintf("%s (limit: %s)", tokens, limits.Tokens)},
		{"cost", fmt.Sprintf("%s (limit: %s)", usage.DescribeCost(), limits.Cost)},
	}
	if usageByRole := lane.UsageByRole(); len(usageByRole) > 1 {
		for _, role := range slices.Sorted(maps.Keys(usageByRole)) {
			rows = append(rows, []string{"", string(role) + ": " + formatUsage(usageByRole[role])})
		}
	}
	return rows
}

func buildIterationRows(lane status.Lane, history ledger.History) [][]string {
	rows := [][]string{{"N", "TOKENS", "COST", "OUTCOME"}}
	for _, it := range history {
		rows = append(rows, []string{strconv.Itoa(it.N), text.FormatCount(it.Usage.Tokens()), it.Usage.FormatCost(), formatIteration(lane, it)})
	}
	return rows
}

func buildCallRows(calls []ledger.AuxiliaryCall) [][]string {
	rows := [][]string{{"CALL", "AGENT", "TOKENS", "COST", "OUTCOME"}}
	for _, call := range calls {
		tokens := text.FormatCount(call.Usage.Tokens())
		rows = append(rows, []string{string(call.Role), call.Agent, tokens, call.Usage.FormatCost(), text.SingleLine(call.Summary(), 300)})
	}
	return rows
}
