package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

type runOptions struct {
	// Goal is the argument, or nil if there is none. "-" means standard input, here and in File.
	Goal      *string
	File      string
	Detach    bool
	Headless  bool
	At        string
	After     string
	JSON      bool
	Overrides []config.Override
}

func newRunCommand(app *App) *cobra.Command {
	var opts runOptions
	cmd := &cobra.Command{
		Use:        "run [GOAL]",
		SuggestFor: []string{"start", "new"},
		Short:      "Start a lane that works toward a goal",
		Long: "Starts a lane, which keeps running after the terminal closes. The goal comes from the argument, --file, or standard input.\n" +
			"Without a goal, a form opens, with the flags as its defaults.\n\n" +
			"On a terminal, the workstation opens. Otherwise the command prints the lane's events until the lane ends.\n" +
			"In that mode, Ctrl+C stops the lane after the current iteration, and a second Ctrl+C kills the lane.",
		Example: "  nightlane run \"Fix the flaky tests\"\n  nightlane run --file goal.md --max-cost 10 --detach",
		Args:    requireArgs(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.Goal = &args[0]
			}
			return runRun(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().StringVar(&opts.File, "file", "", "read the goal from `PATH`")
	cmd.Flags().BoolVar(&opts.Detach, "detach", false, "print the lane's id and exit")
	cmd.Flags().BoolVar(&opts.Headless, "headless", false, "print events as plain text until the lane ends")
	cmd.Flags().StringVar(&opts.At, "at", "", "queue the lane until `TIME`, such as 23:00 or 90m")
	cmd.Flags().StringVar(&opts.After, "after", "", "queue the lane until `LANE` has met its goal, and start from its work")
	addJSONFlag(cmd, &opts.JSON)
	addOverrideFlags(cmd, &opts.Overrides, config.ScopeRun, config.ScopeResume, config.ScopeFlagOnly)
	markExclusive(cmd, "detach", "headless")
	markExclusive(cmd, "verify", "no-verify")
	markExclusive(cmd, "worktree", "current-branch")
	return cmd
}

func runRun(ctx context.Context, app *App, opts runOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	useWorkstation := app.isInteractive() && !opts.Detach && !opts.Headless && !opts.JSON
	if useWorkstation && opts.Goal == nil && opts.File == "" && isTerminal(app.Stdin) {
		return showWizard(ctx, app, r, opts)
	}
	goal, err := readGoal(app.Stdin, opts.Goal, opts.File)
	if err != nil {
		return runner.NewUsageError(err)
	}
	// The handler is installed before the lanes start, so that an interrupt cannot leave them running unobserved.
	interrupts := make(chan os.Signal, 2)
	if !useWorkstation && !opts.Detach {
		signal.Notify(interrupts, syscall.SIGINT, syscall.SIGTERM)
	}
	request := runner.StartRequest{Goal: goal, Overrides: opts.Overrides, At: opts.At, After: opts.After}
	lanes, err := r.StartRace(request, listAgentOverrides(opts.Overrides))
	switch {
	case err != nil:
		return err
	case opts.Detach:
		return printStartedLanes(app, lanes, opts.JSON)
	case useWorkstation:
		return watchLane(ctx, app, r, lanes[0].ID)
	}
	ids := listLaneIDs(lanes)
	go endLanesOnInterrupt(ctx, app, r, ids, interrupts)
	return followLanes(ctx, app, r, ids, opts.JSON)
}

// readGoal returns the goal from argument, file or stdin. It does not wait on a terminal unless "-" requests stdin.
func readGoal(stdin io.Reader, argument *string, file string) (string, error) {
	switch {
	case argument != nil && file != "":
		return "", errors.New("pass the goal as an argument or with --file, not both")
	case argument != nil && *argument != "-":
		return *argument, nil
	case file != "" && file != "-":
		goal, err := text.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("%w; --file must name a text file that contains the goal", err)
		}
		return goal, nil
	case argument == nil && file == "" && isTerminal(stdin):
		return "", nil
	}
	goal, err := text.Read(stdin)
	if err != nil {
		return "", fmt.Errorf("read the goal from standard input: %w", err)
	}
	return goal, nil
}

// printStartedLanes prints the id or the JSON document of each of lanes, and the notices of the first.
func printStartedLanes(app *App, lanes []status.Lane, asJSON bool) error {
	printNotices(app, lanes[0].Notices)
	if !asJSON {
		return app.printText(strings.Join(listLaneIDs(lanes), "\n"))
	}
	for _, lane := range lanes {
		if err := app.printJSON(newLaneJSON(lane)); err != nil {
			return err
		}
	}
	return nil
}

func printNotices(app *App, notices []ledger.Notice) {
	for _, notice := range notices {
		app.printMessage("note: " + notice.Text)
	}
}

// endLanesOnInterrupt stops the lanes at the first SIGINT, and kills them at a second signal or at SIGTERM.
func endLanesOnInterrupt(ctx context.Context, app *App, r *runner.Runner, ids []string, interrupts <-chan os.Signal) {
	sendToAll := func(send func(context.Context, string) error) {
		for _, id := range ids {
			app.ReportError(send(ctx, id))
		}
	}
	if <-interrupts == syscall.SIGINT {
		app.printMessage("\nStopping after this iteration. Ctrl+C again kills the lane and shelves its work.")
		go sendToAll(r.Stop)
		<-interrupts
	}
	signal.Reset(syscall.SIGINT, syscall.SIGTERM)
	sendToAll(r.Kill)
}
