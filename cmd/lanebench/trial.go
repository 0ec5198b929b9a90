package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/proc"
)

// trial is the equivalent of a testing.T for a workload, so that the benchmark can use lanetest and tuitest.
type trial struct {
	options
	cleanups []func()
	err      error
}

// runTrial calls body and then its cleanups, and returns their failures.
func runTrial(opts options, body func(*trial)) error {
	t := &trial{options: opts}
	runInGoroutine(func() { body(t) })
	for _, cleanup := range slices.Backward(t.cleanups) {
		runInGoroutine(cleanup)
	}
	return t.err
}

// runInGoroutine calls f and waits for it, so that [trial.Fatal] ends only f.
func runInGoroutine(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

// runSubtrial runs body with separate cleanups, so that its processes cannot disturb the next measurement.
func (t *trial) runSubtrial(body func(*trial)) { t.requireNoError(runTrial(t.options, body)) }

func (t *trial) requireNoError(err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) Helper()                           {}
func (t *trial) Cleanup(f func())                  { t.cleanups = append(t.cleanups, f) }
func (t *trial) Error(args ...any)                 { t.err = errors.Join(t.err, errors.New(fmt.Sprint(args...))) }
func (t *trial) Errorf(format string, args ...any) { t.Error(fmt.Sprintf(format, args...)) }
func (t *trial) Fatalf(format string, args ...any) { t.Fatal(fmt.Sprintf(format, args...)) }

func (t *trial) Fatal(args ...any) {
	t.Error(args...)
	runtime.Goexit()
}

// TempDir returns a directory that exists until the benchmark ends.
// ext4 creates files slowly just after others were deleted, which would distort the next measurement.
func (t *trial) TempDir() string {
	dir, err := os.MkdirTemp(t.scratchDir, "")
	t.requireNoError(err)
	return dir
}

// newEnv returns an Env whose repository has fileCount small source files, 100 in each directory.
func newEnv(t *trial, fileCount int) *lanetest.Env {
	env := lanetest.NewEnvWithBinary(t, t.nightlane)
	env.Vars = append(env.Vars, string(proc.NewEnvTag(t.scratchDir)))
	for i := range fileCount {
		env.WriteFile(fmt.Sprintf("src/d%03d/f%d.txt", i/100, i), strings.Repeat(fmt.Sprintf("line of file %d\n", i), 20))
	}
	env.Git("-c", "core.looseCompression=0", "add", "--all")
	env.Git("-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message", "Add files")
	// The objects are packed, as in a clone. With thousands of loose objects, the first
	// commit of the floor or of a peer would start git gc during the measurement.
	env.Git("repack", "-adq", "--window=0")
	return env
}

// ageRepository makes a new repository behave like an old one: its files are on disk,
// and its index is newer than those files, so that git does not reread them.
func ageRepository(env *lanetest.Env) {
	syscall.Sync()
	future := time.Now().Add(time.Second)
	_ = os.Chtimes(env.Repo+"/.git/index", future, future)
}
