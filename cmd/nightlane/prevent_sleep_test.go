package main_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/proc"
)

func TestPreventSleep_InhibitorRunsForLaneLifetime(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	env.StartLane("Trim it")
	env.WaitForBarrier("second")
	var inhibitor int
	env.WaitUntil("one inhibitor runs", func() bool {
		inhibitor, _ = strconv.Atoi(strings.TrimSpace(env.ReadFile(env.ScratchPath("inhibitors"))))
		return inhibitor > 0 && proc.IsAlive(inhibitor)
	})
	crashLane(t, env)
	env.WaitUntil("the inhibitor ends", func() bool { return !proc.IsAlive(inhibitor) })
}

func TestPreventSleep_CanBeDisabled(t *testing.T) {
	env := newParallelEnv(t, "")
	runLane(t, env, 0, "committed -> done:goal_met", "--prevent-sleep", "off")
	assertEqual(t, "an inhibitor ran", env.FileExists(env.ScratchPath("inhibitors")), false)
}

func TestPreventSleep_WarnsWhenInhibitorIsUnavailable(t *testing.T) {
	t.Run("no inhibitor", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.RemoveProgram("systemd-inhibit")
		env.RemoveProgram("caffeinate")
		assertContains(t, "run's messages", env.RunExpectingExit(0, "run", "Trim it", "--detach").Stderr, "may sleep")
		waitForTrace(t, env, "committed -> done:goal_met")
	})
	t.Run("inhibitor is denied", func(t *testing.T) {
		env := newParallelEnv(t, `wait_at_barrier first; write_step_file; report_done Step`)
		env.StubProgram("systemd-inhibit", `echo "Access denied" >&2; exit 1`)
		env.StubProgram("caffeinate", `echo "Access denied" >&2; exit 1`)
		env.StartLane("Trim it")
		env.WaitUntil("show warns", func() bool { return strings.Contains(env.Run("show", "1").Stdout, "Access denied") })
		env.ReleaseBarrier("first")
		waitForTrace(t, env, "committed -> done:goal_met")
	})
}
