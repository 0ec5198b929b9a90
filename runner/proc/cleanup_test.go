package proc

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/store"
)

func TestKillTagged_KillsOnlyTaggedProcesses(t *testing.T) {
	taggedJob := startShellJob(t, Spec{}, `"$SELF" setsid "$CHILD" &`)
	otherJob := startShellJob(t, Spec{}, `eval "$CHILD"`)
	taggedPID := taggedJob.waitForChild(t)
	otherPID := otherJob.waitForChild(t)
	KillTagged(taggedJob.spec.Tag)
	if IsAlive(taggedPID) {
		t.Error("the tagged process is alive after KillTagged")
	}
	if !IsAlive(otherPID) {
		t.Error("KillTagged killed a process with a different tag")
	}
}

func TestSignal_IgnoresReusedPID(t *testing.T) {
	job := startShellJob(t, Spec{}, `eval "$CHILD"`)
	current := identifyProcess(job.waitForChild(t))
	earlier := current
	earlier.Start--
	Signal(earlier, syscall.SIGKILL)
	Signal(current, syscall.SIGTERM)
	if actual, expected := job.waitForExit(), 128+int(syscall.SIGTERM); actual != expected {
		t.Errorf("exit code = %d, expected %d", actual, expected)
	}
}

func TestKillRecorded_KillsUntaggedJobUnlessRecordIsStale(t *testing.T) {
	recordPath := filepath.Join(t.TempDir(), "record")
	job := startShellJob(t, Spec{RecordPath: recordPath}, `exec env -i /bin/sh -c "($CHILD) & wait"`)
	childPID := job.waitForChild(t)

	stalePath := filepath.Join(t.TempDir(), "stale")
	earlier := job.tree.root
	earlier.Start--
	requireNoError(t, store.WriteCacheJSON(stalePath, earlier))
	KillRecorded(stalePath)
	if !IsAlive(childPID) {
		t.Error("the record of an earlier process with the same PID killed the job")
	}

	KillRecorded(recordPath)
	if IsAlive(childPID) || IsAlive(job.tree.root.PID) {
		t.Error("the job is alive after KillRecorded")
	}
}
