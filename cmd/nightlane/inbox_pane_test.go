package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestInboxPane_OpensOnlyForUnreadItems(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WaitForState(env.StartLane("One"), "done")
	assertContains(t, "status bar", env.RunExpectingExit(0, "status", "--tmux").Stdout, "NEEDS YOU 1")
	openAndCheck := func(expected, unexpected string) {
		screen := tuitest.Start(t, env.Command(), 80, 24)
		screen.WaitForMatch(expected)
		assertNotContains(t, "screen", screen.Text(), unexpected, "NEEDS YOU")
		screen.Type("q")
		screen.WaitForExit()
	}
	openAndCheck("So far: 1 done · 1 commit · .* · main untouched", "Iteration 1")
	assertNotContains(t, "status bar", env.RunExpectingExit(0, "status", "--tmux").Stdout, "NEEDS YOU")
	openAndCheck("Iteration 1", "So far")
	env.WaitForState(env.StartLane("Two"), "done")
	env.Git("commit", "--allow-empty", "-m", "Advance main")
	openAndCheck(`Since you left at \d\d:\d\d: 1 done · 1 commit · \$0\.25 · main has moved`, "Iteration 1")
}

func TestInboxPane_SummaryUpdatesWhenTargetMoves(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WaitForState(env.StartLane("One"), "done")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("main untouched")
	env.RunExpectingExit(0, "land", "1")
	screen.WaitForMatch("main has moved")
}

func TestInboxPane_MarksReviewedLaneAsSeen(t *testing.T) {
	env, screen := startWatchedLane(t, 80, 24)
	env.ReleaseBarrier("work")
	env.ReleaseBarrier("later")
	screen.WaitForMatch("NEEDS YOU 1")
	screen.Type("r")
	screen.WaitForNoMatch("NEEDS YOU")
}

func TestInboxPane_RemovesMergedLane(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WaitForState(env.StartLane("One"), "done")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("1 commit ready")
	screen.Type("L", tuitest.Enter)
	screen.WaitForMatch("the result is unverified")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("landed 1-one as a merge", "Nothing needs you")
	assertEqual(t, "second parent", env.Git("rev-parse", "main^2"), env.ShowLane("1").Commits[0])
}
