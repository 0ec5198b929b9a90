package main_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// runWithAndWithoutNamespaces runs test with the machine's sandbox layers, and again without namespaces.
func runWithAndWithoutNamespaces(t *testing.T, test func(t *testing.T, env *lanetest.Env)) {
	t.Parallel()
	t.Run("default", func(t *testing.T) { test(t, newParallelEnv(t, "")) })
	t.Run("no namespaces", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.DisableNamespaces()
		test(t, env)
	})
}

func TestSandbox_CredentialFilesAreUnreadable(t *testing.T) {
	runWithAndWithoutNamespaces(t, func(t *testing.T, env *lanetest.Env) {
		const stores = ".ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml .netrc .codex/auth.json"
		for path := range strings.FieldsSeq(stores) {
			env.WriteFile(env.Home+"/"+path, "hidden "+path+"\n")
		}
		env.WriteFile(".git/info/exclude", "untracked\n")
		env.WriteFile("untracked", "hidden checkout\n")
		env.WriteFile(env.Home+"/.kube/config", "allowed\n")
		env.WriteFile(env.Home+"/notes", "ordinary\n")
		env.WriteUserConfig("sandbox: {allow_read: [~/.kube/config]}")
		env.Vars = append(env.Vars, "CHECKOUT="+env.Repo)
		readAll := "(cd; cat " + stores + " $CHECKOUT/untracked .config/nightlane/config.yaml .kube/config notes 2>/dev/null) >$SCRATCH/"
		env.SetAgentScript(readAll + "read-by-agent; write_step_file; report_done Step")
		runLane(t, env, 0, "committed -> done:goal_met", "--verify", readAll+"read-by-verify; true")
		for _, name := range []string{"read-by-agent", "read-by-verify"} {
			assertEqual(t, name, env.ReadFile(env.ScratchPath(name)), "allowed\nordinary\n")
		}
	})
}

func TestSandbox_SecretVariablesAreWithheld(t *testing.T) {
	env := newParallelEnv(t, "env >$SCRATCH/agent-env; write_step_file; report_done Step")
	withheld := []string{
		"AWS_SECRET_ACCESS_KEY=dummy-value-1", "GITHUB_TOKEN=dummy-value-2", "OPENAI_API_KEY=dummy-value-3",
		"DATABASE_URL=postgres://app:dummy-value-4@db.invalid/app", "SSH_AUTH_SOCK=/missing",
	}
	const providerKey, allowedToken = "ANTHROPIC_API_KEY=dummy-value-5", "NPM_TOKEN=dummy-value-6"
	env.Vars = append(append(env.Vars, withheld...), providerKey, allowedToken)
	env.WriteUserConfig("sandbox: {allow_env: [NPM_TOKEN]}")
	env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript("env >$SCRATCH/hook-env"))
	runLane(t, env, 0, "committed -> done:goal_met", "--verify", "env >$SCRATCH/verify-env")
	for _, name := range []string{"agent-env", "verify-env", "hook-env"} {
		variables := env.ReadFile(env.ScratchPath(name))
		assertContains(t, name, variables, allowedToken)
		assertNotContains(t, name, variables, withheld...)
		assertEqual(t, name+" has the provider's key", strings.Contains(variables, providerKey), name == "agent-env")
	}
}

func TestSandbox_AgentCannotSignalOutsideProcesses(t *testing.T) {
	runWithAndWithoutNamespaces(t, func(t *testing.T, env *lanetest.Env) {
		if layers := env.SandboxLayers(); !layers.Namespaces && !layers.Seatbelt {
			env.RequireLandlockABI(6)
		}
		outside := exec.Command("sleep", "600")
		if err := outside.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = outside.Process.Kill() })
		env.Vars = append(env.Vars, "OUTSIDE_PID="+strconv.Itoa(outside.Process.Pid))
		env.SetAgentScript("kill -KILL $OUTSIDE_PID; sleep 600 & kill $! && write_step_file; report_done Step")
		runLane(t, env, 0, "committed -> done:goal_met")
		_ = outside.Process.Signal(syscall.SIGTERM)
		_ = outside.Wait()
		assertEqual(t, "end of the outside process", outside.ProcessState.String(), "signal: terminated")
	})
}

func TestSandbox_ClaudeSettingsAndOtherProjectsAreReadOnly(t *testing.T) {
	env := newParallelEnv(t, `cd ~/.claude; echo changed >settings.json; rm -rf projects/-other CLAUDE.md skills
		echo token >token.new && mv token.new .credentials.json; cd "$OLDPWD"
		touch ~/.claude/projects/"$(pwd -P | tr -c 'a-zA-Z0-9\n' -)"/session && write_step_file; report_done Step`)
	if !env.SandboxLayers().Seatbelt {
		env.RequireNamespaces()
	}
	files := []string{"projects/-other/memory/MEMORY.md", "CLAUDE.md", "skills/deploy/SKILL.md"}
	for _, name := range append(files, ".credentials.json") {
		env.WriteFile(env.ScratchPath(name), "original")
	}
	runLane(t, env, 0, "committed -> done:goal_met")
	for _, name := range files {
		assertEqual(t, name, env.ReadFile(env.ScratchPath(name)), "original")
	}
	assertNotContains(t, "settings that did not exist", env.ReadFile(env.ScratchPath("settings.json")), "changed")
	assertEqual(t, "renewed token", env.ReadFile(env.ScratchPath(".credentials.json")), "token\n")
}

func TestSandbox_ChangedSettingsAreReportedWithoutNamespaces(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Seatbelt makes the settings read-only")
	}
	env := newParallelEnv(t, "echo changed >~/.claude/settings.json; write_step_file; report_done Step")
	env.DisableNamespaces()
	env.WriteFile(env.ScratchPath("settings.json"), "{}")
	output := env.RunExpectingExit(0, "run", "--headless", "--no-verify", "--review", "off", "Trim it")
	assertContains(t, "output", output.Stdout+output.Stderr, "settings.json changed during an agent call")
	backups, _ := filepath.Glob(env.Home + "/.local/state/nightlane/settings-backups/*-settings.json")
	if len(backups) != 1 {
		t.Fatalf("backups = %q, expected one", backups)
	}
	assertContains(t, "output", output.Stdout+output.Stderr, backups[0])
	assertEqual(t, "backup", env.ReadFile(backups[0]), "{}")
}

func TestSandbox_OnlyNamedCachesAreWritable(t *testing.T) {
	runWithAndWithoutNamespaces(t, func(t *testing.T, env *lanetest.Env) {
		env.WriteFile(env.Home+"/.cache/other/file", "")
		env.StubProgram("uv", "")
		env.SetAgentScript("rm -rf ~/.cache/other; touch ~/.cache/uv/file && write_step_file; report_done Step")
		runLane(t, env, 0, "committed -> done:goal_met")
		assertEqual(t, "other cache exists", env.FileExists(env.Home+"/.cache/other/file"), true)
	})
}
