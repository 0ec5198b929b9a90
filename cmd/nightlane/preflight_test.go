package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// assertPreflightRejects runs args, and checks for exit code 2, for substrings on stderr, and that no process or file
// was created.
func assertPreflightRejects(t *testing.T, env *lanetest.Env, args []string, substrings ...string) {
	t.Helper()
	out := env.RunExpectingExit(2, args...)
	assertContains(t, "message", out.Stderr, substrings...)
	assertEqual(t, "stdout", out.Stdout, "")
	assertEqual(t, "agent's calls", len(env.ListCalls()), 0)
	assertEqual(t, "processes", len(env.ListProcesses()), 0)
	for _, path := range []string{".git/nightlane", ".git/worktrees", ".git/refs/heads/nightlane", env.Home + "/.local"} {
		if env.FileExists(path) {
			t.Errorf("%s exists after the rejected command", path)
		}
	}
}

func TestFault21_PreflightErrorIncludesRemedy(t *testing.T) {
	for _, tc := range []struct {
		name       string
		prepare    func(*lanetest.Env)
		flags      string
		substrings []string
	}{
		{"no repository", func(env *lanetest.Env) { env.Repo = env.Home }, "", []string{"git init"}},
		{"no commits", func(env *lanetest.Env) { env.Git("update-ref", "-d", "HEAD") }, "", []string{"no commit", "git commit"}},
		{"no git", func(env *lanetest.Env) { env.RemoveProgram("git") }, "", []string{"git", "install"}},
		{"no identity", func(env *lanetest.Env) { env.WriteFile(env.Home+"/.gitconfig", "[user]\nuseConfigOnly = true\n") }, "", []string{"git config", "user.email"}},
		{"no agent", func(env *lanetest.Env) { env.RemoveProgram("claude") }, "", []string{"claude", "codex"}},
		{"a dirty current branch", func(env *lanetest.Env) { env.WriteFile("draft.txt", "") }, "--current-branch", []string{"--current-branch", "commit"}},
		{"no current branch", func(env *lanetest.Env) { env.Git("checkout", "--detach") }, "--current-branch", []string{"branch"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			env := newParallelEnv(t, "")
			tc.prepare(env)
			assertPreflightRejects(t, env, strings.Fields("run Trim "+tc.flags), tc.substrings...)
		})
	}
}

func TestPreflight_RejectsInvalidUsage(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile("goal.md", "Trim it\n")
	env.CommitAll("Add a goal")
	assertPreflightRejects(t, env, []string{"run", " \n"}, "goal")
	for command, word := range map[string]string{
		"run":                                  "goal",
		"run --file missing.md":                "missing.md",
		"run Trim --file goal.md":              "--file",
		"run Trim --agent codex":               "codex",
		"run Trim --agent cluade":              "claude",
		"run Trim --base nowhere":              "nowhere",
		"run Trim --push":                      "remote",
		"run Trim --detach --headless":         "headless",
		"run Trim --verify true --no-verify":   "no-verify",
		"run Trim --worktree --current-branch": "current-branch",
		"stauts":                               "status",
		"show":                                 "LANE",
	} {
		assertPreflightRejects(t, env, strings.Fields(command), word)
	}
}

func TestFault22_MisspelledSettingIsRejected(t *testing.T) {
	t.Run("in the repository's config", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.CommitConfig("# Limits\nmax_time: 1h\nmax_iteratons: 3\n")
		assertPreflightRejects(t, env, []string{"run", "Trim it"}, ".nightlane/config.yaml:3", "max_iteratons", "max_iterations")
	})
	t.Run("in the user's config", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.WriteUserConfig("agents:\n  claude:\n    comand: x\n")
		assertPreflightRejects(t, env, []string{"run", "Trim it"}, "nightlane/config.yaml:3", "command")
	})
	t.Run("in a limit of the config", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.CommitConfig("max_time: soon\n")
		assertPreflightRejects(t, env, []string{"run", "Trim it"}, "config.yaml:1", "max_time")
	})
	t.Run("in a flag", func(t *testing.T) {
		env := newParallelEnv(t, "")
		assertPreflightRejects(t, env, []string{"run", "Trim it", "--max-iteratons", "3"}, "--max-iterations")
		for flag, value := range map[string]string{"--max-iterations": "-1", "--max-time": "8", "--max-cost": "NaN", "--max-tokens": "1O0", "--prevent-sleep": "of"} {
			assertPreflightRejects(t, env, []string{"run", "Trim it", flag, value}, flag)
		}
	})
}

func TestPreflight_RejectsAgentCommandInRepositoryConfig(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig("agents: {claude: {command: ./mine}}\n")
	assertPreflightRejects(t, env, []string{"run", "Trim it"}, "config.yaml:1", "agents")
}

func TestPreflight_RejectsMissingVerifyProgram(t *testing.T) {
	env := newParallelEnv(t, "")
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "Trim it", "--verify", "tset ./...").Stderr, `"tset" was not found`)
	assertEqual(t, "calls", len(env.ListCalls()), 0)
}
