// Package cli implements the commands of nightlane.
//
// Each command has an options struct, a constructor that binds flags and arguments to that struct, and a run
// function. A run function takes its streams and its repository from an [App], so a test needs no process.
// Data goes to App.Stdout, and messages go to App.Stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/text"
)

// App is the environment in which a command runs.
type App struct {
	// Stdin and Stdout count as terminals only if they are an [os.File] that is one.
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
	// Open opens the repository that contains the working directory.
	Open func() (*runner.Runner, error)
	// Version is the value that --version prints.
	Version string
}

// exitCode is an error that sets the exit code of the process and prints no message.
type exitCode int

const (
	exitFailed exitCode = 1
	exitUsage  exitCode = 2
	exitAsking exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// Execute runs the command that args name. args does not include the program name.
func (a *App) Execute(ctx context.Context, args []string) error {
	root := newRootCommand(a)
	// Cobra would replace a nil slice with os.Args.
	root.SetArgs(emptyIfNil(args))
	return root.ExecuteContext(ctx)
}

// ReportError prints err on a.Stderr, and returns the exit code for it. A nil err gives 0.
func (a *App) ReportError(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	a.printMessage("nightlane: " + text.Clean(err.Error()))
	if _, ok := errors.AsType[runner.UsageError](err); ok {
		return int(exitUsage)
	}
	return int(exitFailed)
}

// withInterrupt returns a context that Ctrl+C, SIGTERM or a closed terminal cancels, so that the caller can clean up.
func withInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
}
