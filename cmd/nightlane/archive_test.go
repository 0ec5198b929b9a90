package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// addUncommittedChanges creates staged, unstaged and untracked changes in tree, and returns its git status.
func addUncommittedChanges(tree *lanetest.Env) string {
	tree.WriteFile("README.md", "staged\n")
	tree.Git("add", "README.md")
	tree.WriteFile("README.md", "unstaged\n")
	tree.WriteFile("draft.txt", "untracked\n")
	return tree.Git("status", "--porcelain=2", "--branch")
}

func TestArchive_RestoreRecoversWorktreeState(t *testing.T) {
	env := newParallelEnv(t, "")
	lane := runLane(t, env, 0, goalMetTrace)
	tree := env.WithDir(lane.Worktree)
	tree.CommitAll("By hand")
	before := addUncommittedChanges(tree)
	assertContains(t, "confirmation", env.RunExpectingExit(0, "archive", "1").Stderr, "Ignored files")
	assertEqual(t, "worktree exists", env.FileExists(lane.Worktree), false)
	assertEqual(t, "usage", env.ShowLane("1").Usage, lane.Usage)
	assertContains(t, "notes", env.RunExpectingExit(0, "notes", "1").Stdout, "Meet the goal")
	env.RunExpectingExit(0, "logs", "1")

	// Restore must reject another worktree's directory, both at a new path and at the lane's original path.
	for _, path := range []string{filepath.Join(env.Home, "mine"), lane.Worktree} {
		env.Git("worktree", "add", "--detach", path)
		env.WriteFile(path+"/README.md", "mine\n")
		assertContains(t, "error message", env.RunExpectingExit(1, "restore", "1", "--path", path).Stderr, "not empty")
		assertEqual(t, "user's file", env.ReadFile(path+"/README.md"), "mine\n")
	}

	env.Git("branch", "-D", lane.Branch)
	tree = env.WithDir(strings.TrimSpace(env.RunExpectingExit(0, "restore", "1", "--path", "../re view").Stdout))
	assertEqual(t, "status", tree.Git("status", "--porcelain=2", "--branch"), before)
	assertEqual(t, "files", tree.ReadFile("README.md")+tree.ReadFile("draft.txt"), "unstaged\nuntracked\n")

	env.RunExpectingExit(0, "archive", "1")
	env.Git("branch", "-f", lane.Branch, "main")
	assertContains(t, "notice", env.RunExpectingExit(0, "restore", "1").Stderr, "has moved", "refs/nightlane/archive/")
	assertEqual(t, "moved branch", env.Git("rev-parse", lane.Branch), env.Git("rev-parse", "main"))
}

func TestResume_RestoresWorktreeAndRunsSetup(t *testing.T) {
	for name, tc := range map[string]struct {
		damage func(env *lanetest.Env, lane lanetest.Lane)
		files  string
	}{
		"archived": {func(env *lanetest.Env, _ lanetest.Lane) { env.RunExpectingExit(0, "archive", "1") }, "README.md draft.txt step-1.txt step-2.txt"},
		"without its index": {func(env *lanetest.Env, lane lanetest.Lane) {
			_ = os.Remove(env.Repo + "/.git/worktrees/" + lane.ID + "/index")
		}, "README.md draft.txt step-1.txt step-2.txt"},
		"deleted with its branch": {func(env *lanetest.Env, lane lanetest.Lane) {
			_ = os.RemoveAll(lane.Worktree)
			env.Git("update-ref", "-d", "refs/heads/"+lane.Branch)
		}, "step-1.txt step-2.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; case $N in 1) report_progress One ;; *) report_done Two ;; esac`)
			env.CommitConfig("setup: [touch made]\nverify: [test -e made]\n")
			env.Run("run", "Trim it", "--max-iterations", "1")
			lane := env.ShowLane("1")
			addUncommittedChanges(env.WithDir(lane.Worktree))
			tc.damage(env, lane)
			env.RunExpectingExit(0, "resume", "1", "--max-iterations", "5")
			assertEqual(t, "files", listChangedFiles(env, waitForTrace(t, env, "committed "+goalMetTrace).Branch), tc.files)
		})
	}
}

func TestArchive_ShelvesWorkOfCrashedLane(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; wait_at_barrier working`)
	env.StartLane("Trim it")
	env.WaitForBarrier("working")
	assertContains(t, "error message", env.RunExpectingExit(1, "archive", "1").Stderr, "while the lane is running")
	crashLane(t, env)
	env.RunExpectingExit(0, "archive", "1")
	assertEqual(t, "shelf", listChangedFiles(env, env.ShowLane("1").Iterations[0].Shelf), "step-1.txt")
	assertEqual(t, "processes", len(env.ListProcesses()), 0)
}

func TestArchive_LaneStillAcceptsAnswer(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) touch red; report_progress Stuck '`+blockingQuestion+`' ;; *) rm red; report_done Two ;; esac`)
	env.CommitConfig("setup: [touch made]\n")
	env.StartLane("Trim it", "--verify", verifyCommand)
	env.WaitForState("1", "asking")
	env.RunExpectingExit(0, "archive", "1")
	env.RunExpectingExit(0, "answer", "1", "A")
	assertEqual(t, "files", listChangedFiles(env, env.WaitForState("1", "done").Branch), "step-1.txt step-2.txt")
}

func TestArchive_DeletesLargeWorktreeInBackground(t *testing.T) {
	env := newParallelEnv(t, `i=0; mkdir built; while [ $((i += 1)) -le 1100 ]; do : >built/$i; done; write_step_file; report_done Step`)
	env.WriteFile(".gitignore", "built\n")
	env.CommitAll("Ignore")
	lane := runLane(t, env, 0, "committed -> done:goal_met")
	env.RunExpectingExit(0, "archive", "--all")
	assertEqual(t, "worktree exists", env.FileExists(lane.Worktree), false)
	removedDir := filepath.Join(filepath.Dir(lane.Worktree), ".removed-"+lane.ID)
	env.WaitUntil("the worktree's files are deleted", func() bool { return !env.FileExists(removedDir) })

	env.WriteFile(removedDir+"/left", "by a restart\n")
	env.RunExpectingExit(0, "prune")
	assertEqual(t, "removed directory exists after prune", env.FileExists(removedDir), false)
}

func TestArchiveAll_SkipsLaneWithOpenQuestion(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Step '"question":{"text":"Which?","options":["This","That"],"recommended":"A"}'`)
	runLane(t, env, 0, "committed -> done:goal_met")
	output := env.RunExpectingExit(0, "archive", "--all").Stderr
	assertContains(t, "answer", output, "skipped 1-trim-it because the lane has an open question", "nightlane archive 1", "There is no lane to archive")
	assertNotContains(t, "answer", output, "nightlane restore")
	assertContains(t, "inbox", env.RunExpectingExit(0, "inbox").Stdout, " next: nightlane answer 1.1 CHOICE\n", " next: nightlane land 1\n")
	assertContains(t, "totals", env.RunExpectingExit(0, "status", "--tmux").Stdout, "1 done")
	assertContains(t, "answer by name", env.RunExpectingExit(0, "archive", "1").Stderr, "nightlane restore")
	assertNotContains(t, "totals", env.RunExpectingExit(0, "status", "--tmux").Stdout, "1 done")
}
