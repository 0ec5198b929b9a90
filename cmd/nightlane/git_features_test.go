package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// skipBeforeGitVersion skips the test if git is older than 2.minor.
func skipBeforeGitVersion(t *testing.T, env *lanetest.Env, minor int) {
	t.Helper()
	var version [2]int
	_, _ = fmt.Sscanf(env.Git("version"), "git version %d.%d", &version[0], &version[1])
	if version[0] == 2 && version[1] < minor {
		t.Skipf("requires git 2.%d", minor)
	}
}

func TestConfigHooks_RunInsideSandbox(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) write_step_file; touch ugly ;; *) rm ugly ;; esac; report_done Step`)
	skipBeforeGitVersion(t, env, 54)
	remote := env.Home + "/remote.git"
	env.Git("init", "--quiet", "--bare", remote)
	env.Git("remote", "add", "origin", remote)
	hook := func(event, command string) {
		env.Git("config", "hook.my-"+event+".event", event)
		env.Git("config", "hook.my-"+event+".command", buildOutsideWriteScript(env, event)+command)
	}
	hook("pre-commit", "test ! -e ugly")
	hook("commit-msg", `echo "Checked: yes" >>`)
	hook("pre-push", `cat >"$SCRATCH/stdin-config"; true`)
	if !strings.Contains(env.Git("version"), " 2.54.") {
		hook("reference-transaction", "true")
		hook("post-index-change", "true")
	}
	env.WriteFile(".git/hooks/pre-push", lanetest.BuildScript(`cat >"$SCRATCH/stdin-file"`))

	lane := runLane(t, env, 0, "repairing:commit_rejected committed -> done:goal_met", "--push")
	assertWritesDenied(t, env, "pre-commit", "commit-msg", "pre-push")
	assertEqual(t, "Nightlane's git ran a hook", env.FileExists(env.Home+"/reference-transaction") || env.FileExists(env.Home+"/post-index-change"), false)
	assertContains(t, "pushed message", env.Git("-C", remote, "log", "-1", lane.Branch), "Checked: yes")
	for _, name := range []string{"stdin-config", "stdin-file"} {
		assertContains(t, name, env.ReadFile(env.ScratchPath(name)), lane.Commits[0])
	}
}

func TestConfigHooks_RejectedWhenGitCannotDisableThem(t *testing.T) {
	env := newParallelEnv(t, "")
	git, err := exec.LookPath("git")
	requireNoError(t, err)
	env.StubProgram("git", `[ "$1" = version ] && echo "git version 2.54.1" || exec '`+git+`' "$@"`)
	env.Git("config", "hook.mine.command", "true")
	env.Git("config", "hook.mine.event", "post-index-change")
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "Trim it").Stderr, "post-index-change", "git 2.55")
	assertContains(t, "doctor's report", env.Run("doctor").Stdout, "post-index-change")
	runLane(t, env, 0, "committed -> done:goal_met", "--sandbox", "off")
}

func TestLand_SupportsEachRepositoryFormat(t *testing.T) {
	for format, minor := range map[string]int{"--object-format=sha256": 38, "--ref-format=reftable": 47} {
		t.Run(format, func(t *testing.T) {
			env := newParallelEnv(t, "")
			skipBeforeGitVersion(t, env, minor)
			if err := os.RemoveAll(filepath.Join(env.Repo, ".git")); err != nil {
				t.Fatal(err)
			}
			env.Git("init", "--quiet", "--template=", format)
			env.CommitAll("Start")
			env.WriteFile("README.md", "Changed\n")
			env.CommitAll("Change")
			assertBranchMatchesLane(t, env, runLane(t, env, 0, "committed -> done:goal_met"))

			env.Git("revert", "--no-commit", "HEAD")
			assertContains(t, "a landing in the middle of a revert", env.Run("land", "1").String(), "is in progress")
			env.Git("revert", "--abort")
			env.RunExpectingExit(0, "land", "1")
			assertEqual(t, "landed", env.ShowLane("1").Landed && env.FileExists("step-1.txt"), true)
		})
	}
}
