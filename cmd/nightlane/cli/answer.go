package cli

import (
	"context"

	"github.com/spf13/cobra"
)

type answerOptions struct {
	Item string
	// Choice is the answer, or with Again the optional feedback on the options.
	Choice string
	Again  bool
	Redo   bool
	JSON   bool
}

func newAnswerCommand(app *App) *cobra.Command {
	var opts answerOptions
	cmd := &cobra.Command{
		Use:   "answer ITEM CHOICE",
		Short: "Answer a question in the inbox",
		Long: "Answers a question with an option's letter or with free text. ITEM is the question's id in the inbox, or its lane.\n" +
			"The lane's next brief contains the answer. If the lane has ended, the answer resumes it.",
		Example: "  nightlane answer 7.3 B\n  nightlane answer 7 \"Keep both, behind a flag\"\n  nightlane answer 7.3 --again",
		Args: func(cmd *cobra.Command, args []string) error {
			if opts.Again {
				return requireArgs(1, 2)(cmd, args)
			}
			return requireArgs(2, 2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Item = args[0]
			if len(args) > 1 {
				opts.Choice = args[1]
			}
			return runAnswer(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Again, "again", false, "ask for other options; CHOICE is then optional, and describes them")
	cmd.Flags().BoolVar(&opts.Redo, "redo", false, "rewind to before the question, and archive the commits that assumed another answer")
	markExclusive(cmd, "again", "redo")
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runAnswer(ctx context.Context, app *App, opts answerOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	sendReply := r.Answer
	if opts.Again {
		sendReply = r.RequestRedraft
	} else if opts.Redo {
		sendReply = r.AnswerAndRedo
	}
	message, err := sendReply(ctx, opts.Item, opts.Choice)
	if err != nil {
		return err
	}
	return app.printResult(message, opts.JSON)
}
