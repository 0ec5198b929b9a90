package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/proc"
)

func TestPause_SuspendsAgentUntilResume(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	env.StartLane("Trim it")
	agent := env.WaitForBarrier("second")
	env.RunExpectingExit(0, "pause", "1")
	assertEqual(t, "trace", env.ShowLane("1").FormatTrace(), "committed -> paused:user")
	assertEqual(t, "agent is suspended", proc.IsSuspended(agent), true)
	env.RunExpectingExit(0, "pause", "1")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "state", env.ShowLane("1").State, "running")
	assertEqual(t, "agent is suspended", proc.IsSuspended(agent), false)
	env.ReleaseBarrier("second")
	waitForTrace(t, env, "committed committed committed -> done:goal_met")
}

func TestPause_DoesNotCountTowardTimeLimits(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; emit_tool_call wait; wait_at_barrier $NIGHTLANE_LANE; report_done Step`)
	limits := []string{"--max-time", "3s", "--iteration-timeout", "3s"}
	env.WaitForBarrier(env.StartLane(append(limits, "Paused")...))
	env.RunExpectingExit(0, "pause", "1")
	// A second lane with the same limits shows when the time limit has elapsed.
	env.RunExpectingExit(0, append([]string{"run", "Clock"}, limits...)...)
	assertEqual(t, "second lane's reason", env.ShowLane("2").Reason, "max_time")
	env.ReleaseBarrier("1-paused")
	env.RunExpectingExit(0, "resume", "1")
	waitForTrace(t, env, "committed -> done:goal_met")
}

func TestStop_EndsLaneAfterCurrentIteration(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	env.StartLane("Trim it")
	env.WaitForBarrier("second")
	env.RunExpectingExit(0, "stop", "1")
	assertEqual(t, "state", env.ShowLane("1").State, "running")
	env.ReleaseBarrier("second")
	env.RunExpectingExit(0, "wait", "1")
	waitForTrace(t, env, "committed committed -> stopped:user")
	env.RunExpectingExit(0, "resume", "1")
	assertBranchMatchesLane(t, env, waitForTrace(t, env, "committed committed committed -> done:goal_met"))
}

func TestKill_StopsImmediatelyAndShelvesWork(t *testing.T) {
	for _, first := range []string{"show", "pause", "stop"} {
		t.Run("after "+first, func(t *testing.T) {
			env := newParallelEnv(t, barrierScript)
			env.StartLane("Trim it")
			agent := env.WaitForBarrier("second")
			env.RunExpectingExit(0, first, "1")
			env.RunExpectingExit(0, "kill", "1")
			lane := env.ShowLane("1")
			assertEqual(t, "trace", lane.FormatTrace(), "committed shelved:interrupted -> stopped:user")
			assertEqual(t, "agent is alive", proc.IsAlive(agent), false)
			assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[1].Shelf), "step-1.txt step-2.txt")
			assertEqual(t, "worktree", env.WithDir(lane.Worktree).Git("status", "--porcelain"), "")
			env.RunExpectingExit(0, "resume", "1")
			waitForTrace(t, env, "committed shelved:interrupted committed -> done:goal_met")
		})
	}
}

func TestKill_TerminatesVerifyCommand(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("check", `[ ! -e step-1.txt ] || wait_at_barrier verify`)
	env.StartLane("Trim it", "--verify", "check")
	env.WaitForBarrier("verify")
	env.RunExpectingExit(0, "kill", "1")
	lane := waitForTrace(t, env, "shelved:interrupted -> stopped:user")
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "step-1.txt")
}

func TestControlCommands_AcceptSeveralLanesOrAll(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier $NIGHTLANE_LANE; write_step_file; report_done Step`)
	env.ReleaseBarrier("1-over")
	env.RunExpectingExit(0, "run", "Over")
	env.WaitForBarrier(env.StartLane("One"))
	env.WaitForBarrier(env.StartLane("Two"))
	for _, tc := range []struct{ command, expected string }{
		{"pause --all", "done paused paused"},
		{"resume 2 3", "done running running"},
		{"kill --all", "done stopped stopped"},
	} {
		env.RunExpectingExit(0, strings.Fields(tc.command)...)
		assertEqual(t, "after "+tc.command, env.ShowLane("1").State+" "+env.ShowLane("2").State+" "+env.ShowLane("3").State, tc.expected)
	}
}

func TestSteer_AppearsInEveryLaterBrief(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; [ $N != 1 ] || wait_at_barrier first; report_progress Step`)
	env.StartLane("Trim it", "--max-iterations", "3")
	env.WaitForBarrier("first")
	const instruction = "Leave $HOME and 接口 alone"
	env.RunExpectingExit(0, "steer", "1", instruction)
	env.ReleaseBarrier("first")
	waitForTrace(t, env, "committed committed committed -> stopped:max_iterations")
	assertContains(t, "second brief", env.ReadBrief("1", 2), instruction)

	env.RunExpectingExit(0, "steer", "1", "Said while it was stopped")
	env.RunExpectingExit(0, "resume", "1", "--max-iterations", "4")
	env.RunExpectingExit(0, "wait", "1")
	assertContains(t, "brief after resume", env.ReadBrief("1", 4), instruction, "Said while it was stopped")
	assertContains(t, "notes", env.RunExpectingExit(0, "notes", "1").Stdout, instruction, "Said while it was stopped")
}

func TestSteerNow_RestartsIterationAndRetainsChanges(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; grep -q "Turn left" "$BRIEF" || wait_at_barrier first; report_done Step`)
	env.StartLane("Trim it", "--max-iterations", "1")
	env.WaitForBarrier("first")
	env.RunExpectingExit(0, "steer", "1", "Turn left", "--now")
	lane := waitForTrace(t, env, "retrying:interrupted committed -> done:goal_met")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt step-2.txt")
}

func TestResume_ContinuesDoneLaneWithNewInstruction(t *testing.T) {
	env := newParallelEnv(t, "")
	runLane(t, env, 0, "committed -> done:goal_met")
	env.RunExpectingExit(0, "steer", "1", "One more thing")
	env.RunExpectingExit(0, "resume", "1")
	waitForTrace(t, env, "committed committed -> done:goal_met")
	assertContains(t, "second brief", env.ReadBrief("1", 2), "One more thing")
}

func TestControlCommands_RejectInvalidRequests(t *testing.T) {
	env := newParallelEnv(t, "")
	runLane(t, env, 0, "committed -> done:goal_met")
	env.RunExpectingExit(1, "pause", "1")
	env.RunExpectingExit(1, "resume", "1")
	env.RunExpectingExit(2, "pause")
	env.RunExpectingExit(2, "steer", "1", " ")
	env.RunExpectingExit(2, "resume", "1", "--max-iterations", "many")
	waitForTrace(t, env, "committed -> done:goal_met")
}
