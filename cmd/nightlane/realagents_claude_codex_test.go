//go:build realagents

package main_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
	"github.com/nightlane/nightlane/runner/ledger"
)

func newResultReply(success, done bool, summary string) modelserver.Reply {
	return modelserver.Reply{Answer: fmt.Sprintf(`{"success":%t,"summary":%q,"key_changes_made":[],"key_learnings":[],`+
		`"done":%t,"next":"","state":"after: %[2]s","commit_type":"feat","question":null}`, success, summary, done)}
}

func newCreateFileReply(path, content string) modelserver.Reply {
	return modelserver.Reply{Text: "Writing " + path, Create: modelserver.File{Path: path, Content: content}}
}

const (
	// The listener shows that the agent's sandbox lets tests use loopback.
	doubleTestSource = `package calc

import (
	"net"
	"testing"
)

func TestDouble(t *testing.T) {
	if _, err := net.Listen("tcp", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	if got := Double(4); got != 8 {
		t.Fatalf("twice four is %d", got)
	}
}
`
	wrongDoubleSource = "package calc\n\nfunc Double(n int) int { return n * 3 }\n"
)

func TestRealAgents_CompleteLane(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name,
				newCreateFileReply("add.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n"),
				newResultReply(true, false, "Add Add"),

				newCreateFileReply("double_test.go", doubleTestSource),
				newCreateFileReply("double.go", wrongDoubleSource),
				newResultReply(true, true, "Add Double"),

				modelserver.Reply{Run: "sed -i s/3/2/ double.go && go test ./..."},
				newResultReply(true, false, "Repair Double"),

				newCreateFileReply("half.go", "package calc\n\nfunc Half(\n"),
				newResultReply(false, false, "Half did not work out"),

				newResultReply(true, true, "Everything is in place"))
			if out := env.Run("run", "--agent", name, "--headless", "--review", "off", "Write a small calculator"); out.ExitCode != 0 {
				t.Fatalf("run failed: %+v", out)
			}

			lane := waitForTrace(t, env.Env, "committed repairing:verify_failed committed shelved:agent_failure unchanged -> done:goal_met")
			adapter, _ := agent.Lookup(name)
			served := env.model.ServedTokens()
			served.Cost = lane.Usage.Cost
			if lane.Usage != served || (served.Cost.USD > 0) != adapter.Capabilities().ReportsCost {
				t.Errorf("usage is %+v, and the server served %+v", lane.Usage, env.model.ServedTokens())
			}

			if commits := strings.Fields(env.Git("rev-list", "--reverse", "HEAD.."+lane.Branch)); len(commits) != 2 || !slices.Equal(commits, lane.Commits) {
				t.Errorf("the branch has %v, and show lists %v", commits, lane.Commits)
			}
			if files := strings.Fields(env.Git("diff", "--name-only", "HEAD", lane.Branch)); !slices.Equal(files, []string{"add.go", "double.go", "double_test.go"}) {
				t.Errorf("the branch changes %v", files)
			}
			if status := env.Git("status", "--porcelain"); status != "" {
				t.Errorf("the checkout changed: %s", status)
			}
			requests := env.model.Requests()
			for _, tc := range []struct{ label, actual, expected string }{
				{"the committed repair", env.Git("show", lane.Branch+":double.go"), "n * 2"},
				{"the shelf", env.Git("show", lane.Iterations[3].Shelf+":half.go"), "func Half("},
				{"the first brief", requests[0], "Write a small calculator"},
				{"the second brief", requests[2], "after: Add Add"},
				{"the repair brief", requests[5], "twice four is 12"},
				{"the log of the agent's own test run", env.Run("logs", "1").Stdout, "go test ./...  [exit 0]"},
			} {
				if !strings.Contains(tc.actual, tc.expected) {
					t.Errorf("%s: expected substring %q in:\n%.2000s", tc.label, tc.expected, tc.actual)
				}
			}
		})
	}
}

func TestRealAgents_StopOnRejectedKey(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name, modelserver.Reply{Status: http.StatusUnauthorized, Text: "invalid x-api-key"})
			out := env.Run("run", "--agent", name, "--headless", "--no-verify", "Write a small calculator")
			adapter, _ := agent.Lookup(name)
			if lane := env.ShowLane("1"); out.ExitCode != 1 || lane.Reason != "auth" || !strings.Contains(out.Stdout+out.Stderr, adapter.Remedy(ledger.FailureAuth)) {
				t.Errorf("the lane ended as %+v; run output: %+v", lane, out)
			}
		})
	}
}
