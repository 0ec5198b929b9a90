package cli

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/bootstrap"
)

type initOptions struct {
	DryRun bool
	Assist bool
	// Import imports the files of other tools without a confirmation.
	Import bool
	Yes    bool
	JSON   bool
}

func newInitCommand(app *App) *cobra.Command {
	var opts initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a commented config and an example backlog",
		Long: "Writes .nightlane/config.yaml, with the detected commands, and .nightlane/crew.md. Existing files are not overwritten.\n" +
			"The command offers to import the settings of gnhf and nightcrew. Lanes also run without these files.",
		Example: "  nightlane init\n  nightlane init --assist\n  nightlane init --carry-over --dry-run",
		Args:    requireArgs(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runInit(cmd.Context(), app, opts) },
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "print the files, and write nothing")
	cmd.Flags().BoolVar(&opts.Assist, "assist", false, "draft both files with a read-only agent, and ask for confirmation")
	cmd.Flags().BoolVar(&opts.Import, "carry-over", false, "import the settings of gnhf and nightcrew without confirmation")
	cmd.Flags().BoolVarP(&opts.Yes, "yes", "y", false, "answer yes to every question")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runInit(ctx context.Context, app *App, opts initOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	imports := selectImports(app, r, opts.Import || opts.Yes)
	if opts.Assist {
		app.printProgress("drafting, with a read-only agent")
	}
	draftCtx, stop := withInterrupt(ctx)
	drafts, err := bootstrap.DraftFiles(draftCtx, r, imports, opts.Assist)
	// Ctrl+C must end the process at the confirmation prompt.
	stop()
	if err != nil {
		return err
	}

	// An agent's draft contains commands that will run and items that authorize work, so the user reads it first.
	needsConfirmation := opts.Assist && !opts.Yes
	if (opts.DryRun || needsConfirmation) && !opts.JSON {
		if err := previewDrafts(app, drafts); err != nil {
			return err
		}
	}
	if opts.DryRun {
		return printInitResult(app, drafts, false, opts.JSON)
	}
	if needsConfirmation && !app.confirm("Write these files?") {
		app.printMessage("Nothing was written. To write the draft without confirmation, add --yes.")
		return printInitResult(app, drafts, false, opts.JSON)
	}
	if err := bootstrap.WriteFiles(r, drafts); err != nil {
		return err
	}
	return printInitResult(app, drafts, true, opts.JSON)
}

// selectImports returns the files of other tools that the user agrees to import, and prints their unsupported keys.
func selectImports(app *App, r *runner.Runner, acceptAll bool) bootstrap.Imports {
	imports, err := bootstrap.FindImports(r.Root())
	if err != nil {
		app.printWarning(err.Error())
	}
	confirmImport := func(path string) bool {
		if acceptAll || app.confirm("Import "+path+"?") {
			return true
		}
		app.printMessagef("%s was not imported; to preview the import, run: nightlane init --carry-over --dry-run", path)
		return false
	}
	selectConfig := func(imported *bootstrap.ImportedConfig) *bootstrap.ImportedConfig {
		if imported == nil || !confirmImport(imported.Path) {
			return nil
		}
		if len(imported.SkippedKeys) > 0 {
			app.printMessagef("These keys of %s have no equivalent: %s", imported.Path, strings.Join(imported.SkippedKeys, ", "))
		}
		return imported
	}
	imports.Gnhf = selectConfig(imports.Gnhf)
	imports.Nightcrew = selectConfig(imports.Nightcrew)
	if imports.Backlog != "" && !confirmImport(imports.Backlog) {
		imports.Backlog = ""
	}
	return imports
}

// redactWebhook hides the webhook URL in the content of a config file, because the URL is a credential.
func redactWebhook(content string) string {
	return regexp.MustCompile(`(?m)^( +webhook: ).*$`).ReplaceAllString(content, "$1[not shown]")
}

func previewDrafts(app *App, drafts []bootstrap.FileDraft) error {
	for _, draft := range drafts {
		if draft.Exists {
			continue
		}
		if err := app.printText("==> " + draft.Path + "\n" + redactWebhook(draft.Content) + "\n"); err != nil {
			return err
		}
	}
	return nil
}

type initJSON struct {
	Written bool                  `json:"written"`
	Files   []bootstrap.FileDraft `json:"files"`
}

func printInitResult(app *App, drafts []bootstrap.FileDraft, written, asJSON bool) error {
	drafts = mapSlice(drafts, func(draft bootstrap.FileDraft) bootstrap.FileDraft {
		draft.Content = redactWebhook(draft.Content)
		return draft
	})
	if asJSON {
		return app.printJSON(initJSON{Written: written, Files: drafts})
	}
	var output strings.Builder
	for _, draft := range drafts {
		switch {
		case draft.Exists && draft.HasImports:
			fmt.Fprintf(&output, "kept %s; to import these settings, add them to that file:\n%s", draft.Path, draft.Content)
		case draft.Exists:
			fmt.Fprintln(&output, "kept", draft.Path)
		case written:
			fmt.Fprintln(&output, "wrote", draft.Path)
		}
	}
	if err := app.printText(output.String()); err != nil {
		return err
	}
	if written {
		app.printMessage("Add items to .nightlane/crew.md, and then run: nightlane crew start")
	}
	return nil
}
