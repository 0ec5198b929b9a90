package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// twoStepScript commits step-1.txt and a change to README.md after the barrier "first", and step-2.txt after the barrier "second".
const twoStepScript = `write_step_file
if [ $N = 1 ]; then echo lane >>README.md; wait_at_barrier first; report_progress One; else wait_at_barrier second; report_done Two; fi`

const twoStepTrace = "committed committed -> done:goal_met"

// startTwoStepLane starts a --current-branch lane on twoStepScript, and waits until it is in its first iteration.
func startTwoStepLane(t *testing.T) *lanetest.Env {
	t.Helper()
	env := newParallelEnv(t, twoStepScript)
	env.StartLane("Trim it", "--current-branch")
	env.WaitForBarrier("first")
	return env
}

func releaseBothSteps(env *lanetest.Env) {
	env.ReleaseBarrier("first")
	env.ReleaseBarrier("second")
}

func readLaneLedger(env *lanetest.Env) string {
	return env.ReadFile(".git/nightlane/lanes/1-trim-it/ledger.jsonl")
}

func TestFault07_CurrentBranchReceivesEachCommit(t *testing.T) {
	env := startTwoStepLane(t)
	env.WriteFile("mine.txt", "typed by the user\n")
	env.ReleaseBarrier("first")
	env.WaitForBarrier("second")
	assertEqual(t, "HEAD after one commit", env.Git("rev-parse", "HEAD"), env.ShowLane("1").Commits[0])
	assertEqual(t, "checkout's file", env.ReadFile("step-1.txt"), "step 1\n")
	assertEqual(t, "uncommitted work is in the checkout", env.FileExists("step-2.txt"), false)
	env.ReleaseBarrier("second")

	lane := waitForTrace(t, env, twoStepTrace)
	assertEqual(t, "branch", lane.Branch, "main")
	assertEqual(t, "landed", lane.Landed, true)
	assertEqual(t, "worktree's branch", env.WithDir(lane.Worktree).Git("branch", "--show-current"), "nightlane/1-trim-it")
	assertEqual(t, "HEAD", env.Git("rev-parse", "HEAD"), lane.Commits[1])
	assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), "?? mine.txt")
	assertContains(t, "land", env.RunExpectingExit(1, "land", "1").Stderr, "nothing to land")
	assertContains(t, "undo", env.RunExpectingExit(1, "undo").Stderr, "no landing")
	assertContains(t, "rewind", env.RunExpectingExit(1, "rewind", "1", "1").Stderr, "fork the lane")
	env.RunExpectingExit(0, "archive", "1")
	assertEqual(t, "worktree exists after archiving", env.FileExists(lane.Worktree), false)
	assertEqual(t, "HEAD after archiving", env.Git("rev-parse", "HEAD"), lane.Commits[1])
}

func TestCurrentBranch_KeepsIgnoredFiles(t *testing.T) {
	for _, mode := range []string{"on", "off"} {
		t.Run("sandbox "+mode, func(t *testing.T) {
			env := newParallelEnv(t, `git clean -fdxq; write_step_file; report_done Step`)
			env.WriteFile(".gitignore", ".env\ndev.sqlite\n")
			env.CommitAll("Ignore")
			env.WriteFile(".env", "A=1")
			env.WriteFile("dev.sqlite", "rows")
			runLane(t, env, 0, "committed -> done:goal_met", "--current-branch", "--sandbox", mode)
			assertEqual(t, "files", env.ReadFile(".env")+env.ReadFile("dev.sqlite")+env.ReadFile("step-1.txt"), "A=1rowsstep 1\n")
		})
	}
}

func TestCurrentBranch_AppliesSetupAndCopy(t *testing.T) {
	env := newParallelEnv(t, `cat local.conf installed >seen.txt; report_done Step`)
	env.WriteFile(".gitignore", "local.conf\ninstalled\n")
	env.CommitConfig("copy: [local.conf]\nsetup: ['echo installed >installed']")
	env.WriteFile("local.conf", "copied\n")
	runLane(t, env, 0, "committed -> done:goal_met", "--current-branch")
	assertEqual(t, "files that the agent read", env.ReadFile("seen.txt"), "copied\ninstalled\n")
	assertEqual(t, "setup ran in the checkout", env.FileExists("installed"), false)
}

func TestCurrentBranch_NeverOverwritesUserFiles(t *testing.T) {
	for name, test := range map[string]struct {
		path    string
		prepare func(*lanetest.Env)
	}{
		"modified":         {"README.md", func(*lanetest.Env) {}},
		"staged":           {"README.md", func(env *lanetest.Env) { env.Git("add", "README.md") }},
		"assume-unchanged": {"README.md", func(env *lanetest.Env) { env.Git("update-index", "--assume-unchanged", "README.md") }},
		"untracked":        {"step-1.txt", func(*lanetest.Env) {}},
		"ignored":          {"step-1.txt", func(env *lanetest.Env) { env.WriteFile(".gitignore", "step-1.txt\n") }},
	} {
		t.Run(name, func(t *testing.T) {
			env := startTwoStepLane(t)
			base := env.Git("rev-parse", "main")
			env.WriteFile(test.path, "typed by the user\n")
			test.prepare(env)
			releaseBothSteps(env)
			lane := waitForTrace(t, env, twoStepTrace)
			assertEqual(t, "user's file", env.ReadFile(test.path), "typed by the user\n")
			assertEqual(t, "main", env.Git("rev-parse", "main"), base)
			assertEqual(t, "lane's branch", env.Git("rev-parse", "nightlane/1-trim-it"), lane.Commits[1])
			assertEqual(t, "landed", lane.Landed, false)
			assertEqual(t, "notices", strings.Count(readLaneLedger(env), "the lane retries"), 1)
			assertContains(t, "show", env.RunExpectingExit(0, "show", "1").Stdout, "not fast-forwarded", test.path, "nightlane land 1")
		})
	}
}

func TestCurrentBranch_RetriesAfterNextCommit(t *testing.T) {
	env := startTwoStepLane(t)
	env.WriteFile("README.md", "typed by the user\n")
	env.ReleaseBarrier("first")
	env.WaitForBarrier("second")
	assertEqual(t, "first commit is in the checkout", env.FileExists("step-1.txt"), false)
	env.Git("checkout", "README.md")
	env.ReleaseBarrier("second")
	assertEqual(t, "HEAD", waitForTrace(t, env, twoStepTrace).Commits[1], env.Git("rev-parse", "HEAD"))
}

func TestCurrentBranch_RetriesWhenKilled(t *testing.T) {
	env := startTwoStepLane(t)
	env.WriteFile("README.md", "typed by the user\n")
	env.ReleaseBarrier("first")
	env.WaitForBarrier("second")
	env.Git("checkout", "README.md")
	env.RunExpectingExit(0, "kill", "1")
	assertEqual(t, "HEAD", env.WaitForState("1", "stopped").Commits[0], env.Git("rev-parse", "HEAD"))
}

func TestCurrentBranch_LandMergesAfterUserCommit(t *testing.T) {
	env := startTwoStepLane(t)
	env.ReleaseBarrier("first")
	env.WaitForBarrier("second")
	env.WriteFile("mine.txt", "mine\n")
	env.CommitAll("Commit by the user")
	userCommit := env.Git("rev-parse", "HEAD")
	env.ReleaseBarrier("second")
	waitForTrace(t, env, twoStepTrace)
	assertEqual(t, "HEAD", env.Git("rev-parse", "HEAD"), userCommit)
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "files", env.Git("ls-files"), "README.md\nmine.txt\nstep-1.txt\nstep-2.txt")
	assertEqual(t, "landed", env.ShowLane("1").Landed, true)
}

func TestCurrentBranch_DoesNotUndoReset(t *testing.T) {
	env := startTwoStepLane(t)
	base := env.Git("rev-parse", "main")
	env.ReleaseBarrier("first")
	env.WaitForBarrier("second")
	env.Git("reset", "--hard", base)
	env.ReleaseBarrier("second")
	waitForTrace(t, env, twoStepTrace)
	assertEqual(t, "main", env.Git("rev-parse", "main"), base)
	assertContains(t, "ledger", readLaneLedger(env), "main was reset")
}

func TestCurrentBranch_LeavesSwitchedCheckoutUnchanged(t *testing.T) {
	env := startTwoStepLane(t)
	env.Git("checkout", "-b", "other")
	env.WriteFile("mine.txt", "typed since\n")
	releaseBothSteps(env)
	assertEqual(t, "main", waitForTrace(t, env, twoStepTrace).Commits[1], env.Git("rev-parse", "main"))
	assertEqual(t, "checkout", env.Git("status", "--porcelain", "--branch"), "## other\n?? mine.txt")
}

func TestCurrentBranch_WaitsForRebase(t *testing.T) {
	env := startTwoStepLane(t)
	base := env.Git("rev-parse", "main")
	env.Git("-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD")
	env.ReleaseBarrier("first")
	env.WaitForBarrier("second")
	assertEqual(t, "main during the rebase", env.Git("rev-parse", "main"), base)
	env.Git("rebase", "--continue")
	env.ReleaseBarrier("second")
	assertEqual(t, "HEAD", waitForTrace(t, env, twoStepTrace).Commits[1], env.Git("rev-parse", "HEAD"))
}

func TestCurrentBranch_ResumeContinuesFromUserCommits(t *testing.T) {
	for name, args := range map[string][]string{"new commit": {"--message", "Mine"}, "amended commit": {"--amend", "--message", "Mine"}} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; report_progress Step`)
			first := runLane(t, env, 0, "committed -> stopped:max_iterations", "--current-branch", "--max-iterations", "1").Commits[0]
			env.WriteFile("mine.txt", "mine\n")
			env.Git("add", "mine.txt")
			env.Git(append([]string{"commit"}, args...)...)
			userCommit := env.Git("rev-parse", "HEAD")
			env.RunExpectingExit(0, "resume", "1", "--max-iterations", "2")
			lane := waitForTrace(t, env, "committed committed -> stopped:max_iterations")
			assertEqual(t, "HEAD and its parent", env.Git("rev-parse", "HEAD", "HEAD^"), lane.Commits[1]+"\n"+userCommit)
			assertEqual(t, "first commit is on a ref", env.Git("for-each-ref", "--contains", first) != "", true)
		})
	}
}

func TestCurrentBranch_PushesOnlyDeliveredCommits(t *testing.T) {
	for name, landArgs := range map[string][]string{"merge": {"land", "1"}, "squash": {"land", "1", "--squash"}} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, twoStepScript)
			remote := env.WithDir(t.TempDir())
			remote.Git("init", "--quiet", "--bare")
			env.Git("remote", "add", "origin", remote.Repo)
			env.StartLane("Trim it", "--current-branch", "--push")
			env.ReleaseBarrier("first")
			env.WaitForBarrier("second")
			pushed := env.Git("rev-parse", "main")
			env.WriteFile("mine.txt", "mine\n")
			env.CommitAll("Commit by the user")
			env.ReleaseBarrier("second")
			env.WaitForState("1", "failed")
			assertEqual(t, "remote's refs", remote.Git("for-each-ref", "--format=%(refname) %(objectname)"), "refs/heads/main "+pushed)

			env.RunExpectingExit(0, landArgs...)
			env.RunExpectingExit(0, "resume", "1")
			env.WaitForState("1", "done")
			assertEqual(t, "remote's main", remote.Git("rev-parse", "main"), env.Git("rev-parse", "main"))
			assertContains(t, "remote's files", remote.Git("ls-tree", "main"), "mine.txt", "step-2.txt")
		})
	}
}

func TestCurrentBranch_AllowsOneLanePerBranch(t *testing.T) {
	env := startTwoStepLane(t)
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "Two", "--current-branch").Stderr, "1-trim-it")
	env.Git("checkout", "-b", "other")
	assertEqual(t, "branch of the second lane", env.ShowLane(env.StartLane("Two", "--current-branch")).Branch, "other")
}

// newFastForwardScenario runs a --current-branch lane. After recovery, the checkout must be at the lane's only head commit.
func newFastForwardScenario() killScenario {
	run := func(_ *testing.T, env *lanetest.Env) { env.Run("run", "Trim it", "--current-branch") }
	return killScenario{
		name: "fast-forward", agent: `write_tracked_file; report_done Done`, act: run,
		recover: func(t *testing.T, env *lanetest.Env) {
			if len(env.ListLaneIDs()) == 0 {
				run(t, env)
			}
			resumeUntilDone(t, env)
			assertEqual(t, "HEAD", env.Git("rev-parse", "HEAD"), env.Git("rev-parse", "nightlane/1-trim-it"))
			assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), "")
			assertNotContains(t, "ledger", readLaneLedger(env), "not fast-forwarded")
		},
	}
}
