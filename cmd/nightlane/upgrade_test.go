package main_test

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestUpgrade_NewBuildDiscardsOldCheckpoint(t *testing.T) {
	// A ledger needs this many iterations before a checkpoint is written.
	env := newParallelEnv(t, `write_step_file; if [ $N -lt 30 ]; then report_progress "Step $N"; else wait_at_barrier last; report_done Last; fi`)
	program := env.ReadFile(env.Binary)
	install := func(content string) {
		// A child forked by a parallel test would inherit the open file, and executing the file would fail with
		// ETXTBSY.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		if err := errors.Join(os.WriteFile(env.ScratchPath("next"), []byte(content), 0o700), os.Rename(env.ScratchPath("next"), env.ScratchPath("nightlane"))); err != nil { //nolint:gosec // a program
			t.Fatal(err)
		}
	}
	install(program)
	env.Binary = env.ScratchPath("nightlane")
	id := env.StartLane("Step", "--review", "off", "--max-iterations", "none")
	env.WaitForBarrier("last")
	install(program + "\x00")
	env.ReleaseBarrier("last")
	env.WaitUntil("the lane has ended", func() bool { return len(env.ListProcesses()) == 0 })
	cache := ".git/nightlane/lanes/" + id + "/ledger.cache"
	left := env.ReadFile(cache)
	assertEqual(t, "lane left a checkpoint", left != "", true)
	assertEqual(t, "state", env.ShowLane(id).State, "done")
	assertEqual(t, "new build reused the checkpoint", env.ReadFile(cache) == left, false)
}
