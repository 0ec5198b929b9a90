package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestCrew_WaitsOutsideScheduleWindow(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	later := time.Now().Add(3 * time.Hour).UTC()
	env.Vars = append(env.Vars, "TZ=UTC")
	env.CommitConfig(fmt.Sprintf("crew: {windows: [%q]}", later.Format("15:04-")+later.Add(time.Hour).Format("15:04")))
	env.WriteFile(crewFile, "- [ ] one\n")
	startCrew(t, env)
	env.WaitUntil("the crew waits", func() bool { return strings.Contains(getCrewStatus(t, env).Doing, later.Format("Mon 15:04")) })
	assertEqual(t, "calls", len(env.ListCalls()), 0)
	env.RunExpectingExit(0, "crew", "stop")
	startCrew(t, env, "--now")
	waitForBacklog(t, env, "one:done")
}

func TestQueuedLane_StartsFromPredecessorBranch(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	env.StartLane("first", "--at", "5h")
	env.StartLane("second", "--after", "first")
	env.WaitForState("1", "queued")
	env.WaitForState("2", "queued")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "second's branch", listChangedFiles(env, env.WaitForState("2", "done").Branch), "first.txt second.txt")
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "x", "--at", "soon").Stderr, "23:00")
}

func TestCrew_LaneFinishesIterationAndWaitsAtWindowEnd(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	now := time.Now().UTC()
	env.Vars = append(env.Vars, "TZ=UTC")
	env.CommitConfig(fmt.Sprintf("crew: {windows: [%q]}", now.Add(-time.Hour).Format("15:04-")+now.Add(time.Hour).Format("15:04")))
	env.WriteFile(crewFile, "- [ ] one\n")
	startCrew(t, env)
	env.WaitForBarrier("second")
	env.RunExpectingExit(0, "crew", "stop")
	env.ReleaseBarrier("second")
	env.WaitForState("1", "stopped")
	// The lane's next process runs in a time zone six hours earlier, which is outside the window.
	env.Vars = append(env.Vars, "TZ=Etc/GMT+6")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "trace", env.WaitForState("1", "waiting").FormatTrace(), "committed committed -> waiting:window")
	env.RunExpectingExit(0, "resume", "1")
	waitForTrace(t, env, "committed committed committed -> done:goal_met")
}
