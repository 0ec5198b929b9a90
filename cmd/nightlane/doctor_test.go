package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestDoctor_ReportsRemedyForEachProblem(t *testing.T) {
	for name, tc := range map[string]struct {
		prepare  func(*lanetest.Env) *lanetest.Env
		code     int
		expected string
	}{
		"no problems":   {func(env *lanetest.Env) *lanetest.Env { return env }, 0, "9.9; signed in"},
		"no repository": {func(env *lanetest.Env) *lanetest.Env { return env.WithDir(env.Home) }, 1, "git init"},
		"a typo":        {func(env *lanetest.Env) *lanetest.Env { env.CommitConfig("max_cots: 1"); return env }, 1, `did you mean "max_cost"`},
		"no agent":      {func(env *lanetest.Env) *lanetest.Env { env.RemoveProgram("claude"); return env }, 1, "npm install"},
		"signed out":    {func(env *lanetest.Env) *lanetest.Env { env.StubProgram("claude", `[ $1 = --version ]`); return env }, 1, "/login"},
		"gh signed out": {func(env *lanetest.Env) *lanetest.Env { env.StubProgram("gh", "exit 1"); return env }, 0, "gh auth login"},
		"gh is needed": {func(env *lanetest.Env) *lanetest.Env {
			env.RemoveProgram("gh")
			env.CommitConfig("land: pr")
			return env
		}, 1, "gh auth login"},
		"no gh":                   {func(env *lanetest.Env) *lanetest.Env { env.RemoveProgram("gh"); return env }, 0, "only pull requests"},
		"writable home directory": {func(env *lanetest.Env) *lanetest.Env { env.WriteUserConfig("sandbox: {allow_write: [~/]}"); return env }, 1, "narrower"},
		"no checks":               {func(env *lanetest.Env) *lanetest.Env { return env }, 0, "give one with --verify"},
		"verify configured":       {func(env *lanetest.Env) *lanetest.Env { env.CommitConfig("verify: [git status]"); return env }, 0, "verify: git status"},
		"no pnpm": {func(env *lanetest.Env) *lanetest.Env {
			env.WriteFile("package.json", "{}")
			env.WriteFile("pnpm-lock.yaml", "")
			env.CommitAll("Use pnpm")
			return env
		}, 1, `"pnpm" was not found; install it`},
		"sleep": {func(env *lanetest.Env) *lanetest.Env {
			env.StubProgram("systemd-inhibit", "exit 1")
			env.StubProgram("caffeinate", "exit 1")
			return env
		}, 1, "failed: exit status 1); disable sleep in the system settings, or pass --prevent-sleep off"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, "")
			env.StubProgram("claude", "echo 9.9")
			assertContains(t, "findings", tc.prepare(env).RunExpectingExit(tc.code, "doctor").Stdout, tc.expected)
		})
	}
}
