package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestMain(m *testing.M) { lanetest.Main(m) }

// The test checks that the benchmark can take the measurement, and not the measured value.
func TestLoopWorkload_ReportsRatioToFloor(t *testing.T) {
	opts := options{nightlane: lanetest.NewEnv(t).Binary, runCount: 1, scratchDir: t.TempDir()}
	passing := loopWorkload{title: "Loop", verify: "true", iterations: 2, fileCount: 3}
	var rows [][]string
	if err := runTrial(opts, func(t *trial) { rows = passing.run(t) }); err != nil {
		t.Fatal(err)
	}
	expected := regexp.MustCompile(`^Loop\|1 \([\d.]+ m?s\)\|\d+\.\d\dx$`)
	if actual := strings.Join(rows[0], "|"); !expected.MatchString(actual) {
		t.Errorf("row: expected a match of %s, actual %q", expected, actual)
	}
	failing := loopWorkload{verify: "false", iterations: 2}
	if runTrial(opts, func(t *trial) { failing.run(t) }) == nil {
		t.Error("expected an error for a loop whose verify command fails")
	}
}

func TestNewEnv_HasNoLooseObjects(t *testing.T) {
	var actual string
	err := runTrial(options{scratchDir: t.TempDir()}, func(t *trial) { actual = newEnv(t, 3).Git("count-objects") })
	if err != nil || !strings.HasPrefix(actual, "0 objects") {
		t.Errorf("git count-objects: expected 0 objects, actual %q, error %v", actual, err)
	}
}

func TestReadCPUTime_IncludesExitedChildren(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("requires /proc")
	}
	before := readCPUTime(os.Getpid())
	child := exec.Command("sh", "-c", "i=0; while [ $((i += 1)) -lt 200000 ]; do :; done")
	if err := child.Run(); err != nil {
		t.Fatal(err)
	}
	actual := readCPUTime(os.Getpid()) - before
	// The kernel reports the time of children in ticks of 10 ms.
	if expected := child.ProcessState.UserTime() - 20*time.Millisecond; actual < expected {
		t.Errorf("CPU time: expected at least %v, actual %v", expected, actual)
	}
}
