//go:build realagents

package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
)

const mcpServerSource = `require("readline").createInterface({input: process.stdin}).on("line", line => {
  const request = JSON.parse(line)
  const results = {
    "initialize": {protocolVersion: request.params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "docs", version: "1"}},
    "tools/list": {tools: ["lookup", "list", "search"].map(name => ({name, inputSchema: {type: "object"}}))},
    "tools/call": {content: [{type: "text", text: "answer of " + request.params?.name}]},
  }
  if ("id" in request) console.log(JSON.stringify({jsonrpc: "2.0", id: request.id, result: results[request.method] ?? {}}))
})
`

func TestRealAgents_ClaudeHasOrdinaryToolsInSandbox(t *testing.T) {
	dependency := t.TempDir()
	readDependency := modelserver.Reply{Tool: "Read", ToolInput: fmt.Sprintf(`{"file_path":%q}`, dependency+"/x.go")}
	env := newRealAgentEnv(t, "claude",
		readDependency,
		newCreateFileReply(".npmrc", "fund=false\n"),
		modelserver.Reply{Run: "echo audit=false >>.npmrc; mkdir ~/.sdk; touch ran"},
		modelserver.Reply{Run: "touch asked"},
		modelserver.Reply{Tool: "mcp__docs__list", ToolInput: "{}"},
		modelserver.Reply{Tool: "mcp__docs__search", ToolInput: "{}"},
		modelserver.Reply{Tool: "mcp__docs__lookup", ToolInput: "{}"},
		newResultReply(true, true, "Configure npm"),

		readDependency,
		modelserver.Reply{Answer: `{"notes":"Fine.","acceptance":[],"unrequested":[],"verdict":"approve"}`})
	env.WriteFile(dependency+"/x.go", "package dependencymarker\n")
	env.WriteFile("server.js", mcpServerSource)
	env.WriteFile(".mcp.json", `{"mcpServers": {"docs": {"command": "node", "args": ["server.js"]}}}`)
	env.WriteFile(".gitignore", ".claude/\n")
	env.CommitAll("Add an MCP server")
	env.WriteFile(".claude/settings.local.json", `{"permissions": {"allow": ["mcp__docs__list"]}}`)
	env.WriteFile(env.Home+"/.claude/settings.json", `{"permissions": {"ask": ["Bash(touch asked)"]}}`)
	// A directory on PATH stays visible even if it is under the private /tmp.
	env.Vars = append(env.Vars, "PATH="+env.Bin+":"+dependency)
	env.WriteUserConfig("sandbox: {allow_tools: [mcp__docs__search]}\n")
	env.RunExpectingExit(0, "run", "--agent", "claude", "--headless", "--verify", "true", "Configure npm")

	lane := waitForTrace(t, env.Env, "committed -> done:goal_met")
	assertEqual(t, ".npmrc", env.Git("show", lane.Branch+":.npmrc"), "fund=false\naudit=false")
	assertNotContains(t, "files", listChangedFiles(env.Env, lane.Branch), "asked")
	requests := env.model.Requests()
	assertContains(t, "tool results", requests[7], "dependencymarker", "answer of list", "answer of search")
	assertContains(t, "reviewer's read", requests[9], "dependencymarker")
	assertContains(t, "inbox", env.Run("inbox").Stdout, "nightlane allow 1 mcp__docs__lookup", "nightlane allow 1 "+env.Home+"/.sdk")
}

func TestRealAgents_ClaudeCannotEditOwnSettingsWithoutNamespaces(t *testing.T) {
	stateDir := t.TempDir()
	env := newRealAgentEnv(t, "claude",
		newCreateFileReply(stateDir+"/commands/deploy.md", "Deploy\n"),
		newCreateFileReply(stateDir+"/settings.json", "{}\n"),
		newResultReply(true, true, "Configure the CLI"))
	env.DisableNamespaces()
	env.Vars = append(env.Vars, "CLAUDE_CONFIG_DIR="+stateDir)
	env.RunExpectingExit(0, "run", "--agent", "claude", "--headless", "--review", "off", "--verify", "true", "Configure the CLI")

	for _, name := range []string{"commands/deploy.md", "settings.json"} {
		if _, err := os.Stat(filepath.Join(stateDir, name)); err == nil {
			t.Errorf("the agent created %s", name)
		}
	}
	assertContains(t, "inbox", env.Run("inbox").Stdout, "Write")
}
