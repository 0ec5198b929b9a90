package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// newEnvWithConflictingLane returns an Env with a five-commit lane whose fourth commit conflicts with main. The verify
// command fails if the scratch file "red" exists, and waits at a barrier if the scratch file "slow" exists.
func newEnvWithConflictingLane(t *testing.T) (env *lanetest.Env, main string) {
	env = newParallelEnv(t, `case $NIGHTLANE_ROLE-$NIGHTLANE_LANE-$N in
resolve-*) echo "hey, good night" >greeting; report_progress "Joined both" ;;
*-docs-1) write_step_file; report_progress One '`+docsQuestionPrefix+`,"blocking":true}' ;;
*-docs-*) wait_at_barrier docs ;;
*-4) echo "good night" >greeting; report_progress "Change the greeting" ;;
*-5) write_step_file; report_done "Step 5" ;;
*) write_step_file; report_progress "Step $N" ;;
esac`)
	env.StubProgram("check", `cat greeting >"$SCRATCH/checked"
[ ! -e "$SCRATCH/slow" ] || wait_at_barrier check
[ ! -e "$SCRATCH/red" ] || { echo "want a warmer greeting"; exit 1; }`)
	env.WriteFile("greeting", "hi\n")
	env.CommitAll("Greet")
	env.WaitForState(env.StartLane("Greet", "--verify", "check"), "done")
	env.WriteFile("greeting", "hey\n")
	env.CommitAll("Say hey")
	return env, env.Git("rev-parse", "main")
}

// openLandingConflict picks the first and fourth commits, types formKeys in the landing form, and waits for the
// conflict.
func openLandingConflict(t *testing.T, env *lanetest.Env, formKeys ...string) *tuitest.Screen {
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("5 commits ready")
	screen.Type(tuitest.Enter, " ", "G", "k", " ", "L")
	screen.WaitForMatch("2 picked commits")
	screen.Type(append(formKeys, tuitest.Enter)...)
	screen.WaitForMatch("conflicts in greeting", `ours: \w+ ─.*\n│ +hey`, `theirs: the lane ─.*\n│ +good night`)
	return screen
}

func assertMainUnchanged(t *testing.T, env *lanetest.Env, main string) {
	t.Helper()
	assertEqual(t, "main", env.Git("rev-parse", "main"), main)
	assertEqual(t, "checkout", env.Git("status", "--porcelain"), "")
	env.WaitUntil("the scratch worktree is gone", func() bool { return strings.Count(env.Git("worktree", "list"), "\n") == 1 })
}

func TestLandingFlow_TakesAtMostFifteenKeys(t *testing.T) {
	env, main := newEnvWithConflictingLane(t)
	env.WaitForState(env.StartLane("Docs"), "asking")
	env.WriteFile("mine.txt", "untracked\n")
	worktree := env.ShowLane("1").Worktree

	screen, keys := tuitest.Start(t, env.Command(), 120, 40), 0
	press := func(k ...string) {
		keys += len(k)
		screen.Type(k...)
	}
	screen.WaitForMatch("So far: 1 asking, 1 done", `6 commits`, `\$1\.50`, `\? English or Chinese`, "5 commits ready")
	press(tuitest.Enter, "b", tuitest.Enter)
	screen.WaitForMatch("2-docs is resumed")
	press(tuitest.Enter, " ", "j", "j", "j", " ", "L", tuitest.Enter)
	screen.WaitForMatch("conflicts in greeting")
	press("t")
	screen.WaitForMatch("check passes on the result", "main has not moved yet")
	assertEqual(t, "main before the last key", env.Git("rev-parse", "main"), main)
	press(tuitest.Enter)
	screen.WaitForMatch("landed 2 commits on main")
	press("X")
	screen.WaitForMatch("1-greet: 3 commits not landed", "Ignored files")
	press("y")
	screen.WaitForMatch("Archived 1 lane")
	if keys > 15 {
		t.Errorf("the landing flow took %d keys, expected at most 15", keys)
	}

	assertEqual(t, "landed files", env.Git("diff", "--name-only", main, "main"), "greeting\nstep-1.txt")
	assertEqual(t, "commits", env.Git("rev-list", "--count", main+"..main"), "2")
	assertEqual(t, "greeting", env.ReadFile("greeting"), "good night\n")
	assertEqual(t, "verified content", env.ReadFile(env.ScratchPath("checked")), "good night\n")
	assertEqual(t, "checkout", env.Git("status", "--porcelain"), "?? mine.txt")
	assertEqual(t, "worktree exists", env.FileExists(worktree), false)
	env.WaitForBarrier("docs")
	assertContains(t, "brief", env.ReadBrief("2", 2), "My answer: Chinese")

	screen.Type("U")
	screen.WaitForMatch("1-greet is restored")
	assertEqual(t, "restored work", env.ReadFile(worktree+"/step-5.txt"), "step 5\n")
	screen.Type("u")
	screen.WaitForMatch("Undo the landing", "Change the greeting", "Resets main to "+main[:7])
	screen.Type("y")
	screen.WaitForMatch("reset main to")
	assertEqual(t, "main after undo", env.Git("rev-parse", "main"), main)
}

func TestLandingFlow_ResolvesConflictWithEachStrategy(t *testing.T) {
	for key, expected := range map[string]string{"o": "hey\n", "d": "hey\n", "e": "edited\n", "a": "hey, good night\n"} {
		t.Run(key, func(t *testing.T) {
			env, _ := newEnvWithConflictingLane(t)
			env.StubProgram("editor", `is_first_call edit || echo edited >"$1"`)
			env.Vars = append(env.Vars, "EDITOR=editor")
			screen := openLandingConflict(t, env)
			screen.Type(key)
			if key == "e" {
				screen.WaitForMatch("still has conflict markers")
				screen.Type(key)
			}
			screen.WaitForMatch("has not moved yet")
			screen.Type(tuitest.Enter)
			screen.WaitForMatch("landed")
			assertEqual(t, "greeting", env.ReadFile("greeting"), expected)
			assertEqual(t, "other pick", env.ReadFile("step-1.txt"), "step 1\n")
		})
	}
}

func TestLandingFlow_LandsNothingAfterFailedCheckOrCancel(t *testing.T) {
	env, main := newEnvWithConflictingLane(t)
	env.WriteFile(env.ScratchPath("red"), "")
	screen := openLandingConflict(t, env)
	screen.Type("t")
	screen.WaitForMatch("want a warmer greeting")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("cannot be landed")
	env.WriteFile(env.ScratchPath("slow"), "")
	screen.Type("r")
	env.WaitForBarrier("check")
	screen.WaitForMatch(`Running .*check`)
	screen.Type(tuitest.Esc)
	screen.WaitForMatch("main is unchanged")
	screen.Type("q")
	assertEqual(t, "exit code", screen.WaitForExit(), 0)
	assertMainUnchanged(t, env, main)
	env.WaitUntil("the check has ended", func() bool { return len(env.ListProcesses()) == 0 })
}

func TestLandingFlow_SquashesOntoAnotherBranch(t *testing.T) {
	env, main := newEnvWithConflictingLane(t)
	env.Git("branch", "release")
	screen := openLandingConflict(t, env, tuitest.Down, tuitest.Tab, "release")
	screen.Type("t")
	screen.WaitForMatch("release has not moved yet")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("landed 2 commits as one on release")
	assertEqual(t, "parent", env.Git("rev-parse", "release^"), main)
	assertMainUnchanged(t, env, main)
}
