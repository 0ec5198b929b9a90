package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/crew"
	"github.com/nightlane/nightlane/runner/text"
)

type crewStatusOptions struct {
	All  bool
	JSON bool
}

func newCrewStatusCommand(app *App) *cobra.Command {
	var opts crewStatusOptions
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the status of the crew and of each backlog item",
		Example: "  nightlane crew status",
		Args:    requireArgs(0, 0),
		RunE:    func(*cobra.Command, []string) error { return runCrewStatus(app, opts) },
	}
	addAllRepositoriesFlag(cmd, &opts.All)
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runCrewStatus(app *App, opts crewStatusOptions) error {
	return forEachRepository(app, opts.All, func(r *runner.Runner) error {
		lanes, err := r.ListLanes()
		if err != nil {
			return err
		}
		crewStatus, err := crew.ReadStatus(r, lanes)
		if err != nil {
			return err
		}
		return printCrewStatus(app, r, crewStatus, opts.JSON)
	})
}

func printCrewStatus(app *App, r *runner.Runner, crewStatus crew.Status, asJSON bool) error {
	if asJSON {
		return app.printJSON(crewStatusJSON{
			Repository: r.Root(),
			Running:    crewStatus.PID != 0,
			PID:        nilIfZero(crewStatus.PID),
			Activity:   nilIfZero(crewStatus.Activity),
			Items:      mapSlice(crewStatus.Items, newCrewEntryJSON),
		})
	}
	header := "the crew of " + r.Name() + " is not running"
	if crewStatus.PID != 0 {
		header = fmt.Sprintf("the crew of %s (pid %d) is %s", r.Name(), crewStatus.PID, crewStatus.Activity)
	}
	if len(crewStatus.Items) == 0 {
		err := app.printText(header + "; its backlog is empty")
		app.printMessage(`Each "- [ ] item" in .nightlane/crew.md becomes a lane. If there is no such file, nightlane init writes one.`)
		return err
	}
	rows := [][]string{{"ITEM", "STATE", "LANE", ""}}
	for _, entry := range crewStatus.Items {
		rows = append(rows, []string{text.SingleLine(entry.Title, 60), string(entry.Status), getEntryLaneID(entry), text.SingleLine(entry.Reason, 200)})
	}
	return app.printText(header + "\n" + formatTable("  ", rows, app.terminalWidth()))
}

// getEntryLaneID returns "" for an item that has no lane.
func getEntryLaneID(entry crew.Entry) string {
	if entry.Lane == nil {
		return ""
	}
	return entry.Lane.ID
}

type crewStatusJSON struct {
	Repository string          `json:"repository"`
	Running    bool            `json:"running"`
	PID        *int            `json:"pid"`
	Activity   *string         `json:"doing"`
	Items      []crewEntryJSON `json:"items"`
}

type crewEntryJSON struct {
	Line    int             `json:"line"`
	Title   string          `json:"title"`
	Checked bool            `json:"ticked"`
	Status  crew.ItemStatus `json:"state"`
	Reason  *string         `json:"detail"`
	Lane    *string         `json:"lane"`
}

func newCrewEntryJSON(entry crew.Entry) crewEntryJSON {
	return crewEntryJSON{
		Line:    entry.Line,
		Title:   entry.Title,
		Checked: entry.Checked,
		Status:  entry.Status,
		Reason:  nilIfZero(entry.Reason),
		Lane:    nilIfZero(getEntryLaneID(entry)),
	}
}
