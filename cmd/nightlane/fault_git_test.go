package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestFault07_PreservesConcurrentUserEditsAndStashes(t *testing.T) {
	for _, sandbox := range []string{"on", "off"} {
		t.Run(sandbox, func(t *testing.T) {
			env := newParallelEnv(t, `if [ $N = 1 ]; then wait_at_barrier first; report_progress Looked; exit; fi; write_step_file; if [ $N = 2 ]; then report_failure No; else report_done Yes; fi`)
			env.StartLane("Trim it", "--sandbox", sandbox)
			env.WaitForBarrier("first")
			env.WriteFile("README.md", "stashed\n")
			env.Git("stash")
			env.WriteFile("README.md", "staged\n")
			env.Git("add", "README.md")
			env.WriteFile("draft.txt", "loose\n")
			state := func() string {
				return env.Git("status", "--porcelain") + env.Git("stash", "list") + env.Git("diff", "HEAD")
			}
			before := state()
			env.ReleaseBarrier("first")
			assertEqual(t, "files", listChangedFiles(env, waitForTrace(t, env, "unchanged shelved:agent_failure "+goalMetTrace).Branch), "step-3.txt")
			assertEqual(t, "checkout", state(), before)
		})
	}
}

func TestFault08_StashedEditsAreFailure(t *testing.T) {
	env := newParallelEnv(t, `if [ $N = 1 ]; then write_step_file; git stash -qu; else git stash apply -q refs/nightlane/shelf/1-trim-it/1-stash; fi; report_done Done`)
	lane := runLane(t, env, 0, "unchanged:agent_failure "+goalMetTrace, "--sandbox", "off")
	assertContains(t, "next brief", env.ReadBrief("1", 2), "git stash apply refs/nightlane/shelf/1-trim-it/1-stash")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt")
}

func TestFault09_OnlyLaneBranchMoves(t *testing.T) {
	const diverge = `git checkout -qb theirs; echo a >README.md; git commit -qam a; git checkout -q -; echo b >README.md; git commit -qam b; `
	for name, act := range map[string]string{
		"a switch":           "git checkout -q side",
		"a detached HEAD":    "git checkout -q --detach; git commit -q --allow-empty -m loose",
		"a deleted branch":   "git checkout -q --detach; git branch -qD nightlane/$NIGHTLANE_LANE",
		"half a rebase":      diverge + "git rebase theirs; echo c >README.md",
		"half a merge":       diverge + "git merge theirs; echo c >README.md",
		"an unborn branch":   "git checkout -q --orphan fresh",
		"half a cherry-pick": diverge + "git cherry-pick theirs; echo c >README.md",
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, act+"; write_step_file; report_done Step")
			env.Git("branch", "side")
			before := env.Git("rev-parse", "main", "side")
			lane := runLane(t, env, 0, goalMetTrace, "--sandbox", "off")
			assertBranchMatchesLane(t, env, lane)
			assertEqual(t, "other branches", env.Git("rev-parse", "main", "side"), before)
			assertContains(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt")
			assertEqual(t, "worktree", env.WithDir(lane.Worktree).Git("status"), "On branch "+lane.Branch+"\nnothing to commit, working tree clean")
		})
	}
}

func TestFault24_NestedRepositoryIsCommittedAsFiles(t *testing.T) {
	const nest = "git init -q lib; echo kept >lib/file; "
	for name, act := range map[string]string{
		"with no commit": nest,
		"with a commit":  nest + "git -C lib add .; git -C lib commit -qm one; ",
		"staged":         nest + "git -C lib add .; git -C lib commit -qm one; git add -A; ",
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, act+`if [ $N = 1 ]; then report_failure No; else report_done Yes; fi`)
			lane := runLane(t, env, 0, "shelved:agent_failure "+goalMetTrace)
			for _, ref := range []string{lane.Iterations[0].Shelf, lane.Branch} {
				assertEqual(t, "file on "+ref, env.Git("show", ref+":lib/file"), "kept")
			}
		})
	}
}

func TestFault24_SubmoduleCommitLeavesNoDanglingGitlink(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then echo kept >lib/file; git -C lib add .; git -C lib commit -qm mine; else git -C lib checkout -q --detach HEAD^; fi; report_done Step`)
	addLibSubmodule(t, env)
	lane := runLane(t, env, 0, "repairing:unsafe_content "+goalMetTrace)
	assertContains(t, "repair brief", env.ReadBrief("1", 2), "the submodule lib")
	assertEqual(t, "link", env.Git("rev-parse", lane.Branch+":lib"), env.Git("rev-parse", "main:lib"))
	assertContains(t, "submodule's refs", env.WithDir(lane.Worktree+"/lib").Git("log", "--all", "--name-only"), "file")
}

func addLibSubmodule(t *testing.T, env *lanetest.Env) {
	t.Helper()
	linkProgramsOrSkip(t, env, "expr", "sort")
	env.Git("config", "--global", "protocol.file.allow", "always")
	env.Git("clone", "--quiet", ".", env.Home+"/lib")
	env.Git("submodule", "--quiet", "add", env.Home+"/lib", "lib")
	env.CommitAll("Add a submodule")
}

func TestFault24_ShelvingResetsSubmodule(t *testing.T) {
	for kept, more := range map[string]string{"committed": ":", "edited": "echo edited >lib/file"} {
		t.Run(kept, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then echo committed >lib/file; git -C lib add .; git -C lib commit -qm mine; `+more+`; report_failure No; else report_done Yes; fi`)
			addLibSubmodule(t, env)
			lane := runLane(t, env, 0, "shelved:agent_failure "+goalMetTrace)
			assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-2.txt")
			assertEqual(t, "worktree", env.WithDir(lane.Worktree).Git("status", "--porcelain"), "")
			assertContains(t, "submodule's refs", env.WithDir(lane.Worktree+"/lib").Git("log", "--glob=refs/nightlane", "--patch"), "+committed", "+"+kept)
		})
	}
}

func TestFault36_WorkSurvivesDeletionByVerifyCommand(t *testing.T) {
	for name, tc := range map[string]struct{ act, sandbox, outcome, brief string }{
		"emptied":   {`rm -rf "$PWD"`, "on", "shelved", "deleted the whole worktree"},
		"deleted":   {`rm -rf "$PWD"`, "off", "shelved", "deleted the whole worktree"},
		"its files": {`rm -rf ./*`, "on", "repairing", "which was restored"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_tracked_file; if [ $N = 1 ]; then touch wipe; else rm -f wipe; fi; report_done Done`)
			lane := runLane(t, env, 0, tc.outcome+":verify_failed "+goalMetTrace, "--sandbox", tc.sandbox, "--verify", "if [ -e wipe ]; then "+tc.act+"; fi; true", "--verify", "true")
			assertContains(t, "next brief", env.ReadBrief("1", 2), tc.brief)
			assertNotContains(t, "files", listChangedFiles(env, lane.Branch), "README.md")
			env.AssertInvariants()
		})
	}
	t.Run("crash after the deletion", func(t *testing.T) {
		env := newParallelEnv(t, `write_tracked_file; [ $N != 1 ] || touch wipe; report_done Done`)
		env.StubProgram("check", `[ ! -e wipe ] || { rm -rf ./*; wait_at_barrier wiped; }`)
		env.StartLane("Trim it", "--verify", "check")
		env.WaitForBarrier("wiped")
		crashLane(t, env)
		env.RunExpectingExit(0, "resume", "1")
		env.WaitForState("1", "done")
		assertContains(t, "shelved files", env.Git("ls-tree", "--name-only", "refs/nightlane/shelf/1-trim-it/1-staged"), "work-1-1-", "wipe")
		env.AssertInvariants()
	})
	t.Run("always", func(t *testing.T) {
		env := newParallelEnv(t, `write_tracked_file; report_done Done`)
		runLane(t, env, 1, "shelved:verify_failed -> failed:failure_streak", "--sandbox", "off", "--verify", `rm -rf "$PWD"`, "--max-failures", "1")
		env.AssertInvariants()
	})
}

func TestFault34_DeletedWorktreeIsRecreated(t *testing.T) {
	for name, tc := range map[string]struct{ act, sandbox, outcome string }{
		"emptied":        {`rm -rf "$PWD"`, "on", "unchanged"},
		"deleted":        {`rm -rf "$PWD"`, "off", "unchanged"},
		"after a commit": {`git add step-2.txt; git commit -qm mine; git worktree remove --force .`, "off", "shelved"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; case $N in 1) report_progress One ;; 2) `+tc.act+`; report_done Gone ;; *) test -e made && report_done Back ;; esac`)
			env.CommitConfig("setup: [touch made]\n")
			lane := runLane(t, env, 0, "committed "+tc.outcome+":agent_failure "+goalMetTrace, "--sandbox", tc.sandbox)
			assertBranchMatchesLane(t, env, lane)
			assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt step-3.txt")
			assertContains(t, "next brief", env.ReadBrief("1", 3), "deleted its whole worktree")
		})
	}
}

func TestFault36_EditsHiddenByIndexFlagsAreDetected(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(flag, func(t *testing.T) {
			env := newParallelEnv(t, `git update-index `+flag+` README.md; echo $N >>README.md; if [ $N = 1 ]; then report_failure No; else report_done Yes; fi`)
			lane := runLane(t, env, 0, "shelved:agent_failure "+goalMetTrace)
			assertEqual(t, "shelf", env.Git("show", lane.Iterations[0].Shelf+":README.md"), "# Sample\n1")
			assertEqual(t, "branch", env.Git("show", lane.Branch+":README.md"), "# Sample\n2")
		})
	}
}
