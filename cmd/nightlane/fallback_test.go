package main_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func buildUsageLimitScript() string {
	return fmt.Sprintf("emit_usage_limit %d", time.Now().Add(time.Hour).Unix())
}

func TestFallback_RunsUntilPrimaryAgentLimitResets(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) touch half-done; `+buildUsageLimitScript()+` ;; *) write_step_file; report_done "By claude" ;; esac`)
	env.StubProgram("codex", codexStubScript)
	env.WriteFile(env.ScratchPath("codex.sh"), `[ $N = 2 ] || wait_at_barrier fallback`)
	env.StartLane("Trim it", "--fallback", "codex", "--review", "off")
	env.WaitForBarrier("fallback")
	// Simulate the expiry of the usage limit.
	env.WriteFile(env.Home+"/.local/state/nightlane/limits/claude.json", `{"until":"2020-01-01T00:00:00Z"}`)
	env.ReleaseBarrier("fallback")
	lane := waitForTrace(t, env, "retrying:usage_limit committed committed committed -> done:goal_met")
	assertEqual(t, "first commit", listChangedFiles(env, lane.Commits[0]), "half-done step-2.txt")
	assertEqual(t, "commit subjects", env.Git("log", "--reverse", "--format=%s", "main.."+lane.Branch), "nightlane #2: By codex\nnightlane #3: By codex\nnightlane #4: By claude")
	assertContains(t, "status", env.Run("status").Stdout, "$0.25+?")
}

func TestUsageLimit_IsSharedBetweenLanes(t *testing.T) {
	env := newParallelEnv(t, `is_first_call limit && `+buildUsageLimitScript()+`; write_step_file; report_done Step`)
	env.StartLane("First")
	first := env.WaitForState("1", "waiting")
	env.StartLane("Second")
	assertEqual(t, "when the second wakes", env.WaitForState("2", "waiting").WakeAt.Unix(), first.WakeAt.Unix())
	assertEqual(t, "calls", len(env.ListCalls()), 1)
	env.RunExpectingExit(0, "resume", "2")
	env.WaitForState("2", "done")
}

func TestFault32_PaidOverageWaitsUnlessAllowed(t *testing.T) {
	overage := fmt.Sprintf(`write_step_file; echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d,"isUsingOverage":true}}'`, time.Now().Add(time.Hour).Unix())
	t.Run("by default", func(t *testing.T) {
		env := newParallelEnv(t, overage+"; wait_at_barrier never")
		env.Vars = append(env.Vars, "ANTHROPIC_API_KEY=the-value")
		out := env.RunExpectingExit(0, "run", "Trim it", "--detach")
		assertContains(t, "preflight", out.Stderr, "ANTHROPIC_API_KEY is set")
		assertNotContains(t, "preflight", out.Stderr, "the-value")
		assertEqual(t, "trace", env.WaitForState("1", "waiting").FormatTrace(), "retrying:usage_limit -> waiting:usage_limit")
		assertContains(t, "status", env.Run("status").Stdout, "allow_overage")
	})
	t.Run("allowed", func(t *testing.T) {
		env := newParallelEnv(t, overage+"; [ $N = 1 ] && report_progress One || report_done Two")
		env.WriteUserConfig("allow_overage: true")
		runLane(t, env, 0, "committed committed -> done:goal_met")
	})
}

func TestFallback_AppliesToPlanning(t *testing.T) {
	env := newParallelEnv(t, buildUsageLimitScript())
	env.StubProgram("mine", `cat >/dev/null; echo '{"intent":"refactor","accept":["From the fallback"]}'`)
	env.WriteUserConfig("agents: {mine: {command: mine}}")
	screen := tuitest.Start(t, env.Command("run", "--fallback", "mine"), 120, 40)
	screen.WaitForMatch("New lane")
	screen.Type("Trim it", "\x07")
	screen.WaitForMatch(`Accept +From the fallback`)
}

func TestFallback_AuthFailureDoesNotStopLane(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; `+buildUsageLimitScript())
	env.StubProgram("codex", `echo '{"type":"turn.failed","error":{"message":"unexpected status 401 Unauthorized"}}'; exit 1`)
	env.StartLane("Trim it", "--fallback", "codex")
	assertEqual(t, "trace", env.WaitForState("1", "waiting").FormatTrace(), "retrying:usage_limit retrying:auth -> waiting:usage_limit")
	assertContains(t, "show", env.Run("show", "1").Stdout, "codex login")
}
