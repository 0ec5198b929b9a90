package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTerminate_KillsEveryDescendant(t *testing.T) {
	forEachTrackingMode(t, func(t *testing.T, spec Spec) {
		scripts := map[string]string{
			"background":      `sh -c "$CHILD" & wait`,
			"new session":     `"$SELF" setsid "$CHILD" & wait`,
			"orphan":          `"$SELF" setsid "$CHILD" &`,
			"untagged":        `env -i "$SELF" setsid "$CHILD" & wait`,
			"ignores SIGTERM": `env -i "$SELF" setsid 'trap "" TERM; echo $$ >pid; exec sleep 300' & wait`,
			"untagged orphan": `env -i /bin/sh -c "$CHILD" &`,
		}
		if spec.IsSubreaper {
			scripts["untagged orphan in a new session"] = `env -i "$SELF" setsid "$CHILD" &`
		}
		for name, script := range scripts {
			t.Run(name, func(t *testing.T) {
				job := startShellJob(t, spec, script)
				pid := job.waitForChild(t)
				if strings.HasSuffix(script, "&") {
					<-job.Exited()
				}
				job.terminateOnce()
				if IsAlive(pid) {
					t.Errorf("process %d is alive after Terminate", pid)
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
			})
		}
	})
}

func TestTerminate_ReturnsExitCodeAndDrainsOutput(t *testing.T) {
	forEachTrackingMode(t, func(t *testing.T, spec Spec) {
		for script, expectedCode := range map[string]int{"exit 0": 0, "exit 3": 3, "kill -9 $$": 137} {
			var stdout, stderr bytes.Buffer
			spec.Stdout = &stdout
			spec.Stderr = &stderr
			code := startShellJob(t, spec, "echo out; echo err >&2; "+script).waitForExit()
			if code != expectedCode || stdout.String() != "out\n" || stderr.String() != "err\n" {
				t.Errorf("%s: exit code %d, stdout %q, stderr %q; expected code %d", script, code, &stdout, &stderr, expectedCode)
			}
		}
	})
}

func TestStart_FailsForMissingProgram(t *testing.T) {
	if _, err := Start(Spec{Argv: []string{filepath.Join(t.TempDir(), "missing")}, PTY: true}); err == nil {
		t.Error("Start succeeded, expected an error")
	}
}

func TestSuspend_StopsDescendantsUntilResumeOrTerminate(t *testing.T) {
	forEachTrackingMode(t, func(t *testing.T, spec Spec) {
		job := startShellJob(t, spec, `trap 'exit 7' TERM; "$SELF" setsid "$CHILD" & wait`)
		pid := job.waitForChild(t)
		job.Suspend()
		if !IsSuspended(pid) {
			t.Error("the child is running after Suspend")
		}
		job.Resume()
		waitUntil(t, "the child is running", func() bool { return IsAlive(pid) && !IsSuspended(pid) })
		job.Suspend()
		if code := job.terminateOnce(); code != 7 || IsAlive(pid) {
			t.Errorf("exit code %d, child alive %v; expected code 7 from the SIGTERM handler, and no child", code, IsAlive(pid))
		}
	})
}

func TestPTY_PassesEveryByte(t *testing.T) {
	expected := make([]byte, 1<<20)
	for i := range expected {
		expected[i] = byte(i)
	}
	path := filepath.Join(t.TempDir(), "input")
	requireNoError(t, os.WriteFile(path, expected, 0o600))
	forEachTrackingMode(t, func(t *testing.T, spec Spec) {
		input, err := os.Open(path)
		requireNoError(t, err)
		defer input.Close()
		var actual bytes.Buffer
		spec.PTY = true
		spec.Stdin = input
		spec.Stdout = &actual
		code := startShellJob(t, spec, "test -t 1 && exec cat").waitForExit()
		if code != 0 || !bytes.Equal(actual.Bytes(), expected) {
			t.Errorf("exit code %d with %d bytes of output; expected code 0 and the %d input bytes", code, actual.Len(), len(expected))
		}
	})
}

func TestPTY_ProgramSurvivesClosingItsOutput(t *testing.T) {
	forEachTrackingMode(t, func(t *testing.T, spec Spec) {
		var output bytes.Buffer
		spec.PTY = true
		spec.Stdout = &output
		// If the master were closed while the program sleeps, the exit code would be 129 (SIGHUP).
		code := startShellJob(t, spec, "echo before; exec >&- 2>&-; sleep 0.2; echo after >/dev/tty").waitForExit()
		if expected := "before\nafter\n"; code != 0 || output.String() != expected {
			t.Errorf("exit code %d with output %q; expected code 0 and %q", code, &output, expected)
		}
	})
}
