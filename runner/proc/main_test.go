package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// TestMain gives the test binary two subcommands for jobs to call. "setsid SCRIPT" replaces the setsid
// program, which macOS lacks. "block" replaces sleep, whose environment macOS hides.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "block":
		if os.WriteFile("pid", fmt.Append(nil, os.Getpid()), 0o600) == nil {
			time.Sleep(5 * time.Minute)
		}
	case len(os.Args) == 3 && os.Args[1] == "setsid":
		_, err := syscall.Setsid()
		if err == nil {
			err = syscall.Exec("/bin/sh", []string{"sh", "-c", os.Args[2]}, os.Environ())
		}
		panic(err)
	default:
		m.Run()
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	pollUntil(20*time.Second, condition)
	if !condition() {
		t.Fatalf("timed out waiting until %s", description)
	}
}

// shellJob is a job that runs a shell script.
type shellJob struct {
	*Job
	spec Spec
	// terminateOnce is an idempotent Terminate.
	terminateOnce func() int
}

// startShellJob runs script with spec. In script, $SELF is the test binary,
// and $CHILD is a command that writes its PID to the file "pid" and blocks.
func startShellJob(t *testing.T, spec Spec, script string) shellJob {
	t.Helper()
	self, err := os.Executable()
	requireNoError(t, err)
	spec.Argv = []string{"/bin/sh", "-c", script}
	spec.Dir = t.TempDir()
	spec.Env = []string{"PATH=/usr/bin:/bin", "SELF=" + self, "CHILD=exec '" + self + "' block"}
	spec.Tag = NewEnvTag(spec.Dir)
	if spec.Stdout == nil {
		spec.Stdout = new(bytes.Buffer)
	}
	job, err := Start(spec)
	requireNoError(t, err)
	terminateOnce := sync.OnceValue(job.Terminate)
	t.Cleanup(func() { terminateOnce() })
	return shellJob{Job: job, spec: spec, terminateOnce: terminateOnce}
}

// waitForChild returns the PID of $CHILD after it has started.
func (j shellJob) waitForChild(t *testing.T) (pid int) {
	t.Helper()
	waitUntil(t, "the child has written its PID", func() bool {
		data, _ := os.ReadFile(filepath.Join(j.spec.Dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 0
	})
	return pid
}

// waitForExit waits for the root process, terminates the job, and returns the exit code.
func (j shellJob) waitForExit() int {
	<-j.Exited()
	return j.terminateOnce()
}

// forEachTrackingMode runs test once with descendants tracked by EnvTag, and once as a subreaper.
// A subreaper job owns every child of this process, so no test in this package may be parallel.
func forEachTrackingMode(t *testing.T, test func(t *testing.T, spec Spec)) {
	t.Run("tag", func(t *testing.T) { test(t, Spec{}) })
	t.Run("subreaper", func(t *testing.T) {
		if !SetSubreaper() {
			t.Skip("this platform has no subreaper")
		}
		test(t, Spec{IsSubreaper: true})
	})
}
