package main_test

import "testing"

// buildOpenCodeBackoffScript returns a stub that logs reason as OpenCode logs a failed request, and then sleeps without
// output.
func buildOpenCodeBackoffScript(reason string) string {
	return `touch half-done
echo 'timestamp=t level=ERROR run=1 message="stream error" providerID=p small=false agent=build mode=primary error.error="` + reason + `"' >&2
exec sleep 3600`
}

func TestAgentBackoff_LongDelaySwitchesToFallback(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done "By claude"`)
	env.StubProgram("opencode", buildOpenCodeBackoffScript("Rate limit reached. Please try again in 1h0m0s."))
	env.RunExpectingExit(0, "run", "Trim it", "--headless", "--agent", "opencode", "--fallback", "claude", "--review", "off")
	lane := waitForTrace(t, env, "retrying:usage_limit committed -> done:goal_met")
	assertContains(t, "commit", listChangedFiles(env, lane.Commits[0]), "half-done")
}

func TestAgentBackoff_UnknownDelayIsRateLimit(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("opencode", buildOpenCodeBackoffScript("Rate limit exceeded"))
	env.StartLane("Trim it", "--agent", "opencode", "--idle-timeout", "3s")
	assertEqual(t, "wait reason", env.WaitForState("1", "waiting").Reason, "rate_limit")
	assertContains(t, "log", env.Run("logs", "1").Stdout, "A request failed: Rate limit exceeded")
}
