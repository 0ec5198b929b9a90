package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/doctor"
)

type doctorOptions struct {
	JSON bool
}

func newDoctorCommand(app *App) *cobra.Command {
	var opts doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the prerequisites for running lanes",
		Long: "Checks git, the repository, the config, the setup and verify commands, each agent, the sandbox, sleep prevention, disk space and gh.\n" +
			"No model is called. The exit code is 1 if a check finds a problem.",
		Example: "  nightlane doctor",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), app, opts) },
	}
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

type doctorJSON struct {
	OK        bool               `json:"ok"`
	Diagnoses []doctor.Diagnosis `json:"checks"`
}

// runDoctor does not call app.Open, because opening the repository is one of the checks.
func runDoctor(ctx context.Context, app *App, opts doctorOptions) error {
	diagnoses := doctor.Run(ctx, ".")
	var exitErr error
	var rows [][]string
	for _, diagnosis := range diagnoses {
		rows = append(rows, []string{string(diagnosis.Status), diagnosis.Name, diagnosis.Detail})
		if diagnosis.Status == doctor.StatusProblem {
			exitErr = exitFailed
		}
	}
	if opts.JSON {
		return cmp.Or(app.printJSON(doctorJSON{OK: exitErr == nil, Diagnoses: diagnoses}), exitErr)
	}
	if err := app.printTable(rows); err != nil {
		return err
	}
	for _, diagnosis := range diagnoses {
		if diagnosis.Instructions != "" {
			fmt.Fprintf(app.Stdout, "\n%s\n", diagnosis.Instructions)
		}
	}
	return exitErr
}
