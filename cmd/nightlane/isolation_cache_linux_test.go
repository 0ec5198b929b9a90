package main_test

import (
	"strings"
	"testing"
)

func TestIsolation_IterationsReuseMountNamespaces(t *testing.T) {
	// Each mount namespace has its own /dev/shm, so a program that finds no marker runs in a new one.
	const recordNew = `[ -e /dev/shm/marker ] || { touch /dev/shm/marker; echo new >>"$SCRATCH/namespaces"; }`
	env := newParallelEnv(t, recordNew+"; write_step_file; report_progress Step")
	env.RequireNamespaces()
	env.RunExpectingExit(0, "run", "Trim it", "--max-iterations", "6", "--verify", recordNew)
	assertEqual(t, "commits", len(env.ShowLane("1").Commits), 6)
	// The checks on the base, the agent and the later checks may each have different mounts.
	if count := strings.Count(env.ReadFile(env.ScratchPath("namespaces")), "new"); count < 1 || count > 3 {
		t.Errorf("the programs ran in %d mount namespaces, expected 1 to 3", count)
	}
}
