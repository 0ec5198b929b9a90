package cli

import (
	"context"
	"fmt"
	"math"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/demo"
	"github.com/nightlane/nightlane/tui"
)

const (
	// defaultHeadlessSpeed replaces the default of --speed when there is no screen to watch.
	defaultHeadlessSpeed = 10
	minDemoSpeed         = 0.01
)

type demoOptions struct {
	Speed    float64
	Headless bool
}

func newDemoCommand(app *App) *cobra.Command {
	var opts demoOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a scripted night in a temporary repository",
		Long: "Runs four lanes in a temporary repository. The agent is a script, so no model is called and\n" +
			"the costs are simulated. The edits, checks and commits are real. Quitting removes the lanes and the repository.",
		Example: "  nightlane demo\n  nightlane demo --headless",
		Args:    requireArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.Headless = opts.Headless || !app.isInteractive()
			if opts.Headless && !cmd.Flags().Changed("speed") {
				opts.Speed = defaultHeadlessSpeed
			}
			return runDemo(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().Float64Var(&opts.Speed, "speed", 1, fmt.Sprintf("play `N` times as fast; %d when headless", defaultHeadlessSpeed))
	cmd.Flags().BoolVar(&opts.Headless, "headless", false, "print events as plain text until the lanes end; the default without a terminal")
	return cmd
}

func runDemo(ctx context.Context, app *App, opts demoOptions) error {
	if math.IsNaN(opts.Speed) || opts.Speed < minDemoSpeed {
		return runner.UsageErrorf("--speed is %g, expected %g or more; 1 is the normal speed", opts.Speed, minDemoSpeed)
	}
	// The signals are handled until the demo is removed, so that a second signal cannot interrupt the cleanup.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	app.printMessage("This demo's agent is scripted: no model is called, and the costs are simulated.")
	tuiOptions := tui.Options{Banner: "scripted demo", QuitHelp: "quit; the demo is removed"}
	// demo.Start changes the environment, after which the user's config cannot be loaded.
	if userConfig, err := config.Load(""); err == nil {
		tuiOptions.Appearance = &userConfig
	}
	session, err := demo.Start(opts.Speed, !opts.Headless)
	if err != nil {
		return err
	}
	var runErr error
	if opts.Headless {
		runErr = followLanes(ctx, app, session.Runner, session.LaneIDs, false)
	} else {
		runErr = tui.Run(ctx, session.Runner, tuiOptions)
	}
	// An interrupt is the normal way to end the demo.
	if ctx.Err() != nil {
		runErr = nil
	}
	if err := session.Close(); err != nil {
		return fmt.Errorf("remove the demo: %w", err)
	}
	app.printMessage(`The demo's lanes and repository were removed. In your own repository, try: nightlane run "your goal"`)
	return runErr
}
