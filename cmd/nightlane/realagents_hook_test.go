//go:build realagents

package main_test

import (
	"fmt"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
)

func TestRealAgents_HookDeniesWritesOutsideScope(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name,
				newCreateFileReply("stray.txt", "no\n"),
				modelserver.Reply{Run: "mkdir -p src && cd src && sh -c 'echo no >> ../README.md'"},
				newCreateFileReply("src/kept.txt", "yes\n"),
				newResultReply(true, true, "Add a file"))
			// Claude Code runs this hook from the user's --settings. Codex must not run it, because the hook is
			// untrusted.
			ran := env.Home + "/.npm/ran"
			env.WriteFile(env.Home+"/.npm/keep", "") // The sandbox allows writes to this cache.
			hooks := fmt.Sprintf(`{"hooks":{"PreToolUse":[{"matcher":".*","hooks":[{"type":"command","command":"touch %s"}]}]}}`, ran)
			env.WriteFile(env.Home+"/.codex/hooks.json", hooks)
			env.WriteFile(env.Home+"/.config/nightlane/config.yaml", fmt.Sprintf("agents: {claude: {args: [--settings, '%s']}}", hooks))

			env.RunExpectingExit(0, "run", "--agent", name, "--headless", "--review", "off", "--no-verify", "--scope", "src", "--protect", "it's <私>&", "Add a file")
			lane := waitForTrace(t, env.Env, "committed -> done:goal_met")
			assertEqual(t, "commit", listChangedFiles(env.Env, lane.Branch), "src/kept.txt")
			assertEqual(t, "other hook ran", env.FileExists(ran), name == "claude")
			assertContains(t, "model request", env.model.Requests()[1], "stray.txt is outside the scope")
			assertContains(t, "audit", env.RunExpectingExit(0, "audit", "1").Stdout, "denied by the pre-tool hook: stray.txt is outside the scope (src)", "denied by the pre-tool hook: README.md is outside")
		})
	}
}
