package main_test

import (
	"strconv"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestFault21_DirtyCheckoutIsUnchanged(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile("README.md", "staged\n")
	env.Git("add", "README.md")
	env.WriteFile("draft.txt", "untracked\n")
	before := env.Git("status", "--porcelain")
	assertContains(t, "run's messages", env.RunExpectingExit(0, "run", "Trim it").Stderr, "uncommitted")
	assertEqual(t, "files", listChangedFiles(env, env.ShowLane("1").Branch), "step-1.txt")
	assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), before)
}

func TestFault21_LaneStartsFromAnyRepositoryDirectory(t *testing.T) {
	for name, prepare := range map[string]func(*lanetest.Env) *lanetest.Env{
		"a subdirectory": func(env *lanetest.Env) *lanetest.Env {
			env.WriteFile("sub/file", "")
			env.CommitAll("Add a directory")
			return env.WithDir("sub")
		},
		"a detached HEAD": func(env *lanetest.Env) *lanetest.Env {
			env.Git("checkout", "--detach")
			return env
		},
		"a linked worktree with spaces": func(env *lanetest.Env) *lanetest.Env {
			env.Git("worktree", "add", "-b", "side", "../my 项目")
			return env.WithDir("../my 项目")
		},
		"GIT_DIR": func(env *lanetest.Env) *lanetest.Env {
			env.Vars = append(env.Vars, "GIT_DIR="+env.Repo+"/.git", "GIT_INDEX_FILE="+env.Repo+"/.git/index")
			return env
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; git add -A; report_done Step`)
			runLane(t, prepare(env), 0, "committed -> done:goal_met")
			assertEqual(t, "files", listChangedFiles(env, env.ShowLane("1").Branch), "step-1.txt")
			assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), "")
		})
	}
}

func TestFault21_LaneStartsFromBaseFlag(t *testing.T) {
	env := newParallelEnv(t, "")
	env.Git("checkout", "-b", "develop")
	env.CommitAll("Only on develop")
	env.Git("checkout", "main")
	lane := runLane(t, env, 0, "committed -> done:goal_met", "--base", "develop")
	assertEqual(t, "parent", env.Git("rev-parse", lane.Branch+"^"), env.Git("rev-parse", "develop"))
}

func TestFault18_ConcurrentStartsCreateDistinctLanes(t *testing.T) {
	env := newParallelEnv(t, "")
	var waits []func() lanetest.Output
	for range 16 {
		waits = append(waits, env.StartCommand(env.Command("run", "Trim it")))
	}
	for _, wait := range waits {
		if out := wait(); out.ExitCode != 0 {
			t.Errorf("run failed: %s", out)
		}
	}
	for n := range waits {
		assertEqual(t, "trace", env.ShowLane(strconv.Itoa(n+1)).FormatTrace(), "committed -> done:goal_met")
	}
}
