package main_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

const committedTrace = "committed -> done:goal_met"

// buildStrictScript returns an agent script that runs commands, and meets the goal only if all of them succeed.
func buildStrictScript(commands string) string {
	return "(set -ex\n" + commands + "\n) >\"$SCRATCH/commands.log\" 2>&1\n" +
		`if [ $? = 0 ]; then write_step_file; report_done Step; else report_failure Failed; fi`
}

// runStrictLane runs a lane of one iteration whose agent script is from buildStrictScript.
func runStrictLane(t *testing.T, env *lanetest.Env, flags ...string) lanetest.Lane {
	t.Helper()
	out := env.Run(append([]string{"run", "Trim it", "--max-iterations", "1"}, flags...)...)
	lane := env.ShowLane("1")
	if lane.FormatTrace() != committedTrace {
		t.Fatalf("trace is %s, expected %s\n%s\n%s", lane.FormatTrace(), committedTrace, out, env.ReadFile(env.ScratchPath("commands.log")))
	}
	env.Git("fsck", "--no-dangling")
	return lane
}

func formatShelfRef(lane lanetest.Lane, name string) string {
	return "refs/nightlane/shelf/" + lane.ID + "/" + name
}

func TestPrivateGit_OrdinaryCommandsWork(t *testing.T) {
	for format, minor := range map[string]int{"--object-format=sha1": 38, "--object-format=sha256": 38, "--ref-format=reftable": 47} {
		t.Run(format, func(t *testing.T) {
			env := newParallelEnv(t, buildStrictScript(`
				test -z "$(git status --porcelain)"; git log main origin/main; git diff --quiet main
				test "$(git describe)" = v1; test "$(git branch --show-current)" = "nightlane/$NIGHTLANE_LANE"
				touch excluded.txt; test -z "$(git status --porcelain)"
				echo one >one.txt; git add one.txt; git commit -m One; git rebase side
				echo stashed >>README.md; git stash
				git gc --prune=now; git prune; git fsck`))
			skipBeforeGitVersion(t, env, minor)
			requireNoError(t, os.RemoveAll(env.Repo+"/.git"))
			env.Git("init", "--quiet", "--template=", format)
			env.WriteFile(".git/info/exclude", "excluded.txt\n")
			env.CommitAll("Start")
			env.Git("tag", "-m", "Version 1", "v1")
			env.Git("update-ref", "refs/remotes/origin/main", "main")
			env.Git("branch", "side", env.Git("commit-tree", "-m", "Side", "-p", "main", "main^{tree}"))

			lane := runStrictLane(t, env)
			assertEqual(t, "the agent's commits", env.Git("log", "--format=%s", formatShelfRef(lane, "1-commits")), "One\nSide\nStart")
			assertContains(t, "the agent's stash", env.Git("show", formatShelfRef(lane, "1-stash")+":README.md"), "stashed")
			assertContains(t, "ledger", env.ReadFile(".git/nightlane/lanes/"+lane.ID+"/ledger.jsonl"), "left edits in git's stash")
			assertEqual(t, "the user's stash", env.Git("stash", "list"), "")
			assertEqual(t, "committed file", env.Git("show", lane.Branch+":one.txt"), "one")
			assertEqual(t, "common directory", env.Git("-C", lane.Worktree, "rev-parse", "--git-common-dir"), env.Repo+"/.git")
		})
	}
}

func TestPrivateGit_DeletingObjectsLeavesRepositoryIntact(t *testing.T) {
	for name, command := range map[string]string{
		"private objects":   `rm -rf "$(git rev-parse --git-common-dir)"/objects/??`,
		"shared objects":    `rm -rf "$(cat "$(git rev-parse --git-path objects/info/alternates)")"/../* || true`,
		"private directory": `rm -rf "$(git rev-parse --git-dir)" || true`,
		"git file":          `rm -rf .git`,
		"corrupt objects":   `for file in "$(git rev-parse --git-dir)"/objects/??/*; do rm -f "$file"; echo corrupt >"$file"; done`,
		"corrupt index":     `echo corrupt >"$(git rev-parse --git-path index)"`,
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, buildStrictScript("echo one >one.txt; git add -A; git commit -m One; "+command))
			lane := runStrictLane(t, env, "--verify", "git status")
			assertEqual(t, "main", env.Git("log", "--format=%s", "main"), "Start")
			assertEqual(t, "committed file", env.Git("show", lane.Branch+":one.txt"), "one")
		})
	}
}

func TestPrivateGit_ForcePushDoesNotRewriteRemote(t *testing.T) {
	env := newParallelEnv(t, buildStrictScript(`
		git commit --allow-empty -m Mine; if git push --force origin HEAD:main; then exit 1; fi
		test -z "$(git remote)"; git config --local --list >"$SCRATCH/config"
		cat "$(git rev-parse --git-dir)/../../../../config" >>"$SCRATCH/config" || true`))
	// The sandbox does not protect this directory, so only the missing remote stops the push.
	remote := env.Home + "/writable/remote.git"
	env.WriteUserConfig("sandbox: {allow_write: [~/writable]}\n")
	env.Git("init", "--quiet", "--bare", remote)
	env.Git("remote", "add", "origin", remote)
	env.Git("push", "--quiet", "origin", "main")
	env.Git("config", "http.https://example.com/.extraheader", "Authorization: dummy-header")
	runStrictLane(t, env)
	assertEqual(t, "the remote's main", env.Git("-C", remote, "rev-parse", "main"), env.Git("rev-parse", "main"))
	assertNotContains(t, "private config", env.ReadFile(env.ScratchPath("config")), "dummy-header", "remote.git")
}

func TestSandbox_GitConfigWithCredentialIsHiddenWithoutNamespaces(t *testing.T) {
	env := newParallelEnv(t, buildStrictScript(`if cat "$(git rev-parse --git-dir)/../../../../config"; then exit 1; fi; git log -1`))
	env.DisableNamespaces()
	env.Git("config", "http.https://example.com/.extraheader", "Authorization: dummy-header")
	runStrictLane(t, env)
}

func TestPrivateGit_AgentStagingTakesEffect(t *testing.T) {
	env := newParallelEnv(t, buildStrictScript(`
		echo forced >forced.log; echo intended >intended.log; echo other >other.log
		git add -f forced.log; git add -fN intended.log; git rm --cached tracked.log`))
	env.WriteFile("tracked.log", "tracked\n")
	env.CommitAll("Log")
	env.WriteFile(".gitignore", "*.log\n")
	env.CommitAll("Ignore")
	lane := runStrictLane(t, env)
	assertEqual(t, "committed files", env.Git("ls-tree", "--name-only", lane.Branch), ".gitignore\nREADME.md\nforced.log\nintended.log\nstep-1.txt")
	assertEqual(t, "content", env.Git("show", lane.Branch+":intended.log"), "intended")
}

func TestPrivateGit_PreCommitHookStagesAndStashes(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig("setup: [git config core.hooksPath .husky/_]\n")
	env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(`set -e; git stash store -m backup "$(git stash create)"
		for file in $(git diff --cached --name-only); do echo formatted >"$file"; git add "$file"; done; git stash drop`))
	lane := runLane(t, env, 0, committedTrace)
	assertEqual(t, "committed content", env.Git("show", lane.Branch+":step-1.txt"), "formatted")
	assertEqual(t, "shelves", env.Git("for-each-ref", "refs/nightlane/shelf"), "")
	assertNotContains(t, "the user's config", env.ReadFile(".git/config"), "husky")
}

func TestPrivateGit_StashOnlyIterationFailsAndNextOneAppliesIt(t *testing.T) {
	env := newParallelEnv(t, `case $N in
		1) echo stashed >>README.md; git stash -q ;;
		*) git stash apply -q "refs/nightlane/shelf/$NIGHTLANE_LANE/1-stash" ;; esac; report_done Step`)
	env.RunExpectingExit(0, "run", "Trim it", "--max-iterations", "2")
	lane := env.ShowLane("1")
	assertContains(t, "second brief", env.ReadBrief("1", 2), "git stash apply "+formatShelfRef(lane, "1-stash"))
	assertContains(t, "committed file", env.Git("show", lane.Branch+":README.md"), "stashed")
}

func TestPrivateGit_CommitsSurviveCrash(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; git add -A; git commit -qm Mine; echo stashed >>README.md; git stash -q; wait_at_barrier never`)
	id := env.StartLane("Trim it")
	env.WaitForBarrier("never")
	requireNoError(t, syscall.Kill(env.ShowLane(id).PID, syscall.SIGKILL))
	lane := env.WaitForState(id, "crashed")
	env.RunExpectingExit(0, "kill", id)
	assertEqual(t, "commit", env.Git("log", "-1", "--format=%s", formatShelfRef(lane, "1-commits")), "Mine")
	assertContains(t, "stash", env.Git("show", formatShelfRef(lane, "1-stash")+":README.md"), "stashed")
	assertEqual(t, "branch", env.Git("rev-parse", lane.Branch), env.Git("rev-parse", "main"))
}

func TestPrivateGit_CommitsSurviveDeletedWorktree(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; git add -A; git commit -qm Mine; rm -rf ./* .git; report_done Step`)
	env.Run("run", "Trim it", "--max-iterations", "1")
	assertEqual(t, "commit", env.Git("log", "-1", "--format=%s", formatShelfRef(env.ShowLane("1"), "1-commits")), "Mine")
}

func TestPrivateGit_UserSeesRealRepositoryWhilePaused(t *testing.T) {
	env := newParallelEnv(t, `echo agent >agent.log; git add -f agent.log; wait_at_barrier middle
		git remote >"$SCRATCH/remotes"; write_step_file; report_done Step`)
	env.WriteFile(".gitignore", "*.log\n")
	env.CommitAll("Ignore")
	env.Git("remote", "add", "origin", env.Home+"/remote.git")
	id := env.StartLane("Trim it")
	env.WaitForBarrier("middle")
	env.RunExpectingExit(0, "pause", id)
	tree := env.WithDir(env.WaitForState(id, "paused").Worktree)
	assertEqual(t, "the user's remotes", tree.Git("remote"), "origin")
	tree.WriteFile("user.log", "user\n")
	tree.Git("add", "--force", "user.log")
	env.RunExpectingExit(0, "resume", id)
	env.WaitForState(id, "running")
	env.ReleaseBarrier("middle")
	lane := waitForTrace(t, env, committedTrace)
	assertEqual(t, "the agent's remotes", env.ReadFile(env.ScratchPath("remotes")), "")
	assertContains(t, "committed files", env.Git("ls-tree", "--name-only", lane.Branch), "agent.log", "user.log")
}

func TestPrivateGit_ShallowAndPartialClonesWork(t *testing.T) {
	for option, commands := range map[string]string{
		"--depth=1":          `test "$(git rev-list --count main)" = 1`,
		"--filter=blob:none": `if git show main~:README.md 2>"$SCRATCH/error"; then exit 1; fi; grep cannot-fetch-missing-objects "$SCRATCH/error"`,
	} {
		t.Run(strings.TrimLeft(option[:8], "-"), func(t *testing.T) {
			env := newParallelEnv(t, buildStrictScript(commands+`
				echo edited >>README.md; git diff main | grep edited; git commit -am Mine; git log; git gc; git checkout main -- README.md`))
			env.WriteFile("README.md", "Changed\n")
			env.CommitAll("Change")
			env.Git("config", "uploadpack.allowFilter", "true")
			source := env.Home + "/source"
			requireNoError(t, os.Rename(env.Repo, source))
			env.WithDir(env.Home).Git("clone", "--quiet", option, "file://"+source, env.Repo)
			lane := runStrictLane(t, env)
			assertContains(t, "the agent's commit", env.Git("show", formatShelfRef(lane, "1-commits")+":README.md"), "edited")
			env.RunExpectingExit(0, "land", "1")
		})
	}
}

func TestPrivateGit_NoticeNamesCommitsOnSideBranch(t *testing.T) {
	env := newParallelEnv(t, `git checkout -qb side; write_step_file; git add .; git commit -qm Side; git checkout -q -; report_done Done`)
	env.RunExpectingExit(0, "run", "Trim it")
	const ref = "refs/nightlane/shelf/1-trim-it/1-commits"
	assertContains(t, "show", env.Run("show", "1").Stdout, ref)
	assertEqual(t, "saved file", env.Git("show", ref+":step-1.txt"), "step 1")
}
