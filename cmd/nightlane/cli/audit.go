package cli

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/status"
)

func newAuditCommand(app *App) *cobra.Command {
	return bindLaneCommand(app, runAudit, &cobra.Command{
		Use:     "audit LANE",
		Short:   "List a lane's refusals, flags, confirmations, verdicts and overrides",
		Example: "  nightlane audit 7",
	})
}

type auditJSON struct {
	Lane    string              `json:"lane"`
	Entries []status.AuditEntry `json:"entries"`
}

func runAudit(_ context.Context, app *App, opts laneOptions) error {
	_, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	entries, err := lane.ReadAudit()
	switch {
	case err != nil:
		return err
	case opts.JSON:
		return app.printJSON(auditJSON{Lane: lane.ID, Entries: emptyIfNil(entries)})
	case len(entries) == 0:
		app.printMessage("No gate has refused or flagged anything, and none was overridden.")
		return nil
	}
	rows := [][]string{{"TIME", "ITER", "KIND", ""}}
	for _, entry := range entries {
		rows = append(rows, []string{entry.At.Local().Format(time.DateTime), strconv.Itoa(entry.Iteration), string(entry.Kind), entry.Text})
	}
	return app.printTable(rows)
}
