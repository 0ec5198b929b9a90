package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

type attachOptions struct {
	Lane  string
	Shell bool
}

func newAttachCommand(app *App) *cobra.Command {
	var opts attachOptions
	cmd := &cobra.Command{
		Use:   "attach LANE",
		Short: "Open an interactive agent session or a shell in a lane's worktree",
		Long: "Pauses the lane and opens the agent's interactive session in the lane's worktree, on the latest conversation.\n" +
			"When you exit the session, the lane resumes, and your changes become part of the current iteration.",
		Example: "  nightlane attach 7\n  nightlane attach 7 --shell",
		Args:    requireArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lane = args[0]
			return runAttach(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.Shell, "shell", false, "open $SHELL instead of the agent")
	return cmd
}

func runAttach(ctx context.Context, app *App, opts attachOptions) error {
	r, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	// These signals are meant for the session. This process must survive them to resume the lane.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP, syscall.SIGTERM)
	session, detach, err := r.Attach(ctx, lane.ID, opts.Shell)
	if err != nil {
		return err
	}
	if isActive(lane) {
		app.printMessagef("%s is paused until you exit this session.", lane.ID)
	}
	sessionErr := runSession(app, session, signals)
	return errors.Join(sessionErr, detach())
}

// runSession runs session on the streams of app, and ignores its exit code. It forwards SIGHUP and SIGTERM
// as SIGHUP. The terminal delivers the other signals to the session directly.
func runSession(app *App, session *exec.Cmd, signals <-chan os.Signal) error {
	session.Stdin = app.Stdin
	session.Stdout = app.Stdout
	session.Stderr = app.Stderr
	if err := session.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			if received == syscall.SIGHUP || received == syscall.SIGTERM {
				_ = session.Process.Signal(syscall.SIGHUP)
			}
		}
	}()
	err := session.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil
	}
	return err
}
