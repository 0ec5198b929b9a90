//go:build realagents

package main_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
)

// The other tests disable each CLI's telemetry and update checks, which a user's installation has enabled.
// Codex and Copilot are omitted: they contact GitHub, whose denial is reported because a command may need that host too.
func TestRealAgents_BackgroundTrafficIsNotReportedAsDenial(t *testing.T) {
	offlineVariable := regexp.MustCompile(`^(CLAUDE_CODE_DISABLE_|OPENCODE_DISABLE_)`)
	for _, name := range []string{"claude", "gemini", "opencode", "pi"} {
		t.Run(name, func(t *testing.T) {
			env := newRealAgentEnv(t, name, newResultReply(true, true, "Nothing to do"))
			env.RequireNamespaces()
			env.Vars = slices.DeleteFunc(env.Vars, offlineVariable.MatchString)
			env.WriteFile(env.Home+"/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"}}`)
			env.WriteFile(env.Home+"/.pi/agent/models.json", fmt.Sprintf(piModels, env.model.URL))
			env.WriteFile(env.Home+"/.pi/agent/settings.json", `{"defaultProvider":"scripted","defaultModel":"m1"}`)
			env.RunExpectingExit(0, "run", "--agent", name, "--headless", "--review", "off", "--max-iterations", "1", "Add a file")
			assertEqual(t, "denied hosts", listDeniedHosts(t, env.Env), "")
		})
	}
}
