// Package lanetest runs the real nightlane binary in an isolated environment: a repository, a home directory, and a
// PATH on which the only agent is a shell script.
package lanetest

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/sandbox"
)

// These environment variables pass the binary path and the module root from [Main] to [NewEnv].
const (
	binaryVariable = "LANETEST_BINARY"
	moduleVariable = "LANETEST_MODULE"
)

// Main builds the binary unless $LANETEST_BINARY names one, runs the tests and exits. Call it from TestMain.
func Main(m *testing.M) {
	// These tests mostly wait for other processes. An explicit -parallel flag is parsed later and overrides this value.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	// Under nohup, children would inherit an ignored SIGHUP. A handled signal is reset to its default on exec.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	dir, err := os.MkdirTemp("", "lanetest")
	code := 1
	if err == nil && os.Getenv(binaryVariable) == "" {
		err = buildTestBinary(filepath.Join(dir, "nightlane"))
	}
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "lanetest:", err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func buildTestBinary(binary string) error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the module: %w", err)
	}
	if err := os.Setenv(moduleVariable, filepath.Dir(strings.TrimSpace(string(goMod)))); err != nil {
		return err
	}
	if err := compileBinary(binary); err != nil {
		return err
	}
	return os.Setenv(binaryVariable, binary)
}

// IsRaceEnabled reports whether the tests, and therefore the binary, are built with the race detector.
func IsRaceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// compileBinary builds nightlane at the path binary, with the race detector if the tests use it.
func compileBinary(binary string, flags ...string) error {
	if IsRaceEnabled() {
		flags = append(flags, "-race")
	}
	cmd := exec.Command("go", slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-s -w " + sandbox.TestSwitchesLinkerFlag, "-o", binary}, flags, []string{"./cmd/nightlane"})...)
	cmd.Dir = os.Getenv(moduleVariable)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build nightlane: %w\n%s", err, out)
	}
	return nil
}

// registerSourceDependencies walks the binary's source directories. go test records the files that a test accesses, so
// a change to a source file invalidates the cached test result.
func registerSourceDependencies() error {
	if os.Getenv(moduleVariable) == "" {
		return nil // Main did not build the binary.
	}
	for _, top := range []string{"go.mod", "cmd", "keymap", "panes", "runner", "themes", "tui"} {
		err := filepath.WalkDir(filepath.Join(os.Getenv(moduleVariable), top), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
