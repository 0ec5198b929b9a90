package main_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/proc"
)

func signalLane(t *testing.T, env *lanetest.Env, signal syscall.Signal) {
	t.Helper()
	pid := env.ShowLane("1").PID
	if !slices.Contains(env.ListProcesses(), pid) {
		t.Fatalf("the lane's pid is %d, and the processes are %v", pid, env.ListProcesses())
	}
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

func crashLane(t *testing.T, env *lanetest.Env) {
	t.Helper()
	signalLane(t, env, syscall.SIGKILL)
	env.WaitForState("1", "crashed")
}

func TestFault01_LaneSurvivesTerminalHangup(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	cmd := env.Command("run", "Trim it", "--headless")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	env.WaitForBarrier("second")
	terminal.Close()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGHUP)
	_ = cmd.Wait()
	assertEqual(t, "trace", env.ShowLane("1").FormatTrace(), "committed -> running")
	env.ReleaseBarrier("second")
	waitForTrace(t, env, "committed committed committed -> done:goal_met")
}

func TestFault02_RecoversFromKillDuringAgentCall(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in
1) report_progress One ;;
2) trap "" HUP; emit_message Working 70; wait_at_barrier second ;;
*) if grep -q . step-2.txt; then report_failure "The old work is here"; else report_done Last; fi ;;
esac`)
	// Only without namespaces does an agent outlive its lane.
	env.DisableNamespaces()
	env.StartLane("Trim it")
	survivor := env.WaitForBarrier("second")
	env.WaitUntil("the output is on disk", func() bool { return strings.Contains(env.Run("logs", "1").Stdout, "Working") })
	crashLane(t, env)
	assertContains(t, "status", env.RunExpectingExit(0, "status").Stdout, "crashed")
	env.RunExpectingExit(1, "wait", "1")
	assertEqual(t, "agent survived", proc.IsAlive(survivor), true)

	env.RunExpectingExit(0, "resume", "1")
	lane := waitForTrace(t, env, "committed shelved:interrupted committed -> done:goal_met")
	assertEqual(t, "agent is alive after resume", proc.IsAlive(survivor), false)
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[1].Shelf), "step-1.txt step-2.txt")
	assertEqual(t, "tokens", lane.Usage.Tokens(), 2070)
	assertContains(t, "show", env.RunExpectingExit(0, "show", "1").Stdout, lane.Iterations[1].Shelf)
	assertBranchMatchesLane(t, env, lane)
}

func TestFault02_RecoversFromKillDuringOtherSteps(t *testing.T) {
	const (
		untouched = "committed -> done:goal_met"
		shelved   = "shelved:interrupted committed -> done:goal_met"
	)
	for _, tc := range []struct{ name, program, when, trace, files string }{
		{"setup", "prepare", "true", untouched, "step-1.txt"},
		{"verify on the base", "check", "true", untouched, "step-1.txt"},
		{"verify", "check", "test -e step-1.txt", shelved, "step-2.txt"},
		{"before the commit", "pre-commit", "true", shelved, "step-2.txt"},
		{"after the commit", "post-commit", "true", untouched, "step-1.txt"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			env := newParallelEnv(t, "")
			env.CommitConfig("setup: [prepare]\nverify: [check]\n")
			env.Git("config", "core.hooksPath", env.Bin)
			env.StubProgram("prepare", "")
			env.StubProgram("check", "")
			env.StubProgram(tc.program, `if `+tc.when+` && is_first_call crash; then trap "" HUP; wait_at_barrier here; fi`)
			env.StartLane("Trim it")
			env.WaitForBarrier("here")
			crashLane(t, env)
			env.RunExpectingExit(0, "resume", "1")
			lane := waitForTrace(t, env, tc.trace)
			assertBranchMatchesLane(t, env, lane)
			assertEqual(t, "commits", len(lane.Commits), 1)
			assertEqual(t, "files", listChangedFiles(env, lane.Branch), tc.files)
			assertEqual(t, "tokens", lane.Usage.Tokens(), int64(1000*len(env.ListCalls())))
		})
	}
}

func TestFault02_RecoversFromKillWhilePausedWithTornLedger(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	env.StartLane("Trim it")
	env.WaitForBarrier("second")
	env.RunExpectingExit(0, "pause", "1")
	crashLane(t, env)
	const ledger = ".git/nightlane/lanes/1-trim-it/ledger.jsonl"
	env.WriteFile(ledger, env.ReadFile(ledger)+`{"v":1,"se`)
	assertEqual(t, "trace", env.ShowLane("1").FormatTrace(), "committed -> crashed")

	first, second := env.StartCommand(env.Command("resume", "1")), env.StartCommand(env.Command("resume", "1"))
	if a, b := first(), second(); a.ExitCode != 0 && b.ExitCode != 0 {
		t.Fatalf("both resume commands failed: %s\n%s", a, b)
	}
	waitForTrace(t, env, "committed shelved:interrupted committed -> done:goal_met")
	assertEqual(t, "calls", len(env.ListCalls()), 3)
}

func TestKill_CleansUpCrashedLane(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; trap "" HUP; wait_at_barrier first`)
	env.DisableNamespaces()
	env.StartLane("Trim it")
	survivor := env.WaitForBarrier("first")
	crashLane(t, env)
	env.RunExpectingExit(0, "kill", "1")
	lane := waitForTrace(t, env, "shelved:interrupted -> stopped:user")
	assertEqual(t, "agent is alive", proc.IsAlive(survivor), false)
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "step-1.txt")
}

func TestLane_ShelvesWorkOnSIGTERM(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; wait_at_barrier first`)
	env.StartLane("Trim it")
	env.WaitForBarrier("first")
	signalLane(t, env, syscall.SIGTERM)
	assertEqual(t, "shelf", listChangedFiles(env, env.WaitForState("1", "stopped").Iterations[0].Shelf), "step-1.txt")
}

func TestResume_RecreatesDeletedWorktree(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_progress Step`)
	lane := runLane(t, env, 0, "committed -> stopped:max_iterations", "--max-iterations", "1")
	env.Git("worktree", "remove", "--force", lane.Worktree)
	env.RunExpectingExit(0, "resume", "1", "--max-iterations", "2")
	lane = waitForTrace(t, env, "committed committed -> stopped:max_iterations")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt step-2.txt")
}

func TestResume_PreservesManualWorktreeChanges(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 2 ]; then report_failure No; else report_progress Step; fi`)
	lane := runLane(t, env, 0, "committed -> stopped:max_iterations", "--max-iterations", "1")
	tree := env.WithDir(lane.Worktree)
	tree.WriteFile("committed.txt", "mine\n")
	tree.CommitAll("Fix manually")
	tree.WriteFile("loose.txt", "mine\n")
	env.RunExpectingExit(0, "resume", "1", "--max-iterations", "3")
	env.RunExpectingExit(0, "wait", "1")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "committed.txt step-1.txt step-3.txt")
	assertContains(t, "files on all refs", env.Git("log", "--all", "--name-only"), "loose.txt")
}
