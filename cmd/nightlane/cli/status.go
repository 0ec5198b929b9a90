package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

type statusOptions struct {
	All  bool
	Tmux bool
	JSON bool
}

func newStatusCommand(app *App) *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:        "status",
		SuggestFor: []string{"list", "ls", "ps", "lanes"},
		Short:      "List the lanes",
		Example: "  nightlane status\n  nightlane status --json\n" +
			"  tmux set -g status-right '#(cd #{q:pane_current_path} && nightlane status --tmux)'",
		Args: requireArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return runStatus(cmd.Context(), app, opts) },
	}
	addAllRepositoriesFlag(cmd, &opts.All)
	cmd.Flags().BoolVar(&opts.Tmux, "tmux", false, "print one line for tmux's status bar")
	addJSONFlag(cmd, &opts.JSON)
	markExclusive(cmd, "tmux", "json")
	return cmd
}

// snapshot is the state of one repository.
type snapshot struct {
	status.RepositoryState
	runner *runner.Runner
	lanes  []status.Lane
}

// readSnapshot returns whatever it can read of r, with an error for the rest. The snapshot is never nil.
func readSnapshot(r *runner.Runner) (*snapshot, error) {
	lanes, lanesErr := r.ListLanes()
	state, stateErr := r.ReadRepositoryState()
	return &snapshot{RepositoryState: state, runner: r, lanes: lanes}, errors.Join(lanesErr, stateErr)
}

func runStatus(ctx context.Context, app *App, opts statusOptions) error {
	if opts.Tmux {
		return printTmuxStatus(app, opts.All)
	}
	snapshots, readErr := readRepositories(app, opts.All, readSnapshot)
	if len(snapshots) == 0 && readErr != nil {
		return readErr
	}
	if opts.JSON {
		return errors.Join(app.printJSON(newStatusJSON(snapshots)), readErr)
	}
	if !slices.ContainsFunc(snapshots, func(s *snapshot) bool { return len(s.lanes) > 0 }) {
		if readErr == nil {
			app.printMessage(`There are no lanes here yet. Start one with: nightlane run "your goal"`)
		}
		return readErr
	}
	rows := dropColumnsToFit(buildStatusRows(snapshots, opts.All), app.terminalWidth(), "TOKENS", "TIME", "ITER", "GATES")
	printErr := app.printTable(rows)
	for _, s := range snapshots {
		// The user can still steer an active lane away from a conflict.
		for _, conflict := range s.runner.PredictConflicts(ctx, filterActive(s.lanes)) {
			app.printWarning(conflict.Lane + " " + conflict.String())
		}
	}
	printNightUsage(app, snapshots)
	return errors.Join(printErr, readErr)
}

func buildStatusRows(snapshots []*snapshot, showRepository bool) [][]string {
	rows := [][]string{{"REPOSITORY", "LANE", "STATE", "ITER", "COMMITS", "GATES", "TOKENS", "COST", "TIME", "DETAIL"}}
	for _, s := range snapshots {
		for _, lane := range s.lanes {
			rows = append(rows, newStatusRow(s.runner.Name(), lane))
		}
	}
	if showRepository {
		return rows
	}
	return mapSlice(rows, func(row []string) []string { return row[1:] })
}

func newStatusRow(repository string, lane status.Lane) []string {
	// Some agents report no token count, which is different from a count of 0.
	tokens := "-"
	if lane.Usage.Tokens() > 0 {
		tokens = text.FormatCount(lane.Usage.Tokens())
	}
	detail := lane.StatusDetail()
	if detail == "" && lane.State == ledger.StateRunning {
		detail = "the agent is running"
	}
	return []string{
		repository,
		lane.ID,
		formatState(lane),
		formatIterationCount(lane),
		strconv.Itoa(len(lane.Commits())),
		string(lane.GateStatus()),
		tokens,
		lane.Usage.FormatCost(),
		formatActiveTime(lane),
		text.SingleLine(detail, 160),
	}
}

func sumNightUsage(snapshots []*snapshot) (usage ledger.Usage) {
	for _, s := range snapshots {
		usage = usage.Add(status.SumNightUsage(s.lanes, s.Calls, time.Now()))
	}
	return usage
}

// printNightUsage prints the usage of the current night, with the budget if there is exactly one repository.
func printNightUsage(app *App, snapshots []*snapshot) {
	usage := sumNightUsage(snapshots)
	if usage.Tokens() == 0 {
		return
	}
	line := "tonight, since noon: " + formatUsage(usage)
	if len(snapshots) == 1 {
		if cfg, err := snapshots[0].runner.LoadConfig(); err == nil && cfg.Budget > 0 {
			line += " of " + ledger.KnownCost(float64(cfg.Budget)).String()
		}
	}
	app.printMessage(line)
}

type statusJSON struct {
	Lanes      []statusLaneJSON `json:"lanes"`
	NightUsage ledger.Usage     `json:"tonight"`
}

type statusLaneJSON struct {
	Repository string `json:"repository"`
	laneJSON
}

func newStatusJSON(snapshots []*snapshot) statusJSON {
	document := statusJSON{Lanes: []statusLaneJSON{}, NightUsage: sumNightUsage(snapshots)}
	for _, s := range snapshots {
		for _, lane := range s.lanes {
			document.Lanes = append(document.Lanes, statusLaneJSON{Repository: s.runner.Root(), laneJSON: newLaneJSON(lane)})
		}
	}
	return document
}

// printTmuxStatus prints one line, and no message: a status bar runs the command in any directory, and has no space
// for an error. Outside a repository the line is empty. An unreadable file adds a marker to the line.
func printTmuxStatus(app *App, all bool) error {
	quiet := *app
	quiet.Stderr = io.Discard
	snapshots, err := readRepositories(&quiet, all, readSnapshot)
	hasReadError := len(snapshots) > 0 && err != nil
	return app.printText(formatTmuxStatus(snapshots, hasReadError))
}

// formatTmuxStatus uses only numbers and fixed words, so no text of a user or an agent can act as a tmux format.
func formatTmuxStatus(snapshots []*snapshot, hasReadError bool) string {
	var lanes []status.Lane
	var calls []ledger.AuxiliaryCall
	pendingCount := 0
	for _, s := range snapshots {
		lanes = append(lanes, s.lanes...)
		calls = append(calls, s.Calls...)
		pendingCount += s.Seen.CountPending(status.BuildInbox(s.lanes, s.Proposals))
	}
	totals := status.SumTotals(lanes, calls)
	parts := totals.FormatStateCounts()
	if totals.Usage.Cost.Known {
		parts = append(parts, totals.Usage.FormatCost())
	}
	if pendingCount > 0 {
		parts = append(parts, fmt.Sprintf("#[reverse] NEEDS YOU %d #[noreverse]", pendingCount))
	}
	if hasReadError {
		parts = append(parts, "#[reverse] READ ERROR #[noreverse]")
	}
	return strings.Join(parts, "  ")
}
