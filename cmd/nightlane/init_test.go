package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

const configFile = ".nightlane/config.yaml"

func TestInit_WritesValidFilesWithoutOverwriting(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile("Makefile", "test:\n\ttrue\n")
	env.CommitAll("Add a test")
	env.StubProgram("make", "true")
	assertContains(t, "dry run", env.RunExpectingExit(0, "init", "--dry-run").Stdout, `verify: ["make test"]`, "# Backlog")
	assertEqual(t, "files after a dry run", env.FileExists(".nightlane"), false)
	env.RunExpectingExit(0, "init")
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "calls that the example authorises", len(env.ListCalls()), 0)
	env.WriteFile(crewFile, "- [ ] mine\n")
	assertContains(t, "a second init", env.RunExpectingExit(0, "init").Stdout, "kept")
	assertEqual(t, "backlog", env.ReadFile(crewFile), "- [ ] mine\n")
}

func TestInit_ImportsOtherToolConfigOnRequest(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile(env.Home+"/.gnhf/config.yml", "agent: claude\nmaxConsecutiveFailures: 5\nagentArgsOverride: {claude: [--model, 'a: b']}\ntelemetry: off\n")
	env.WriteFile(".nightcrew/config.yaml", `project: {name: app, baseBranch: main}
verify: {profiles: {default: {steps: [{name: unit, run: "! false"}]}, slow: {steps: []}}}
loop: {idleTimeoutMs: 90000, gardenEvery: 8}
git: {mergeMode: pr}
merge: {policy: branch}
schedule: {windows: ["23:00-07:00"], days: [0, 1]}
notify: {webhook: "http://127.0.0.1/secret"}
`)
	env.WriteFile(".nightcrew/crew.md", "## BACKLOG\r\n\r\n- [ ] old item\r\n")
	assertContains(t, "offer", env.RunExpectingExit(0, "init", "--dry-run").Stderr, "config.yml was not imported", "--carry-over")
	assertNotContains(t, "preview", env.RunExpectingExit(0, "init", "--dry-run", "--carry-over").Stdout, "secret")
	assertContains(t, "settings not imported", env.RunExpectingExit(0, "init", "--carry-over").Stderr, "no equivalent: telemetry", "loop.gardenEvery, verify.profiles.slow.steps")
	assertContains(t, "config", env.ReadFile(configFile), `verify: ["! false"]`, `idle_timeout: "1m30s"`, `land: "manual"`, `  days: ["sun", "mon"]`)
	assertContains(t, "user's config", env.ReadFile(env.Home+"/.config/nightlane/config.yaml"), `max_failures: "5"`, `    args: ["--model", "a: b"]`, "/secret")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "old item:ready")
	assertContains(t, "doctor", env.Run("doctor").Stdout, "valid")
}

func TestInit_WritesAgentDraftOnlyAfterConfirmation(t *testing.T) {
	env := newParallelEnv(t, `emit_result '{"verify":["sh check.sh"],"rules":["Use tabs"],"items":["Finish the parser"]}'`)
	assertContains(t, "draft", env.RunExpectingExit(0, "init", "--assist").Stdout, "sh check.sh", "- Use tabs")
	assertEqual(t, "files exist without confirmation", env.FileExists(".nightlane"), false)
	screen := tuitest.Start(t, env.Command("init", "--assist"), 120, 60)
	screen.WaitForMatch("Write these files")
	screen.Type("y\r")
	assertEqual(t, "exit", screen.WaitForExit(), 0)
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "Finish the parser:ready")
}
