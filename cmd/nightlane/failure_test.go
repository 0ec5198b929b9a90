package main_test

import (
	"fmt"
	"testing"
	"time"
)

func TestFault31_FailureRequiringUserActionStopsLane(t *testing.T) {
	for kind, substrings := range map[string][]string{
		"auth":    {"The key was refused", "/login"},
		"billing": {"No credit is left", "add credit"},
		"config":  {"There is no such model", "check the model"},
	} {
		t.Run(kind, func(t *testing.T) {
			env := newParallelEnv(t, "write_step_file; emit_"+kind+"_error")
			out := env.RunExpectingExit(1, "run", "Trim it")
			assertContains(t, "run's output", out.String(), substrings...)
			lane := env.ShowLane("1")
			assertEqual(t, "end", lane.State+":"+lane.Reason, "failed:"+kind)
			assertEqual(t, "calls", len(env.ListCalls()), 1)
			env.RunExpectingExit(1, "wait", "1")

			env.SetAgentScript(`write_step_file; report_done Again`)
			env.RunExpectingExit(0, "resume", "1")
			env.RunExpectingExit(0, "wait", "1")
			lane = env.ShowLane("1")
			assertEqual(t, "reason", lane.Reason, "goal_met")
			kept := lane.Branch
			if shelf := lane.Iterations[0].Shelf; shelf != "" {
				kept = shelf
			}
			assertContains(t, "work before the failure", listChangedFiles(env, kept), "step-1.txt")
		})
	}
}

func TestLane_FailsWhenAgentCannotStart(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("claude", `echo "node is too old" >&2; exit 1`)
	assertContains(t, "run's output", env.RunExpectingExit(1, "run", "Trim it").Stdout, "node is too old")
	waitForTrace(t, env, "retrying:config -> failed:config")
}

func TestLane_FailsAfterConsecutiveFailures(t *testing.T) {
	const failed = "shelved:agent_failure "
	t.Run("three by default", func(t *testing.T) {
		runLane(t, newParallelEnv(t, `write_step_file; report_failure No`), 1, failed+failed+failed+"-> failed:failure_streak")
	})
	t.Run("commit resets the count", func(t *testing.T) {
		env := newParallelEnv(t, `write_step_file; if [ $N = 2 ]; then report_progress Yes; else report_failure No; fi`)
		runLane(t, env, 1, failed+"committed "+failed+failed+"-> failed:failure_streak", "--max-failures", "2")
	})
	t.Run("resume resets the count", func(t *testing.T) {
		env := newParallelEnv(t, `write_step_file; if [ $N = 4 ]; then report_done Yes; else report_failure No; fi`)
		runLane(t, env, 1, failed+failed+"-> failed:failure_streak", "--max-failures", "2")
		env.RunExpectingExit(0, "resume", "1")
		waitForTrace(t, env, failed+failed+failed+"committed -> done:goal_met")
	})
}

func TestLane_PreservesWorkOfFailedCall(t *testing.T) {
	for kind, script := range map[string]string{
		"bad_result":       `emit_result '{"fine":1}'`,
		"interrupted":      `kill -9 $$`,
		"context_too_long": `emit_api_error prompt_too_long "Too long"`,
	} {
		t.Run(kind, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then `+script+`; else report_done Second; fi`)
			env.RunExpectingExit(0, "run", "Trim it")
			lane := env.ShowLane("1")
			assertEqual(t, "failure", lane.Iterations[0].Failure, kind)
			assertEqual(t, "reason", lane.Reason, "goal_met")
			kept := lane.Branch
			if shelf := lane.Iterations[0].Shelf; shelf != "" {
				kept = shelf
			}
			assertContains(t, "first iteration's work", listChangedFiles(env, kept), "step-1.txt")
		})
	}
}

func TestFault30_TransientFailureBacksOffWithoutCountingAttempt(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N -le 2 ]; then emit_transient_error; fi; report_done "Back again"`)
	env.StartLane("Trim it", "--max-failures", "1", "--max-iterations", "1")
	var delays []time.Duration
	for n := 1; n <= 2; n++ {
		env.WaitUntil("the lane backs off", func() bool {
			lane := env.ShowLane("1")
			if lane.State != "waiting" || len(lane.Iterations) != n {
				return false
			}
			assertEqual(t, "reason", lane.Reason, "transient")
			delays = append(delays, time.Until(lane.WakeAt))
			return true
		})
		env.RunExpectingExit(0, "resume", "1")
	}
	if delays[1] <= delays[0] {
		t.Errorf("the delays do not grow: %v", delays)
	}
	lane := waitForTrace(t, env, "retrying:transient retrying:transient committed -> done:goal_met")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt step-2.txt step-3.txt")
}

func TestFault29_UsageLimitWaitsForReset(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour).Truncate(time.Second)
	script := fmt.Sprintf(`write_step_file; if [ $N = 1 ]; then emit_usage_limit %d; fi; report_done Later`, reset.Unix())
	t.Run("stop while waiting", func(t *testing.T) {
		env := newParallelEnv(t, script)
		lane := env.WaitForState(env.StartLane("Trim it"), "waiting")
		assertEqual(t, "trace", lane.FormatTrace(), "retrying:usage_limit -> waiting:usage_limit")
		if late := lane.WakeAt.Sub(reset); late < 0 || late > 5*time.Minute {
			t.Errorf("wake time %v is not within 5 minutes after the reset time %v", lane.WakeAt, reset)
		}
		env.RunExpectingExit(0, "stop", "1")
		assertEqual(t, "reason", env.WaitForState("1", "stopped").Reason, "user")
		assertEqual(t, "calls", len(env.ListCalls()), 1)
	})
	t.Run("retry after the reset", func(t *testing.T) {
		env := newParallelEnv(t, `if [ $N = 1 ]; then echo $(($(date +%s) + 1)) >reset; emit_usage_limit $(cat reset); fi
[ $(date +%s) -ge $(cat reset) ] && report_done Later`)
		env.LinkPrograms("date")
		runLane(t, env, 0, "retrying:usage_limit committed -> done:goal_met", "--max-iterations", "1")
	})
	t.Run("reset exceeds the maximum wait", func(t *testing.T) {
		env := newParallelEnv(t, script)
		lane := runLane(t, env, 0, "shelved:usage_limit -> stopped:usage_limit", "--max-rate-limit-wait", "1h")
		assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "step-1.txt")
	})
}

func TestFault27_MissingResultTriggersOneFollowUp(t *testing.T) {
	const silent = `echo '{"type":"result","subtype":"success","is_error":false,"total_cost_usd":0.1,"result":"I did it."}'`
	env := newParallelEnv(t, `if is_first_call first; then write_step_file; `+silent+`; else report_done "Said at last"; fi`)
	lane := runLane(t, env, 0, "committed -> done:goal_met")
	assertContains(t, "follow-up", env.ReadBrief("1", 1)+env.ReadFile(env.ScratchPath("args")), "Only the result is missing", "--resume")
	assertEqual(t, "cost of both calls", lane.Usage.Cost.USD, 0.35)
}
