package main_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// runLaneWithEachOutcome runs a lane with one iteration of each outcome. Later agent calls report done immediately.
func runLaneWithEachOutcome(t *testing.T) (*lanetest.Env, lanetest.Lane) {
	t.Helper()
	env := newParallelEnv(t, `case $N in
1) write_step_file; report_progress One ;;
2) write_step_file; report_failure Two ;;
3) report_progress Three ;;
4) write_step_file; echo no >red; report_progress Four ;;
*) write_step_file; rm red; echo out >.gitignore; echo built >out; report_done Five ;;
esac`)
	lane := runLane(t, env, 0, "committed shelved:agent_failure unchanged repairing:verify_failed committed -> done:goal_met", "--verify", verifyCommand)
	env.SetAgentScript(`rm -f red; echo new >new.txt; report_done Again`)
	return env, lane
}

// listFilesByIteration returns, indexed by iteration, the files that the lane of [runLaneWithEachOutcome] has added.
func listFilesByIteration() []string {
	return []string{"", "step-1.txt", "step-1.txt step-2.txt", "step-1.txt", "red step-1.txt step-4.txt", ".gitignore step-1.txt step-4.txt step-5.txt"}
}

func TestRewind_MovesToAnyIteration(t *testing.T) {
	env, lane := runLaneWithEachOutcome(t)
	tree := env.WithDir(lane.Worktree)
	addUncommittedChanges(tree)
	for i, n := range []int{2, 2, 0, 5, 4, 3, 1, 5, 2} {
		output := env.RunExpectingExit(0, "rewind", "1", strconv.Itoa(n))
		if i == 0 {
			assertContains(t, "output", output.String(), "refs/nightlane/archive/")
			assertEqual(t, "archived file", env.Git("show", env.Git("for-each-ref", "--format=%(refname)", "refs/nightlane/archive")+":draft.txt"), "untracked")
		}
		assertEqual(t, "files after "+strconv.Itoa(n), strings.Join(strings.Fields(tree.Git("diff", "--name-only", "main")+" "+tree.Git("ls-files", "--others")), " "), listFilesByIteration()[n])
		assertBranchMatchesLane(t, env, env.ShowLane("1"))
	}
	env.RunExpectingExit(2, "rewind", "1", "6")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "files", listChangedFiles(env, env.WaitForState("1", "done").Branch), "new.txt step-1.txt step-2.txt")
	assertContains(t, "brief", env.ReadBrief("1", 6), "One", "uncommitted, unverified work")
	assertNotContains(t, "brief", env.ReadBrief("1", 6), "Five")
	assertContains(t, "notes", env.RunExpectingExit(0, "notes", "1").Stdout, "Five", "rewound")
}

func TestRewind_PreservesLaterManualCommits(t *testing.T) {
	env, lane := runLaneWithEachOutcome(t)
	env.RunExpectingExit(0, "rewind", "1", "2")
	tree := env.WithDir(lane.Worktree)
	tree.WriteFile("mine.txt", "mine\n")
	tree.CommitAll("By hand")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "files", listChangedFiles(env, env.WaitForState("1", "done").Branch), "mine.txt new.txt step-1.txt step-2.txt")
}

func TestFork_StartsFromAnyIteration(t *testing.T) {
	env, lane := runLaneWithEachOutcome(t)
	for n, files := range listFilesByIteration() {
		id := strings.TrimSpace(env.RunExpectingExit(0, "fork", "1", strconv.Itoa(n), "--steer", "Try a table").Stdout)
		fork := env.WaitForState(id, "done")
		assertEqual(t, "files of "+id, strings.Join(strings.Fields(strings.Replace(listChangedFiles(env, fork.Branch), "new.txt", "", 1)), " "), strings.TrimPrefix(files, "red "))
		assertBranchMatchesLane(t, env, fork)
		assertContains(t, "brief", env.ReadBrief(id, n+1), "Trim it", "Try a table")
		assertEqual(t, "brief includes iteration 1", strings.Contains(env.ReadBrief(id, n+1), "Iteration 1: committed"), n > 0)
		assertEqual(t, "notes include iteration 5", strings.Contains(env.RunExpectingExit(0, "notes", id).Stdout, "Five"), n == 5)
		assertEqual(t, "cost", fork.Usage.Cost.USD, 0.25)
	}
	assertEqual(t, "first lane", env.ShowLane("1").FormatTrace(), lane.FormatTrace())
	assertBranchMatchesLane(t, env, lane)
}

func TestRewind_ClearsBlockingQuestion(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1 | 2) report_progress Stuck '`+blockingQuestion+`' ;; *) report_done Two ;; esac`)
	env.StartLane("Trim it")
	for range 2 {
		env.WaitForState("1", "asking")
		env.RunExpectingExit(0, "rewind", "1", "0")
		assertNotContains(t, "inbox", env.RunExpectingExit(0, "inbox", "--json").Stdout, `"question"`)
		env.RunExpectingExit(0, "resume", "1")
	}
	assertEqual(t, "files", listChangedFiles(env, env.WaitForState("1", "done").Branch), "step-3.txt")
}

func TestRewind_DoesNotOverwriteIgnoredFile(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) echo old >local.env; report_progress One ;; *) rm local.env; echo local.env >.gitignore; report_done Two ;; esac`)
	env.StartLane("Trim it")
	tree := env.WithDir(env.WaitForState("1", "done").Worktree)
	tree.WriteFile("local.env", "mine\n")
	assertContains(t, "error message", env.RunExpectingExit(1, "rewind", "1", "1").Stderr, "ignored local.env")
	assertEqual(t, "file", tree.ReadFile("local.env"), "mine\n")
	env.RunExpectingExit(0, "rewind", "1", "0")
}
