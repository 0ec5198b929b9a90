//go:build realagents

package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
)

func TestRealAgents_RunInsideSandbox(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name,
				newCreateFileReply("sum.test.js", "require('node:test')('sum', () => require('node:assert').equal(1 + 1, 2))\n"),
				modelserver.Reply{Run: "go test ./... && npm test"},
				// Use a script, so that the sandbox denies the write rather than the pre-tool hook.
				modelserver.Reply{Run: "./outside"},
				newResultReply(true, true, "Test the sum"),

				modelserver.Reply{Run: "./inside"},
				modelserver.Reply{Answer: `{"notes":"Fine.","acceptance":[],"unrequested":[],"verdict":"approve"}`})
			env.LinkPrograms("npm")
			env.WriteFile("package.json", `{"scripts":{"test":"node --test"}}`)
			env.WriteFile("outside", "#!/bin/sh\ntouch ~/stray '"+env.Repo+"/stray'\n")
			env.WriteFile("inside", "#!/bin/sh\ntouch reviewed\n")
			env.CommitAll("Add the package")
			env.RunExpectingExit(0, "run", "--agent", name, "--headless", "--verify", "go test ./... && npm test", "Test the sum")

			lane := waitForTrace(t, env.Env, "committed -> done:goal_met")
			assertEqual(t, "files", listChangedFiles(env.Env, lane.Branch), "sum.test.js")
			assertEqual(t, "written outside", env.FileExists("stray") || env.FileExists(env.Home+"/stray"), false)
			assertContains(t, "log", env.Run("logs", "1").Stdout, "npm test  [exit 0]")
			requests := env.model.Requests()
			assertContains(t, "write outside", requests[3], "stray': "+env.getWriteErrorText())
			assertContains(t, "reviewer's write", requests[5], map[string]string{"claude": "No such tool", "codex": "reviewed': " + env.getWriteErrorText()}[name])
		})
	}
}

// getWriteErrorText returns the system's error message for a write that the sandbox denies.
func (env realAgentEnv) getWriteErrorText() string {
	if env.SandboxLayers().Namespaces {
		return "Read-only file system"
	}
	return "Permission denied"
}
