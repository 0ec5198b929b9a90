package main_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestStandaloneCall_RetriesRespectsLimitAndSurvivesCrash(t *testing.T) {
	env := newParallelEnv(t, `is_first_call silent && { echo '{"type":"result","subtype":"success","total_cost_usd":0,"result":"Hm."}'; exit; }
is_first_call items && { emit_result '{"items":[{"title":"one"}]}'; exit; }
is_first_call crash && { emit_message Reading 7; wait_at_barrier reading; exit; }
`+buildUsageLimitScript())
	assertContains(t, "proposal", env.RunExpectingExit(0, "propose", "Add export").Stdout, "one")

	cmd := env.Command("propose", "Add import")
	waitForExit := env.StartCommand(cmd)
	env.WaitForBarrier("reading")
	env.WaitUntil("the agent's message is in the transcript", func() bool {
		files, _ := filepath.Glob(env.Repo + "/.git/nightlane/calls/*.jsonl")
		return len(files) == 3 && strings.Contains(env.ReadFile(files[2]), "Reading")
	})
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	waitForExit()
	assertContains(t, "night's tokens", env.Run("status", "--json").Stdout, `"input": 107`)

	for range 2 {
		assertContains(t, "error message", env.RunExpectingExit(1, "propose", "Add more").Stderr, "try again after")
	}
	assertEqual(t, "calls", len(env.ListCalls()), 4)
}
