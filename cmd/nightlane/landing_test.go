package main_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// threeCommitScript creates step-1.txt and step-2.txt, and then modifies step-1.txt.
const threeCommitScript = `case $N in 1) write_step_file; report_progress One ;; 2) write_step_file; report_progress Two ;; *) echo again >>step-1.txt; report_done Three ;; esac`

// newEnvWithFinishedLane returns an Env in which lane 1 has run script to completion with flags.
func newEnvWithFinishedLane(t *testing.T, script string, flags ...string) *lanetest.Env {
	t.Helper()
	env := newParallelEnv(t, script)
	env.RunExpectingExit(0, append([]string{"run", "Trim it"}, flags...)...)
	return env
}

// snapshotCheckout returns the state of HEAD, the index and the working files, for comparison with a later snapshot.
func snapshotCheckout(env *lanetest.Env) string {
	return env.Git("rev-parse", "HEAD") + env.Git("status", "--porcelain", "--ignored") + env.Git("diff") + env.Git("diff", "--cached")
}

func listFiles(env *lanetest.Env, commit string) string {
	return strings.Join(strings.Fields(env.Git("ls-tree", "-r", "--name-only", commit)), " ")
}

// countLandedIterations returns the number of landed iterations of lane 1.
func countLandedIterations(env *lanetest.Env) int {
	return strings.Count(env.RunExpectingExit(0, "show", "1").Stdout, "[landed]")
}

func TestPick_FromSeveralLanesThenLandRemainder(t *testing.T) {
	env := newEnvWithFinishedLane(t, threeCommitScript)
	env.SetAgentScript(`echo x >other.txt; report_done Other`)
	env.RunExpectingExit(0, "run", "Other")
	before := snapshotCheckout(env)
	assertContains(t, "dry run", env.RunExpectingExit(1, "pick", "1:3", "2:1", "--dry-run").Stdout, "needs "+env.ShowLane("1").Commits[0][:7], "clean")
	env.RunExpectingExit(0, "pick", "1:3", "1:1", "--dry-run")
	assertEqual(t, "checkout", snapshotCheckout(env), before)
	env.RunExpectingExit(0, "pick", "1:3", "2:1", "1:1", "--squash")
	assertEqual(t, "commits", env.Git("rev-list", "--count", "main"), "2")
	assertEqual(t, "files", listFiles(env, "main"), "README.md other.txt step-1.txt")
	assertEqual(t, "landed", countLandedIterations(env), 2)
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "file", env.ReadFile("step-2.txt"), "step 2\n")
	assertEqual(t, "both landed", env.ShowLane("1").Landed && env.ShowLane("2").Landed, true)
	assertContains(t, "a second landing", env.RunExpectingExit(1, "land", "1").Stderr, "no commit that main lacks")
}

func TestLand_OntoBranchInAnyWorktree(t *testing.T) {
	env := newEnvWithFinishedLane(t, threeCommitScript)
	env.Git("branch", "nowhere")
	env.Git("tag", "nowhere")
	env.Git("worktree", "add", "-b", "elsewhere", env.ScratchPath("elsewhere"))
	before := snapshotCheckout(env)
	env.RunExpectingExit(0, "land", "1", "--onto", "nowhere")
	env.RunExpectingExit(0, "land", "1", "--onto", "elsewhere", "--squash")
	assertContains(t, "a second squash", env.RunExpectingExit(1, "land", "1", "--onto", "elsewhere").Stderr, "no commit that elsewhere lacks")
	env.RunExpectingExit(2, "land", "1", "--onto", "absent")
	assertEqual(t, "checkout", snapshotCheckout(env), before)
	assertEqual(t, "files", listFiles(env, "heads/nowhere"), "README.md step-1.txt step-2.txt")
	assertEqual(t, "other checkout", env.WithDir(env.ScratchPath("elsewhere")).ReadFile("step-2.txt"), "step 2\n")
	assertContains(t, "landing on the base", env.RunExpectingExit(0, "land", "1").Stdout, "as a merge on main")
	assertEqual(t, "merge's parent", env.Git("rev-parse", "main^2"), env.ShowLane("1").Commits[2])
}

func TestFault07_LandingPreservesUserFiles(t *testing.T) {
	env := newEnvWithFinishedLane(t, `write_step_file; echo x >b.log; echo lane >>README.md; report_done One`)
	env.WriteFile("mine.txt", "one\n")
	env.WriteFile(".gitignore", "*.log\n")
	env.CommitAll("Mine")
	env.WriteFile("mine.txt", "staged\n")
	env.Git("add", "mine.txt")
	for _, name := range []string{"mine.txt", "new.txt", "a.log", "b.log", "step-1.txt", "README.md"} {
		env.WriteFile(name, "the user's\n")
	}
	before := snapshotCheckout(env)
	assertContains(t, "error message", env.RunExpectingExit(1, "land", "1").Stderr, "README.md, b.log, step-1.txt in")
	assertEqual(t, "checkout", snapshotCheckout(env), before)
	env.Git("clean", "-fx", "b.log", "step-1.txt")
	env.Git("checkout", "README.md")
	before = snapshotCheckout(env)
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "status", env.Git("status", "--porcelain", "--ignored"), "MM mine.txt\n?? new.txt\n!! a.log")
	assertEqual(t, "committed file", env.Git("show", "main:mine.txt"), "one")
	assertContains(t, "undo", env.RunExpectingExit(0, "undo").Stdout, "reset main", "refs/nightlane/undone/")
	assertEqual(t, "checkout after undo", snapshotCheckout(env), before)
}

func TestFault38_ConflictChangesNothingUntilResolved(t *testing.T) {
	const lines = "1\n2\n3\n4\n5\n6\n7\n8\n"
	for name, tc := range map[string]struct{ main, lane, named, ours, theirs string }{
		"text":           {`sed -i.b s/1/main/ f; rm f.b`, `sed -i.b 's/1/lane/;s/8/end/' f; rm f.b`, "f", "f:main f:end", "f:lane f:end"},
		"binary":         {`printf 'main\n\0' >f`, `printf 'lane\n\0' >f`, "f", "f:main", "f:lane"},
		"delete-modify":  {`rm f`, `echo lane >>f`, "f", "", "f:lane"},
		"modify-delete":  {`echo main >>f`, `rm f`, "f", "f:main", ""},
		"rename":         {`mv f a; echo main >>a`, `mv f b; echo lane >>b`, "a, b, f", "a:main", "b:lane"},
		"file-directory": {`echo main >d`, `mkdir d; echo lane >d/x`, "d", "d:main", "d/x:lane"},
		"directory-file": {`mkdir d; echo main >d/x`, `echo lane >d`, "d", "d/x:main", "d:lane"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, tc.lane+"; report_done One")
			env.WriteFile("f", lines)
			env.CommitAll("Add f")
			env.RunExpectingExit(0, "run", "Trim it")
			env.Git("-c", "alias.change=!"+tc.main, "change")
			env.CommitAll("Mine")
			before := snapshotCheckout(env)
			assertContains(t, "conflict", env.RunExpectingExit(1, "pick", "1:1").Stderr, "conflicts in "+tc.named+";")
			assertContains(t, "report", env.RunExpectingExit(0, "report").Stdout, "conflicts with main in "+tc.named+"\n")
			assertEqual(t, "checkout", snapshotCheckout(env), before)
			assertEqual(t, "landed", env.ShowLane("1").Landed, false)
			for _, command := range [][]string{{"land", "1", "--resolve", "ours"}, {"pick", "1:1", "--resolve", "theirs"}} {
				env.RunExpectingExit(0, command...)
				found := env.Git("-c", "alias.found=!git grep -aE 'main|lane|end|<<<' || true", "found")
				assertEqual(t, command[3], strings.Join(strings.Fields(found), " "), map[string]string{"ours": tc.ours, "theirs": tc.theirs}[command[3]])
				env.RunExpectingExit(0, "undo")
				assertEqual(t, "checkout after undo", snapshotCheckout(env), before)
			}
			if strings.Contains(name, "directory") {
				assertContains(t, "agent resolution error", env.RunExpectingExit(1, "land", "1", "--resolve", "agent").Stderr, "choose one side")
				assertEqual(t, "calls", len(env.ListCalls()), 1)
			}
		})
	}
}

func TestLand_AgentResolutionIsBilledOnFailureAndSuccess(t *testing.T) {
	env := newEnvWithFinishedLane(t, `echo lane >README.md; report_done One`)
	env.WriteFile("README.md", "main\n")
	env.CommitAll("Mine")
	before := snapshotCheckout(env)
	env.SetAgentScript(`report_done "I did nothing"`)
	assertContains(t, "an idle agent", env.RunExpectingExit(1, "land", "1", "--resolve", "agent").Stderr, "README.md still has conflict markers")
	assertEqual(t, "checkout", snapshotCheckout(env), before)
	env.SetAgentScript(`echo both >README.md; echo x >stray; report_done Joined`)
	env.RunExpectingExit(0, "land", "1", "--resolve", "agent")
	assertEqual(t, "file", env.ReadFile("README.md"), "both\n")
	assertEqual(t, "files", listFiles(env, "main"), "README.md")
	assertEqual(t, "cost", env.ShowLane("1").Usage.Cost.USD, 0.75)
}

func TestFault38_FailedCheckCancelCrashOrMovedTargetLandsNothing(t *testing.T) {
	env := newEnvWithFinishedLane(t, `write_step_file; report_done One`, "--verify", `. "$SCRATCH/functions"; if [ -e hold ]; then wait_at_barrier "$(cat "$SCRATCH/which")"; fi; `+verifyCommand)
	env.WriteFile("red", "it is broken\n")
	env.CommitAll("Break")
	before := snapshotCheckout(env)
	assertContains(t, "failed check", env.RunExpectingExit(1, "land", "1").Stderr, "it is broken", "--no-verify")
	assertEqual(t, "checkout", snapshotCheckout(env), before)
	env.Git("mv", "red", "hold")
	env.CommitAll("Hold")
	before = snapshotCheckout(env)
	for name, signal := range map[string]syscall.Signal{"cancel": syscall.SIGINT, "crash": syscall.SIGKILL} {
		env.WriteFile(env.ScratchPath("which"), name)
		cmd := env.Command("land", "1")
		wait := env.StartCommand(cmd)
		env.WaitForBarrier(name)
		assertEqual(t, "signal", cmd.Process.Signal(signal), nil)
		assertEqual(t, "success", wait().ExitCode == 0, false)
		assertEqual(t, "checkout after a "+name, snapshotCheckout(env), before)
	}
	env.WriteFile(env.ScratchPath("which"), "moved")
	wait := env.StartCommand(env.Command("land", "1"))
	env.WaitForBarrier("moved")
	env.CommitAll("Advance main")
	before = snapshotCheckout(env)
	env.ReleaseBarrier("moved")
	assertContains(t, "error message", wait().Stderr, "moved during the landing")
	assertEqual(t, "checkout", snapshotCheckout(env), before)
	assertEqual(t, "landed", env.ShowLane("1").Landed, false)
	assertNotContains(t, "worktrees", env.Git("worktree", "list"), "scratch")
	assertContains(t, "undo", env.RunExpectingExit(1, "undo").Stderr, "no landing")
}

func TestLand_CompletesAfterCrashDuringBranchUpdate(t *testing.T) {
	env := newEnvWithFinishedLane(t, `write_step_file; report_done One`)
	env.StubProgram("hold", `wait_at_barrier moving; cat`)
	env.Git("config", "filter.hold.smudge", "hold")
	env.WriteFile(".git/info/attributes", "step-1.txt filter=hold\n")
	cmd := env.Command("land", "1", "--no-verify")
	wait := env.StartCommand(cmd)
	env.WaitForBarrier("moving")
	assertEqual(t, "signal", syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), nil)
	wait()
	env.ReleaseBarrier("moving")
	env.WaitUntil("the lane has landed", func() bool { return env.ShowLane("1").Landed })
	assertEqual(t, "status", env.Git("status", "--porcelain"), "")
	env.RunExpectingExit(0, "undo")
	assertEqual(t, "files", listFiles(env, "main"), "README.md")
}

func TestUndo_RevertsAfterLaterCommitOrPush(t *testing.T) {
	env := newEnvWithFinishedLane(t, threeCommitScript)
	env.RunExpectingExit(0, "land", "1")
	env.WriteFile("later.txt", "x\n")
	env.CommitAll("Later")
	assertContains(t, "undo", env.RunExpectingExit(0, "undo").Stdout, "reverted")
	assertEqual(t, "files", listFiles(env, "main"), "README.md later.txt")
	assertEqual(t, "landed", countLandedIterations(env), 0)
	env.RunExpectingExit(1, "undo")
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "file", env.ReadFile("step-1.txt"), "step 1\nagain\n")
	assertEqual(t, "landed", countLandedIterations(env), 3)
	env.Git("update-ref", "refs/remotes/shared/main", "main")
	assertContains(t, "undo after a push", env.RunExpectingExit(0, "undo").Stdout, "reverted")
	assertEqual(t, "files", listFiles(env, "main"), "README.md later.txt")
}

func TestLand_RepeatsAfterManualRevert(t *testing.T) {
	env := newEnvWithFinishedLane(t, threeCommitScript)
	env.RunExpectingExit(0, "land", "1")
	env.Git("revert", "--no-edit", "-m", "1", "main")
	assertEqual(t, "landed", countLandedIterations(env), 0)
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "file", env.ReadFile("step-1.txt"), "step 1\nagain\n")
}

func TestFault40_LandedWorkIsDetectedAfterLaterEdits(t *testing.T) {
	env := newEnvWithFinishedLane(t, threeCommitScript)
	env.SetAgentScript(`write_step_file; echo other >step-2.txt; report_done Other`)
	env.RunExpectingExit(0, "run", "Touch the same files")
	env.CommitAll("Move on")
	start, branch := env.Git("rev-parse", "main"), env.ShowLane("1").Branch
	for name, land := range map[string]func(){
		"picked":           func() { env.RunExpectingExit(0, "pick", "1:1", "1:2", "1:3") },
		"squashed":         func() { env.RunExpectingExit(0, "land", "1", "--squash") },
		"picked by hand":   func() { env.Git("cherry-pick", "main.."+branch) },
		"squashed by hand": func() { env.Git("merge", "--squash", branch); env.CommitAll("In my own words") },
	} {
		env.Git("reset", "--hard", start)
		assertEqual(t, "landed before it is "+name, countLandedIterations(env), 0)
		land()
		env.WriteFile("step-1.txt", "rewritten\n")
		env.CommitAll("Rewrite")
		assertEqual(t, name, countLandedIterations(env), 3)
		assertEqual(t, "landed lanes once "+name, strings.Count(env.RunExpectingExit(0, "status").Stdout, ", landed"), 1)
	}
}

func TestPick_AcceptsShelvedIteration(t *testing.T) {
	env := newEnvWithFinishedLane(t, `write_step_file; case $N in 1) report_failure "Half way" ;; *) report_done Two ;; esac`)
	env.RunExpectingExit(0, "pick", "1:1")
	assertEqual(t, "files", listFiles(env, "main"), "README.md step-1.txt")
	assertContains(t, "message", env.Git("log", "-1", "--format=%B"), "Half way", "Nightlane-Iteration: 1")
	assertEqual(t, "landed", countLandedIterations(env), 1)
	env.RunExpectingExit(2, "pick", "1:9")
}

func TestStatus_PredictsConflictsExceptWithinRace(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) echo "$NIGHTLANE_LANE" >README.md; report_progress One ;; *) wait_at_barrier "at-${NIGHTLANE_LANE%%-*}"; report_done Two ;; esac`)
	env.StartLane("Race", "--agent", "claude", "--agent", "claude")
	env.WaitForBarrier("at-1")
	env.WaitForBarrier("at-2")
	assertNotContains(t, "warnings", env.RunExpectingExit(0, "status").Stderr, "conflicts")
	env.StartLane("Third")
	env.WaitForBarrier("at-3")
	env.WriteFile("README.md", "main\n")
	env.CommitAll("Mine")
	warnings := env.RunExpectingExit(0, "status").Stderr
	assertContains(t, "warnings", warnings, "3-third conflicts with main in README.md", "3-third conflicts with 1-race")
	assertEqual(t, "line count, including the cost line", strings.Count(warnings, "\n"), 8)
	assertEqual(t, "lanes in the race", strings.Count(env.RunExpectingExit(0, "report").Stdout, "in the race"), 2)
}
