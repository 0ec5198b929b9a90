package cli

import "github.com/spf13/cobra"

func newRootCommand(app *App) *cobra.Command {
	cobra.EnableCommandSorting = false
	var opts workstationOptions
	root := &cobra.Command{
		Use:   "nightlane",
		Short: "Run coding agents overnight, and wake to verified commits",
		Long: "Nightlane runs coding agents overnight. Each goal becomes a lane with its own worktree and branch.\n" +
			"An iteration that passes your checks becomes one commit. Any other iteration is shelved and rolled back.\n\n" +
			"Without a command, nightlane opens the workstation for this repository.\n\n" +
			"Exit codes: 0 done, stopped or at a limit; 1 failed or refused; 2 bad usage, with nothing started; 3 a lane waits for an answer.",
		Example:           "  nightlane demo\n  nightlane run \"Fix the flaky tests\"\n  nightlane",
		Version:           app.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		Args:              rejectUnknownCommand,
		PersistentPreRunE: checkExclusiveFlags,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runWorkstation(cmd.Context(), app, opts) },
	}
	root.SetIn(app.Stdin)
	root.SetOut(app.Stdout)
	root.SetErr(app.Stderr)
	root.SetFlagErrorFunc(explainFlagError)
	addAllRepositoriesFlag(root, &opts.All)

	addGroup := func(title string, constructors ...func(*App) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, newCommand := range constructors {
			cmd := newCommand(app)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	addGroup("Start", newRunCommand, newCrewCommand, newProposeCommand, newInitCommand, newDemoCommand)
	addGroup("Watch", newStatusCommand, newShowCommand, newLogsCommand, newNotesCommand, newPathCommand, newWaitCommand)
	addGroup("Steer", newPauseCommand, newResumeCommand, newStopCommand, newKillCommand,
		newSteerCommand, newAttachCommand, newInboxCommand, newAnswerCommand, newAllowCommand)
	addGroup("Land", newReportCommand, newPickCommand, newLandCommand, newUndoCommand, newRewindCommand, newForkCommand)
	addGroup("Check", newVerifyCommand, newAuditCommand, newDoctorCommand)
	addGroup("Clean up", newArchiveCommand, newRestoreCommand, newPruneCommand)
	root.AddCommand(newCompletionCommand(app))

	root.SetHelpCommand(newHelpCommand())
	root.InitDefaultHelpCmd()
	customizeHelp(app, root)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	registerCompletions(app, root)
	return root
}
