package cli

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

// maxListedIterations is how many commits, and how many failures, the text and Markdown reports list for each lane.
const maxListedIterations = 5

type reportOptions struct {
	All bool
	// Period is how much of the past to cover. Zero selects the default of [status.ReportInput].
	Period   config.Duration
	Markdown bool
	JSON     bool
}

func newReportCommand(app *App) *cobra.Command {
	var opts reportOptions
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Summarize the night, most urgent first",
		Long: "Lists the open questions, and each lane's commits, landings, failures, cost and next commands.\n" +
			"Without --since, the report covers the lanes that are not archived, and those that ended since you last quit the workstation.",
		Example: "  nightlane report\n  nightlane report --since 12h --markdown",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runReport(cmd.Context(), app, opts) },
	}
	addAllRepositoriesFlag(cmd, &opts.All)
	cmd.Flags().Var(&opts.Period, "since", "cover only this recent period, such as 12h")
	cmd.Flags().BoolVar(&opts.Markdown, "markdown", false, "print Markdown")
	addJSONFlag(cmd, &opts.JSON)
	markExclusive(cmd, "markdown", "json")
	return cmd
}

func runReport(ctx context.Context, app *App, opts reportOptions) error {
	var since time.Time
	if opts.Period > 0 {
		since = time.Now().Add(-time.Duration(opts.Period)).UTC()
	}
	maxListed := maxListedIterations
	if opts.JSON {
		maxListed = math.MaxInt
	}
	reports, readErr := readRepositories(app, opts.All, func(r *runner.Runner) (*status.Report, error) {
		report, err := r.BuildReport(ctx, since, maxListed)
		if err != nil {
			return nil, err
		}
		return &report, report.StateErr
	})
	if len(reports) == 0 && readErr != nil {
		return readErr
	}
	return errors.Join(printReports(app, reports, opts), readErr)
}

// printReports prints reports, which has exactly one element unless opts.All is set.
func printReports(app *App, reports []*status.Report, opts reportOptions) error {
	var totalUsage ledger.Usage
	for _, report := range reports {
		totalUsage = totalUsage.Add(report.Usage)
	}
	switch {
	case opts.JSON && opts.All:
		return app.printJSON(reportListJSON{Usage: totalUsage, Repositories: mapSlice(reports, newReportJSON)})
	case opts.JSON:
		return app.printJSON(newReportJSON(reports[0]))
	}
	writer := &reportWriter{markdown: opts.Markdown}
	for _, report := range reports {
		writer.writeReport(report)
		if opts.All {
			writer.WriteString("\n")
		}
	}
	if opts.All {
		writer.writeTitle("Total: " + formatUsage(totalUsage))
	}
	return app.printText(writer.String())
}
