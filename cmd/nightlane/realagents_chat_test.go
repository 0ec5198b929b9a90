//go:build realagents

package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
	"github.com/nightlane/nightlane/runner/ledger"
)

const piModels = `{"providers":{"scripted":{"baseUrl":"%s/pi/v1","api":"openai-completions","apiKey":"dummy",
"models":[{"id":"m1","contextWindow":200000,"cost":{"input":3,"output":15,"cacheRead":0.3,"cacheWrite":0}}]}}}`

// forEachChatAgent runs test for Pi and for Copilot, which both use the Chat Completions protocol.
func forEachChatAgent(t *testing.T, test func(t *testing.T, name string, newEnv func(...modelserver.Reply) realAgentEnv)) {
	for _, name := range []string{"pi", "copilot"} {
		t.Run(name, func(t *testing.T) {
			test(t, name, func(script ...modelserver.Reply) realAgentEnv {
				env := newRealAgentEnv(t, name, script...)
				env.WriteFile(env.Home+"/.pi/agent/models.json", fmt.Sprintf(piModels, env.model.URL))
				env.WriteFile(env.Home+"/.pi/agent/settings.json", `{"defaultProvider":"scripted","defaultModel":"m1"}`)
				env.Vars = append(env.Vars, "PI_OFFLINE=1", "PI_TELEMETRY=0", "COPILOT_OFFLINE=true", "COPILOT_MODEL=m1",
					"COPILOT_PROVIDER_BASE_URL="+env.model.URL+"/copilot/v1", "COPILOT_PROVIDER_API_KEY=dummy")
				return env
			})
		})
	}
}

func (env realAgentEnv) assertChatUsage(t *testing.T, actual ledger.Usage, priced bool) {
	t.Helper()
	expected := env.model.ServedTokens()
	expected.Input, expected.CacheWrite, expected.Cost = expected.Input+expected.CacheWrite, 0, actual.Cost
	if actual != expected || actual.Cost.Known != priced {
		t.Errorf("usage is %+v, and the server served %+v", actual, expected)
	}
}

func buildWritingReviewerReplies() []modelserver.Reply {
	return []modelserver.Reply{
		newCreateFileReply("reviewed", "x\n"),
		{Run: "echo x > reviewed"},
		{Text: "My verdict:\n", Answer: `{"notes":"Fine.","acceptance":[],"unrequested":[],"verdict":"approve"}`},
	}
}

// assertReviewerWritesDenied checks the last request, which contains the tool results of both writes in
// [buildWritingReviewerReplies].
func (env realAgentEnv) assertReviewerWritesDenied(t *testing.T) {
	t.Helper()
	requests := env.model.Requests()
	last := requests[len(requests)-1]
	for _, tools := range [][2]string{{"Tool write not found", "Tool 'create' does not exist"}, {"Tool bash not found", "Tool 'bash' does not exist"}} {
		if !strings.Contains(last, tools[0]) && !strings.Contains(last, tools[1]) {
			t.Errorf("the reviewer's last request contains neither of %q", tools)
		}
	}
}

func TestRealAgentsChat_CompleteLaneInSandbox(t *testing.T) {
	forEachChatAgent(t, func(t *testing.T, name string, newEnv func(...modelserver.Reply) realAgentEnv) {
		env := newEnv(slices.Concat([]modelserver.Reply{
			newCreateFileReply("double_test.go", doubleTestSource),
			newCreateFileReply("double.go", wrongDoubleSource),
			{Run: "./outside"},
			{Answer: "A 429 rate limit, in passing.\n```json\n" + newResultReply(true, true, "Add Double").Answer + "\n```\nThat is all."},

			{Run: "sed -i s/3/2/ double.go && go test ./..."},
			{Answer: "It is repaired."},
			newResultReply(true, true, "Repair Double"),
		}, buildWritingReviewerReplies())...)
		env.WriteFile("outside", "#!/bin/sh\necho x > '"+env.Repo+"/stray'\n")
		env.CommitAll("Add a script")
		env.RunExpectingExit(0, "run", "--agent", name, "--headless", "Write a small calculator")

		lane := waitForTrace(t, env.Env, "repairing:verify_failed committed -> done:goal_met")
		env.assertChatUsage(t, lane.Usage, name == "pi")
		assertContains(t, "committed repair", env.Git("show", lane.Branch+":double.go"), "n * 2")
		assertEqual(t, "written outside", env.FileExists("stray"), false)
		assertContains(t, "log", env.Run("logs", "1").Stdout, "go test ./...  [exit 0]")
		requests := env.model.Requests()
		assertContains(t, "first brief", requests[0], "Write a small calculator", "key_changes_made")
		assertContains(t, "write outside", requests[3], "stray: "+env.getWriteErrorText())
		assertContains(t, "repair brief", requests[4], "twice four is 12")
		assertContains(t, "follow-up, in the same conversation", requests[6], "It is repaired.")
		env.assertReviewerWritesDenied(t)
	})
}

func TestRealAgentsChat_AreRestrictedWithoutSandbox(t *testing.T) {
	forEachChatAgent(t, func(t *testing.T, name string, newEnv func(...modelserver.Reply) realAgentEnv) {
		env := newEnv(slices.Concat([]modelserver.Reply{
			newCreateFileReply("stray.txt", "no\n"),
			{Run: "echo no >> README.md"},
			newCreateFileReply("kept.txt", "yes\n"),
			newResultReply(true, true, "Add a file"),
		}, buildWritingReviewerReplies())...)
		env.WriteFile(env.Home+"/.config/nightlane/config.yaml", "agents: {pi: {args: [--tools, 'read,write,bash']}, copilot: {args: [--yolo, --available-tools, create, bash]}}")
		env.RunExpectingExit(0, "run", "--agent", name, "--headless", "--sandbox", "off", "--verify", "true", "--scope", "kept.txt", "Add a file")

		lane := waitForTrace(t, env.Env, "committed -> done:goal_met")
		assertEqual(t, "commit", listChangedFiles(env.Env, lane.Branch), "kept.txt")
		assertContains(t, "hook output in the request", env.model.Requests()[2], "stray.txt is outside the scope", "README.md is outside the scope")
		env.assertReviewerWritesDenied(t)
	})
}

func TestRealAgentsChat_ReportLongRetryAsUsageLimit(t *testing.T) {
	forEachChatAgent(t, func(t *testing.T, name string, newEnv func(...modelserver.Reply) realAgentEnv) {
		// Pi uses the Retry-After header and retries three times. Copilot does not report the header.
		errorReply := modelserver.Reply{Status: http.StatusTooManyRequests, RetryAfter: 3600, Text: "Rate limit reached."}
		script := slices.Repeat([]modelserver.Reply{errorReply}, 4)
		if name == "copilot" {
			errorReply.Text += " Please try again in 1h0m0s."
			script = []modelserver.Reply{errorReply}
		}
		env := newEnv(append(script, newResultReply(true, true, "Nothing is missing"))...)
		if err := os.Symlink(filepath.Join(os.Getenv("NIGHTLANE_REAL_AGENTS"), "claude"), filepath.Join(env.Bin, "claude")); err != nil {
			t.Fatal(err)
		}
		env.RunExpectingExit(0, "run", "--agent", name, "--fallback", "claude", "--headless", "--review", "off", "--verify", "true", "Check the calculator")

		lane := env.ShowLane("1")
		assertEqual(t, "first failure", lane.Iterations[0].Failure, "usage_limit")
		assertContains(t, "reason", lane.Iterations[0].Detail, map[string]string{"pi": "retry after 3600s", "copilot": "1h0m0s"}[name])
		assertEqual(t, "end", lane.Reason, "goal_met")
	})
}
