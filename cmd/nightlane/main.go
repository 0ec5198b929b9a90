// Nightlane runs coding agents overnight, each in a separate lane, and turns
// their work into verified commits.
package main

import (
	"context"
	"os"

	"github.com/nightlane/nightlane/cmd/nightlane/cli"
	"github.com/nightlane/nightlane/runner"
)

func main() {
	app := &cli.App{
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Open:    func() (*runner.Runner, error) { return runner.Open(".") },
		Version: getVersion(),
	}
	handled, err := runInternalSubcommand(os.Args[1:])
	if !handled {
		err = app.Execute(context.Background(), os.Args[1:])
	}
	os.Exit(app.ReportError(err))
}
