//go:build realagents

package main_test

import (
	"net/http"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
)

func TestRealAgentsACP_CompleteLane(t *testing.T) {
	for name, model := range map[string]string{"gemini": "gemini-2.5-pro", "opencode": "scripted/m1"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name,
				newCreateFileReply("add.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n"),
				modelserver.Reply{Run: "touch ran.txt; touch ~/stray"},
				newResultReply(true, true, "Add Add"),

				// The sandbox allows this directory, so only the read-only mode can deny the write.
				modelserver.Reply{Run: "touch ~/.npm/reviewed"},
				modelserver.Reply{Answer: `{"notes":"Fine.","acceptance":[],"unrequested":[],"verdict":"approve"}`})
			env.WriteFile(env.Home+"/.npm/keep", "")
			env.RunExpectingExit(0, "run", "--agent", "acp:"+name, "--model", model, "--headless", "--no-verify", "--review", "gate", "--max-failures", "1", "Write a small calculator")

			lane := waitForTrace(t, env.Env, goalMetTrace)
			assertEqual(t, "files", listChangedFiles(env.Env, lane.Branch), "add.go ran.txt")
			assertEqual(t, "written outside", env.FileExists(env.Home+"/stray"), false)
			assertEqual(t, "written by the reviewer", env.FileExists(env.Home+"/.npm/reviewed"), false)
			assertEqual(t, "requests", len(env.model.Requests()), 5)
			assertContains(t, "log", env.Run("logs", "1").Stdout, "Writing add.go", "touch ran.txt", "Add Add")
			if name == "gemini" {
				assertEqual(t, "tokens", lane.Usage.Tokens(), env.model.ServedTokens().Tokens())
			} else {
				assertEqual(t, "a cost is known", lane.Usage.Cost.USD > 0, true)
			}
		})
	}
}

func TestRealAgentsACP_ReportLongRetryAsUsageLimit(t *testing.T) {
	forOpenCodeAndGemini(t, []modelserver.Reply{
		{Status: http.StatusTooManyRequests, RetryAfter: 3600, Text: "Rate limit reached on requests per day. Please try again in 1h0m0s."},
	}, func(t *testing.T, name string, env realAgentEnv) {
		out := env.Run("run", "--agent", "acp:"+name, "--headless", "--no-verify", "--max-rate-limit-wait", "50m", "Add notes")
		assertContains(t, "output", out.Stdout+out.Stderr, "would exceed --max-rate-limit-wait")
		assertEqual(t, "reason", env.ShowLane("1").Reason, "usage_limit")
	})
}
