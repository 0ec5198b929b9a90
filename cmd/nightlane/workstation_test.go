package main_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// startWatchedLane starts a lane that waits at the barrier "work" with one file changed, and opens the workstation on
// it.
func startWatchedLane(t *testing.T, width, height int) (*lanetest.Env, *tuitest.Screen) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript(`case $N in
1) write_step_file; emit_message "Looking at the parser"; emit_tool_call "make check"; wait_at_barrier work; emit_tool_result fine
   report_progress "Trim the parser" '"key_learnings":["The **lexer** is generated"]' ;;
*) wait_at_barrier later; report_done "Nothing is left" ;;
esac`)
	env.StartLane("Trim it", "--verify", "true")
	env.WaitForBarrier("work")
	screen := tuitest.Start(t, env.Command(), width, height)
	screen.WaitForMatch(`1-trim-it +running`, "Looking at the parser", `Bash +make check +running`)
	return env, screen
}

func TestWorkstation_FollowsLaneAndNotes(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	env.ReleaseBarrier("work")
	screen.WaitForMatch(`make check .*exit 0`, `Verify +true .*pass`, `Commit +[0-9a-f]{7} Trim the parser`, "The lexer is generated", `\$0\.25`)
	screen.Resize(80, 24)
	screen.WaitForNoMatch("The lexer is generated")
	screen.Type("3")
	screen.WaitForMatch("The lexer is generated")
	env.ReleaseBarrier("later")
	screen.WaitForMatch(`1-trim-it +done`)
}

func TestNotesPane_ScrollsLongNotes(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Done`)
	env.WaitForState(env.StartLane("Notes"), "done")
	env.WriteFile(filepath.Join(env.Repo, ".git/nightlane/lanes/1-notes/notes.md"), "The first note\n"+strings.Repeat("\n## 一步\n\n读者先看结尾。\n", 20_000)+"\nThe last note\n")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("1 done")
	screen.Type("3", "g")
	screen.WaitForMatch("The first note")
	screen.Type("G")
	screen.WaitForMatch("The last note")
}

func TestWorkstation_QuitLeavesLanesRunning(t *testing.T) {
	env, screen := startWatchedLane(t, 80, 24)
	screen.Paste("Ky")
	screen.Type("?")
	screen.WaitForMatch("quit; lanes keep running")
	screen.Type(tuitest.Esc, "q")
	if code := screen.WaitForExit(); code != 0 || !screen.IsRestored() {
		t.Errorf("exit %d, terminal restored: %t", code, screen.IsRestored())
	}
	env.ReleaseBarrier("work")
	env.ReleaseBarrier("later")
	env.WaitForState("1", "done")
}

func TestWorkstation_DetectsCrash(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	pid := env.ShowLane("1").PID
	if pid <= 0 {
		t.Fatal("the lane has no process")
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	screen.WaitForMatch(`1-trim-it +crashed`)
	screen.Type("p")
	screen.WaitForMatch(`1-trim-it +running`, "Iteration 2")
}

func TestWorkstation_ScrollsThroughEarlierIterations(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript(`i=0; while [ $((i += 1)) -le 1500 ]; do emit_message "row $N.$i;"; done; write_step_file; report_progress "Step $N"`)
	env.WaitForState(env.StartLane("Talk", "--max-iterations", "2"), "stopped")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("2 commits ready")
	screen.Type("2")
	screen.WaitForMatch(`row 2\.1500;`, "unverified")
	screen.Type("g")
	screen.WaitForMatch("Iteration 1", `row 1\.1;`, "scrolled")
	screen.Type("\x04")
	screen.WaitForMatch(`row 1\.20;`)
	screen.Type("G")
	screen.WaitForMatch(`row 2\.1500;`)
	screen.WaitForNoMatch("scrolled")
}

func TestWorkstation_ShowsEmptyStateThenFirstLane(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.WriteUserConfig("keys: {pause: space}\n")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("No lanes yet", "nightlane run")
	screen.Type(" ")
	screen.WaitForMatch("There is no lane yet")
	env.StartLane("精简代码")
	screen.WaitForMatch(`1-精简代码 +done`)
}

func TestRun_OnTerminalOpensWorkstationOnNewLane(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript(`emit_message "I am $NIGHTLANE_LANE"; wait_at_barrier work`)
	env.StartLane("First")
	screen := tuitest.Start(t, env.Command("run", "Second"), 120, 40)
	screen.WaitForMatch("▌ 2-second", "I am 2-second")
	screen.Type("k")
	screen.WaitForMatch("▌ 1-first", "I am 1-first")
}

func TestWorkstation_RejectsConflictingKeyBindings(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.WriteUserConfig("keys: {pause: K}\n")
	screen := tuitest.Start(t, env.Command(), 200, 24)
	screen.WaitForMatch("both pause and kill")
	if code := screen.WaitForExit(); code != 2 {
		t.Errorf("expected exit code 2, actual %d", code)
	}
}
