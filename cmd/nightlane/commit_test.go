package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestCommitMessage_FollowsConfiguredFormat(t *testing.T) {
	for _, tc := range []struct{ name, setting, result, expected string }{
		{"conventional", "conventional", `"Stop the leak" '"commit_type":"fix"'`, "fix: Stop the leak"},
		{"template", "'[{lane}/{n}] {summary}'", `"Stop the leak"`, "[1-trim-it/1] Stop the leak"},
		{"text stays text", "'{summary}'", `'# --amend $(touch x) 精简'`, "# --amend $(touch x) 精简"},
		{"no control codes", "'{summary}'", `'One\u001b[31m\nTwo'`, "One Two"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			env := newParallelEnv(t, "write_step_file; report_done "+tc.result)
			env.CommitConfig("commit_message: " + tc.setting + "\n")
			lane := runLane(t, env, 0, "committed -> done:goal_met")
			assertEqual(t, "subject", env.Git("log", "-1", "--format=%s", lane.Branch), tc.expected)
			assertContains(t, "trailers", env.Git("log", "-1", "--format=%(trailers)", lane.Branch), lane.ID)
		})
	}
}

func TestFault15_HookRejectionStartsRepair(t *testing.T) {
	env := newParallelEnv(t, `if [ $N = 1 ]; then write_step_file; touch ugly; else rm ugly; fi; report_done Step`)
	env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(`if [ -e ugly ]; then echo "lint: ugly is ugly"; exit 1; fi`))
	lane := runLane(t, env, 0, "repairing:commit_rejected committed -> done:goal_met")
	assertContains(t, "repair brief", env.ReadBrief("1", 2), "lint: ugly is ugly")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt")
}

func TestFault15_HangingHookTimesOut(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(`if is_first_call hang; then wait_at_barrier never; fi`))
	runLane(t, env, 0, "repairing:commit_rejected committed -> done:goal_met", "--iteration-timeout", "8s")
}

func TestFault15_HookRewritesAreVerified(t *testing.T) {
	t.Run("verify passes", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(`echo formatted >step-1.txt; git add step-1.txt`))
		lane := runLane(t, env, 0, "committed -> done:goal_met", "--verify", verifyCommand)
		assertBranchMatchesLane(t, env, lane)
		assertEqual(t, "file", env.Git("show", lane.Branch+":step-1.txt"), "formatted")
	})
	t.Run("into a high-risk path", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.CommitConfig("risk: {high: [schema.sql]}")
		env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(`echo generated >schema.sql; git add schema.sql`))
		assertEqual(t, "branch", listChangedFiles(env, runLane(t, env, 3, "-> asking").Branch), "")
		env.RunExpectingExit(0, "answer", "1.1", "yes")
		assertEqual(t, "branch", listChangedFiles(env, waitForTrace(t, env, "committed -> done:goal_met").Branch), "schema.sql step-1.txt")
	})
	t.Run("verify fails", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(`touch red; git add red`))
		env.Run("run", "Trim it", "--verify", verifyCommand, "--max-iterations", "1")
		assertEqual(t, "branch", listChangedFiles(env, env.ShowLane("1").Branch), "")
	})
}

func TestFault15_CommitSigningIsDisabled(t *testing.T) {
	env := newParallelEnv(t, "")
	env.Git("config", "commit.gpgSign", "true")
	runLane(t, env, 0, "committed -> done:goal_met")
}

func TestFault14_StaleIndexLockIsRemoved(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; touch "$(git rev-parse --git-path index.lock)"; report_done Step`)
	runLane(t, env, 0, "committed -> done:goal_met")
}

func TestCommitMessage_HookChangesAreValidatedWithoutGitCommit(t *testing.T) {
	env := newParallelEnv(t, "write_step_file; report_done Step")
	env.WriteFile(".git/hooks/commit-msg", lanetest.BuildScript(`if is_first_call emptied; then echo >"$1"
		elif is_first_call spoiled; then printf 'a\0b' >"$1"
		else printf '\n\n\nChecked  \n\n' >>"$1"; fi`))
	env.Vars = append(env.Vars, "GIT_TRACE="+env.ScratchPath("trace"))
	lane := runLane(t, env, 0, "repairing:commit_rejected repairing:commit_rejected committed -> done:goal_met")
	assertContains(t, "first repair", env.ReadBrief("1", 2), "left the commit message empty")
	assertContains(t, "second repair", env.ReadBrief("1", 3), "NUL byte")
	assertContains(t, "commit", env.Git("cat-file", "commit", lane.Branch)+"$", "3\n\nChecked$")
	assertContains(t, "git's trace", env.ReadFile(env.ScratchPath("trace")), "git commit-tree ")
	assertNotContains(t, "git's trace", env.ReadFile(env.ScratchPath("trace")), "git commit ")
}
