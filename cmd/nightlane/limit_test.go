package main_test

import (
	"strings"
	"testing"
)

func TestLimits_AccumulateAcrossResumes(t *testing.T) {
	for _, tc := range []struct{ flag, two, three, reason string }{
		{"--max-iterations", "2", "3", "max_iterations"},
		{"--max-tokens", "2000", "3000", "max_tokens"},
		{"--max-cost", "0.50", "0.75", "max_cost"},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; report_progress Step`)
			runLane(t, env, 0, "committed committed -> stopped:"+tc.reason, tc.flag, tc.two)
			assertContains(t, "resume at the limit", env.RunExpectingExit(1, "resume", "1").Stderr, tc.flag)
			env.RunExpectingExit(0, "resume", "1", tc.flag, tc.three)
			lane := waitForTrace(t, env, "committed committed committed -> stopped:"+tc.reason)
			assertEqual(t, "tokens", lane.Usage.Tokens(), 3000)
			assertBranchMatchesLane(t, env, lane)
		})
	}
}

func TestFault19_DefaultIterationLimitStopsLane(t *testing.T) {
	runLane(t, newParallelEnv(t, `write_step_file; report_progress Polish`), 0, strings.Repeat("committed ", 25)+"-> stopped:max_iterations")
}

func TestConfig_FlagOverridesRepositoryOverridesUser(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_progress Step`)
	env.WriteUserConfig("max_iterations: 3\nmodel: mine\n")
	env.CommitConfig("\uFEFFmax_iterations: 2\r\n")
	runLane(t, env, 0, "committed committed -> stopped:max_iterations")
	assertContains(t, "agent's arguments", env.ReadFile(env.ScratchPath("args")), "mine")
	env.RunExpectingExit(0, "run", "Again", "--max-iterations", "1")
	assertEqual(t, "second lane", env.ShowLane("2").FormatTrace(), "committed -> stopped:max_iterations")
}

func TestLimits_InterruptCallAndShelveWork(t *testing.T) {
	for reason, flags := range map[string][]string{"max_time": {"--max-time", "8s"}, "max_tokens": {"--max-tokens", "4000"}} {
		t.Run(reason, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; emit_message "Thinking hard" 5000; wait_at_barrier never`)
			env.RunExpectingExit(0, append([]string{"run", "Trim it"}, flags...)...)
			lane := env.ShowLane("1")
			assertEqual(t, "end", lane.State+":"+lane.Reason, "stopped:"+reason)
			assertEqual(t, "tokens", lane.Usage.Tokens(), 5000)
			assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "step-1.txt")
		})
	}
}

func TestFault03_IdleTimeoutEndsCallAndLaneContinues(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then sleep 1000 & wait_at_barrier never; fi; report_done Awake`)
	lane := runLane(t, env, 0, "shelved:idle_timeout committed -> done:goal_met", "--idle-timeout", "5s")
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "step-1.txt")
}

func TestFault03_OnlyIterationTimeoutEndsActiveAgent(t *testing.T) {
	for name, work := range map[string]string{"printing messages": `while :; do emit_message More; sleep 0.1; done`, "in a tool": `emit_tool_call "make"; wait_at_barrier never`} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then `+work+`; fi; report_done Quick`)
			runLane(t, env, 0, "shelved:timeout committed -> done:goal_met", "--idle-timeout", "5s", "--iteration-timeout", "8s")
		})
	}
}

func TestVerify_HangingCommandFails(t *testing.T) {
	env := newParallelEnv(t, `if [ $N = 1 ]; then touch hang; else rm hang; fi; write_step_file; report_done Step`)
	runLane(t, env, 0, "repairing:verify_failed committed -> done:goal_met", "--verify", "test ! -e hang || sleep 1000", "--iteration-timeout", "8s")
	assertContains(t, "repair brief", env.ReadBrief("1", 2), "timed out")
}

func TestFault04_ResultIsAcceptedWhenAgentNeverExits(t *testing.T) {
	runLane(t, newParallelEnv(t, `write_step_file; report_done Step; wait_at_barrier never`), 0, "committed -> done:goal_met")
}
