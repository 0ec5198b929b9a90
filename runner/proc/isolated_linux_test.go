package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// newIsolatedSpec returns the spec of jobs in a new sandbox with namespaces.
func newIsolatedSpec(t *testing.T) Spec {
	t.Helper()
	opened, err := sandbox.Open(config.Sandbox{Enabled: true, Network: config.NetworkOpen}, sandbox.Requirements{})
	requireNoError(t, err)
	t.Cleanup(opened.Close)
	if !opened.HasPrivateMounts() {
		t.Skip("the sandbox has no namespaces here")
	}
	policy := opened.BuildPolicy(sandbox.Layout{}, true)
	// The working directory of each job is under the parent of the test's temporary directories.
	policy.Write = append(policy.Write, filepath.Dir(t.TempDir()))
	return Spec{Sandbox: policy}
}

// waitForIsolatedChild returns the processes of j after $CHILD has started.
func (j shellJob) waitForIsolatedChild(t *testing.T) []processInfo {
	t.Helper()
	j.waitForChild(t)
	members := j.tree.listMembers()
	if len(members) == 0 {
		t.Fatal("the job has no process")
	}
	return members
}

func TestIsolation_JobReturnsExitCodeAndOutput(t *testing.T) {
	spec := newIsolatedSpec(t)
	spec.PTY = true
	for script, expectedCode := range map[string]int{"exit 0": 0, "exit 3": 3, "kill -9 $$": 137} {
		var output bytes.Buffer
		spec.Stdout = &output
		job := startShellJob(t, spec, "test -t 1 && echo out >/dev/tty; "+script)
		if code := job.waitForExit(); code != expectedCode || output.String() != "out\n" || !job.isKnownEmpty() {
			t.Errorf("%s: exit code %d, output %q, empty %t; expected code %d", script, code, &output, job.isKnownEmpty(), expectedCode)
		}
	}
}

func TestIsolation_TerminateKillsUntaggedOrphan(t *testing.T) {
	spec := newIsolatedSpec(t)
	job := startShellJob(t, spec, `env -i "$SELF" setsid "$CHILD" &`)
	<-job.Exited()
	members := job.waitForIsolatedChild(t)
	if _, err := Start(job.spec); err == nil {
		t.Error("a second job started while the first was running")
	}
	job.terminateOnce()
	if !hasExited(members[0]) {
		t.Errorf("process %d is alive after Terminate", members[0].PID)
	}
	if code := startShellJob(t, spec, "exit 4").waitForExit(); code != 4 {
		t.Errorf("the next job has exit code %d, expected 4", code)
	}
}

func TestIsolation_SuspendStopsDescendantsUntilResumeOrTerminate(t *testing.T) {
	job := startShellJob(t, newIsolatedSpec(t), `trap 'exit 7' TERM; "$SELF" setsid "$CHILD" & wait`)
	members := job.waitForIsolatedChild(t)
	child := members[len(members)-1].PID
	job.Suspend()
	if !IsSuspended(child) || IsSuspended(job.tree.parentPID) {
		t.Error("expected Suspend to stop the child and not the init process")
	}
	job.Resume()
	waitUntil(t, "the child is running", func() bool { return IsAlive(child) && !IsSuspended(child) })
	job.Suspend()
	if code := job.terminateOnce(); code != 7 || IsAlive(child) {
		t.Errorf("exit code %d, child alive %v; expected code 7 from the SIGTERM handler, and no child", code, IsAlive(child))
	}
}

func TestIsolation_UnconfinedJobExcludesInitProcess(t *testing.T) {
	spec := newIsolatedSpec(t)
	if _, err := os.Stat("/proc/thread-self/children"); err != nil || !SetSubreaper() {
		t.Skip("the kernel does not list children")
	}
	for script, expectedEmpty := range map[string]bool{"exit 0": true, `sh -c "$CHILD" &`: false} {
		job := startShellJob(t, Spec{IsSubreaper: true}, script)
		job.waitForExit()
		if job.isKnownEmpty() != expectedEmpty {
			t.Errorf("%s: known to be empty %t, expected %t", script, job.isKnownEmpty(), expectedEmpty)
		}
	}
	if code := startShellJob(t, spec, "exit 4").waitForExit(); code != 4 {
		t.Errorf("the isolated job has exit code %d, expected 4", code)
	}
}

func TestIsolation_JobEndsIfInitProcessIsKilled(t *testing.T) {
	job := startShellJob(t, newIsolatedSpec(t), `sh -c "$CHILD"`)
	job.waitForChild(t)
	requireNoError(t, syscall.Kill(job.tree.parentPID, syscall.SIGKILL))
	if code := job.waitForExit(); code != 137 {
		t.Errorf("exit code %d, expected 137", code)
	}
	if _, err := Start(job.spec); err == nil {
		t.Error("a job started without an init process")
	}
}
