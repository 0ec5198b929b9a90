package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

func newCompletionCommand(app *App) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the shell completion script for commands, flags and lanes",
		Example: "  source <(nightlane completion bash)    # in ~/.bashrc; needs bash-completion\n" +
			"  source <(nightlane completion zsh)     # in ~/.zshrc, after compinit\n" +
			"  nightlane completion fish | source     # in ~/.config/fish/config.fish",
		Args: requireArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return runCompletion(app, cmd.Root(), args[0]) },
	}
}

func runCompletion(app *App, root *cobra.Command, shell string) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(app.Stdout, true)
	case "zsh":
		return root.GenZshCompletion(app.Stdout)
	case "fish":
		return root.GenFishCompletion(app.Stdout, true)
	}
	return runner.UsageErrorf("unsupported shell %q; expected bash, zsh or fish", shell)
}

// registerCompletions completes each argument and flag of cmd and its subcommands according to its placeholder.
func registerCompletions(app *App, cmd *cobra.Command) {
	if placeholders := listPlaceholders(cmd); len(placeholders) > 0 {
		cmd.ValidArgsFunction = newArgumentCompleter(app, placeholders)
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(f)
		// For a config key, N is a limit and not an iteration number.
		if _, isOverride := f.Value.(overrideValue); isOverride && placeholder == "N" {
			placeholder = ""
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, newCompleter(app, placeholder))
	})
	for _, subcommand := range cmd.Commands() {
		registerCompletions(app, subcommand)
	}
}

// newArgumentCompleter completes positional arguments. A last placeholder that ends in "..." is repeatable.
func newArgumentCompleter(app *App, placeholders []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		placeholder, repeatable := strings.CutSuffix(placeholders[min(len(args), len(placeholders)-1)], "...")
		if len(args) >= len(placeholders) && !repeatable {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		completions, directive := newCompleter(app, placeholder)(cmd, args, prefix)
		isAlreadyGiven := func(completion cobra.Completion) bool {
			value, _, _ := strings.Cut(completion, "\t")
			return repeatable && slices.Contains(args, value)
		}
		return slices.DeleteFunc(completions, isAlreadyGiven), directive
	}
}

func newCompleter(app *App, placeholder string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var completions []cobra.Completion
		switch {
		case placeholder == "PATH", placeholder == "GLOB":
			return nil, cobra.ShellCompDirectiveDefault
		case placeholder == "NAME":
			completions = agent.Names()
		case placeholder == "[COMMAND]":
			completions = completeCommands(cmd.Root())
		case strings.Contains(placeholder, "|"):
			completions = strings.Split(placeholder, "|")
		default:
			completions = completeFromRepository(app, placeholder, args)
		}
		lacksPrefix := func(completion cobra.Completion) bool { return !strings.HasPrefix(completion, prefix) }
		return slices.DeleteFunc(completions, lacksPrefix), cobra.ShellCompDirectiveNoFileComp
	}
}

func newCompletion(value, description string) cobra.Completion {
	return cobra.CompletionWithDesc(value, text.SingleLine(description, 70))
}

func completeCommands(root *cobra.Command) (completions []cobra.Completion) {
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			completions = append(completions, cobra.CompletionWithDesc(cmd.Name(), cmd.Short))
		}
	}
	return completions
}

// completeFromRepository returns the values of placeholder in the current repository, given the preceding args.
// A shell cannot display an error during completion, so whatever cannot be read is omitted.
func completeFromRepository(app *App, placeholder string, args []string) []cobra.Completion {
	r, err := app.Open()
	if err != nil {
		return nil
	}
	listLanes := func() []status.Lane {
		lanes, _ := r.ListLanes()
		return lanes
	}
	switch {
	case placeholder == "LANE":
		return mapSlice(listLanes(), func(lane status.Lane) cobra.Completion { return newCompletion(lane.ID, formatState(lane)) })
	case placeholder == "BRANCH", placeholder == "REF":
		return r.ListBranches()
	case placeholder == "COMMIT":
		return completeUnlandedCommits(listLanes())
	case placeholder == "N" && len(args) == 1:
		lane, _ := r.FindLaneWithoutGit(args[0])
		history, _ := lane.ReadHistory()
		return mapSlice(history, func(it ledger.Iteration) cobra.Completion { return newCompletion(strconv.Itoa(it.N), it.Summary()) })
	case placeholder == "ITEM", placeholder == "CHOICE":
		return completeAnswer(listLanes(), args)
	}
	return nil
}

func completeUnlandedCommits(lanes []status.Lane) (completions []cobra.Completion) {
	for _, lane := range lanes {
		unlanded := slices.DeleteFunc(slices.Clone(lane.Iterations), func(it ledger.IterationSummary) bool {
			return !it.IsOnBranch() || lane.HasLanded(it.N)
		})
		iterations, _ := lane.ReadIterations(unlanded...)
		for _, it := range iterations {
			completions = append(completions, newCompletion(fmt.Sprintf("%d:%d", lane.Number(), it.N), it.Result.Summary))
		}
	}
	return completions
}

// completeAnswer returns the open questions if args is empty, and otherwise the options of the question args[0].
func completeAnswer(lanes []status.Lane, args []string) (completions []cobra.Completion) {
	for _, item := range status.BuildInbox(lanes, nil) {
		switch {
		case !item.NeedsAnswer():
		case len(args) == 0:
			completions = append(completions, newCompletion(item.ID, item.Text))
		case item.ID == args[0]:
			for i, option := range item.Options {
				completions = append(completions, newCompletion(ledger.OptionLetter(i), option))
			}
		}
	}
	return completions
}
