// Package git runs the git command line with the same environment and error handling for every caller.
package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/text"
)

// maxStderrBytes limits the length of [Error.Stderr].
const maxStderrBytes = 1000

// Git runs git commands in one directory. The With methods return a modified copy.
type Git struct {
	Dir   string
	Env   []string
	stdin string
	err   error
}

// WithInput returns a copy of g that passes stdin to each command as its standard input.
func (g Git) WithInput(stdin string) Git {
	g.stdin = stdin
	return g
}

// WithError returns a copy of g whose commands fail with err instead of running.
func (g Git) WithError(err error) Git {
	g.err = err
	return g
}

// Error reports a git command that exited with a non-zero status.
type Error struct {
	// Command is the subcommand, such as "add".
	Command string
	Code    int
	// Stderr is git's standard error and the exit status, on one line.
	Stderr string
}

func (e *Error) Error() string { return "git " + e.Command + ": " + e.Stderr }

// wrapRunError converts err, from running the git subcommand, to an [Error] if git ran and failed.
func wrapRunError(subcommand, stderr string, err error) error {
	if err == nil {
		return nil
	}
	exitErr, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return fmt.Errorf("run git: %w", err)
	}
	return &Error{
		Command: subcommand,
		Code:    exitErr.ExitCode(),
		Stderr:  text.SingleLine(stderr+" ("+exitErr.String()+")", maxStderrBytes),
	}
}

// RawOutput runs git with args and returns its standard output unchanged, even if the command fails.
func (g Git) RawOutput(args ...string) (string, error) {
	if g.err != nil {
		return "", g.err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir = g.Dir
	cmd.Env = g.Env
	cmd.Stderr = &stderr
	if g.stdin != "" {
		cmd.Stdin = strings.NewReader(g.stdin)
	}
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		// Read to EOF before Wait. Wait blocks a thread in a system call, which the Go runtime polls every 20 µs.
		_, readErr := stdout.ReadFrom(pipe)
		waitErr := cmd.Wait()
		err = cmp.Or(waitErr, readErr)
	}
	killpoint.AfterGit(args)
	return stdout.String(), wrapRunError(args[0], stderr.String(), err)
}

// Output is [Git.RawOutput] without the trailing newline.
func (g Git) Output(args ...string) (string, error) {
	output, err := g.RawOutput(args...)
	return strings.TrimSuffix(output, "\n"), err
}

// OutputFields is [Git.Output], split at NUL bytes.
func (g Git) OutputFields(args ...string) ([]string, error) {
	output, err := g.Output(args...)
	if output == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00"), err
}

// Run runs git with args and discards its standard output.
func (g Git) Run(args ...string) error {
	_, err := g.RawOutput(args...)
	return err
}
