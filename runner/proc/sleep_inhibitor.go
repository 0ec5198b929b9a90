package proc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/nightlane/nightlane/runner/text"
)

// maxInhibitorOutputBytes limits how much of the inhibitor's output an error includes.
const maxInhibitorOutputBytes = 200

// SleepInhibitor prevents system sleep until it is released or this process exits.
type SleepInhibitor struct {
	// Lost receives an error when the inhibitor program exits or fails to start.
	Lost <-chan error
	// stdin is the write end of the program's standard input. Closing it makes the program exit.
	stdin *os.File
}

// CheckInhibitorInstalled returns an error if the platform's inhibitor program is not in PATH.
func CheckInhibitorInstalled() error {
	program := inhibitorArgv("")[0]
	if _, err := exec.LookPath(program); err != nil {
		return newInhibitorError(program + " is not installed")
	}
	return nil
}

// ProbeInhibitor runs the inhibitor program once, because the system may deny the request of an installed program.
func ProbeInhibitor(ctx context.Context) error {
	if err := CheckInhibitorInstalled(); err != nil {
		return err
	}
	argv := append(inhibitorArgv("a check"), "/bin/sh", "-c", ":")
	output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		cause := argv[0] + " failed: " + cmp.Or(string(output), err.Error())
		return newInhibitorError(text.SingleLine(cause, maxInhibitorOutputBytes))
	}
	return nil
}

// InhibitSleep runs cat under the platform's inhibitor program. cat reads a pipe from this process,
// so the inhibitor exits even if this process is killed. It uses [StartOrphan]: call it before [SetSubreaper].
func InhibitSleep(reason string) SleepInhibitor {
	lost := make(chan error, 1)
	stderrReader, stderrWriter, err := os.Pipe()
	if err != nil {
		lost <- newInhibitorError(err.Error())
		return SleepInhibitor{Lost: lost}
	}
	defer stderrWriter.Close()
	argv := append(inhibitorArgv(reason), "cat")
	stdin, err := StartOrphan(stderrWriter, argv...)
	if err != nil {
		stderrReader.Close()
		lost <- newInhibitorError(err.Error())
		return SleepInhibitor{Lost: lost}
	}
	go func() {
		defer stderrReader.Close()
		stderr, _ := io.ReadAll(stderrReader)
		lost <- newInhibitorError(text.SingleLine(argv[0]+" exited: "+string(stderr), maxInhibitorOutputBytes))
	}()
	return SleepInhibitor{Lost: lost, stdin: stdin}
}

// Release allows system sleep again.
func (s SleepInhibitor) Release() {
	if s.stdin != nil {
		s.stdin.Close()
	}
}

func newInhibitorError(cause string) error {
	return fmt.Errorf("the machine may sleep (%s); disable sleep in the system settings, or pass --prevent-sleep off", cause)
}
