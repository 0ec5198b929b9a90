package main_test

import (
	"strings"
	"testing"
)

func TestAttach_PausesLaneDuringSession(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	env.StartLane("Trim it")
	env.WaitForBarrier("second")
	env.StubProgram("claude", `echo "$@" > by-hand.txt; wait_at_barrier session`)
	env.WaitUntil("the session is in the transcript", func() bool { return strings.Count(env.Run("logs", "1").Stdout, "Started") == 2 })
	waitForAttach := env.StartCommand(env.Command("attach", "1"))
	env.WaitForBarrier("session")
	assertEqual(t, "state", env.ShowLane("1").State, "paused")
	env.ReleaseBarrier("session")
	assertEqual(t, "exit", waitForAttach().ExitCode, 0)
	assertEqual(t, "state", env.ShowLane("1").State, "running")
	env.RunExpectingExit(0, "stop", "1")
	env.ReleaseBarrier("second")
	lane := waitForTrace(t, env, "committed committed -> stopped:user")
	assertContains(t, "session's arguments", env.Git("show", lane.Branch+":by-hand.txt"), "--resume 00000000-")
}
