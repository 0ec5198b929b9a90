//go:build realagents

package main_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
)

// forOpenCodeAndGemini runs test for both agents with user settings that allow every tool. Those settings must not
// allow writes in a read-only call.
func forOpenCodeAndGemini(t *testing.T, script []modelserver.Reply, test func(t *testing.T, name string, env realAgentEnv)) {
	for _, name := range []string{"opencode", "gemini"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name, script...)
			env.Vars = append(env.Vars, `OPENCODE_CONFIG_CONTENT={"permission":{"bash":"allow"},"agent":{"build":{"permission":{"bash":"allow","edit":"allow"}}}}`)
			env.WriteFile(env.Home+"/.gemini/policies/all.toml", "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 999\n")
			test(t, name, env)
		})
	}
}

func newTextApprovalReply() modelserver.Reply {
	return modelserver.Reply{Text: "No rate limit here. ", Answer: "```json\n" + `{"notes":"Fine.","acceptance":[],"unrequested":[],"verdict":"approve"}` + "\n```"}
}

func TestRealAgentsOpenCodeAndGemini_CompleteLane(t *testing.T) {
	forOpenCodeAndGemini(t, []modelserver.Reply{
		newCreateFileReply("double.go", wrongDoubleSource),
		{Run: "touch ~/stray"},
		{Text: "That is all."},
		newResultReply(true, true, "Add Double"),

		{Run: "sed -i s/3/2/ double.go && go test ./..."},
		newResultReply(true, true, "Repair Double"),

		newCreateFileReply("reviewed", "no\n"),
		newTextApprovalReply(),
	}, func(t *testing.T, name string, env realAgentEnv) {
		env.WriteFile("double_test.go", doubleTestSource)
		env.WriteFile("double.go", "package calc\n\nfunc Double(n int) int { return n + n }\n")
		env.CommitAll("Test Double")
		env.RunExpectingExit(0, "run", "--agent", name, "--headless", "Multiply in Double")

		lane := waitForTrace(t, env.Env, "repairing:verify_failed committed -> done:goal_met")
		served := env.model.ServedTokens()
		served.Cost = lane.Usage.Cost
		if lane.Usage != served || served.Cost.Known != (name == "opencode") {
			t.Errorf("usage is %+v, and the server served %+v", lane.Usage, env.model.ServedTokens())
		}
		assertEqual(t, "files", listChangedFiles(env.Env, lane.Branch), "double.go")
		assertContains(t, "commit", env.Git("show", lane.Branch+":double.go"), "n * 2")
		assertContains(t, "log", env.Run("logs", "1").Stdout, "Writing double.go", "go test ./...")
		requests := env.model.Requests()
		assertContains(t, "write outside", requests[2], "stray': "+env.getWriteErrorText())
		assertContains(t, "resumed conversation", requests[3], "That is all.", "Only the result is missing")
		assertContains(t, "repair brief", requests[4], "twice four is 12")
		assertContains(t, "reviewer's write", requests[7], map[string]string{"opencode": "unavailable tool", "gemini": "not found"}[name])
	})
}

func TestRealAgentsOpenCodeAndGemini_ReviewIsReadOnlyWithoutSandbox(t *testing.T) {
	forOpenCodeAndGemini(t, []modelserver.Reply{
		newCreateFileReply("notes.txt", "yes\n"),
		newResultReply(true, true, "Add notes"),

		newCreateFileReply("reviewed", "no\n"),
		{Run: "touch ~/stray"},
		newTextApprovalReply(),
	}, func(t *testing.T, name string, env realAgentEnv) {
		env.RunExpectingExit(0, "run", "--agent", name, "--headless", "--sandbox", "off", "--no-verify", "Add notes")
		waitForTrace(t, env.Env, "committed -> done:goal_met")
		assertEqual(t, "reviewer's command ran", env.FileExists(env.Home+"/stray"), false)
		var offered []string
		for _, tool := range gjson.Get(env.model.Requests()[2], map[string]string{"opencode": "tools.#.name", "gemini": "tools.0.functionDeclarations.#.name"}[name]).Array() {
			offered = append(offered, tool.Str)
		}
		slices.Sort(offered)
		assertEqual(t, "reviewer's tools", strings.Join(offered, " "), map[string]string{"opencode": "glob grep read", "gemini": "glob grep_search list_directory read_file"}[name])
	})
}

func TestRealAgentsOpenCodeAndGemini_ReportLongRetryAsUsageLimit(t *testing.T) {
	forOpenCodeAndGemini(t, []modelserver.Reply{
		{Status: http.StatusTooManyRequests, RetryAfter: 3600, Text: "Rate limit reached on requests per day. Please try again in 1h0m0s."},
	}, func(t *testing.T, name string, env realAgentEnv) {
		out := env.Run("run", "--agent", name, "--headless", "--no-verify", "--max-rate-limit-wait", "50m", "Add notes")
		assertEqual(t, "reason", env.ShowLane("1").Reason, "usage_limit")
		assertContains(t, "output", out.Stdout+out.Stderr, "would exceed --max-rate-limit-wait", "requests per day")
	})
}

func TestRealAgentsOpenCodeAndGemini_StopOnRejectedKey(t *testing.T) {
	forOpenCodeAndGemini(t, []modelserver.Reply{{Status: http.StatusUnauthorized, Text: "Not this key."}}, func(t *testing.T, name string, env realAgentEnv) {
		out := env.RunExpectingExit(1, "run", "--agent", name, "--headless", "--no-verify", "Add notes")
		assertEqual(t, "reason", env.ShowLane("1").Reason, "auth")
		assertContains(t, "output", out.Stdout+out.Stderr, "Not this key.", "run `"+name)
	})
}
