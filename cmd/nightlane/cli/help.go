package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const maxHelpWidth = 110

// newHelpCommand replaces cobra's help command, which has no example and exits with 0 for an unknown topic.
func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show the help for a command",
		Example: "  nightlane help run",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, remainingArgs, _ := cmd.Root().Find(args)
			if topic.HasSubCommands() {
				if err := rejectUnknownCommand(topic, remainingArgs); err != nil {
					return err
				}
			}
			return topic.Help()
		},
	}
}

// customizeHelp wraps the help of every command to the terminal, and groups its flags under their headings.
func customizeHelp(app *App, root *cobra.Command) {
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages", "{{.Annotations.flagHelp", 1))
	printHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		width := min(cmp.Or(app.terminalWidth(), maxHelpWidth), maxHelpWidth)
		cmd.Long = wrapParagraphs(cmd.Long, width)
		cmd.Annotations = map[string]string{"flagHelp": formatFlagHelp(cmd, width)}
		printHelp(cmd, args)
	})
}

func wrapParagraphs(description string, width int) string {
	paragraphs := strings.Split(description, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = wrapAtSpaces(strings.ReplaceAll(paragraph, "\n", " "), width)
	}
	return strings.Join(paragraphs, "\n\n")
}

func formatFlagHelp(cmd *cobra.Command, width int) string {
	var headings []string
	flagsByHeading := map[string]*pflag.FlagSet{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		heading := "Flags"
		if annotation := f.Annotations[headingAnnotation]; annotation != nil {
			heading = annotation[0]
		}
		if flagsByHeading[heading] == nil {
			headings = append(headings, heading)
			flagsByHeading[heading] = &pflag.FlagSet{}
		}
		flagsByHeading[heading].AddFlag(f)
	})
	var help strings.Builder
	for _, heading := range headings {
		fmt.Fprintf(&help, "%s:\n%s\n", heading, flagsByHeading[heading].FlagUsagesWrapped(width))
	}
	return help.String()
}
