package main_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// openReviewPane starts the workstation and opens the review pane of the selected lane.
func openReviewPane(t *testing.T, env *lanetest.Env, width, height int) *tuitest.Screen {
	screen := tuitest.Start(t, env.Command(), width, height)
	screen.WaitForMatch(`So far|Since you left`)
	screen.Type("r")
	screen.WaitForMatch(`Review \d`)
	return screen
}

func TestReviewPane_UpdatesPredictionsWhenPicksOrTargetChange(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.WriteFile("app.sh", "GREETING=hi\n")
	env.CommitAll("Add the app")
	env.SetAgentScript(`case $N in
1) echo one >new.txt; report_progress "Add a file" ;;
2) emit_message "Counting on"; echo two >new.txt; report_progress "Change the file" ;;
3) echo junk >junk.txt; report_failure "Try junk" ;;
4) echo GREETING=night >app.sh; report_done "Change the greeting" ;;
esac`)
	env.WaitForState(env.StartLane("Greet", "--verify", "true"), "done")
	screen := openReviewPane(t, env, 80, 24)
	screen.WaitForMatch(`Add a file +\+1 +pass +clean`, `Change the file .*needs #1`, `shelved +Try junk .*clean`, `greeting .*clean`, `new\.txt .*new \+1`, `1 \+ one`)
	screen.Type(" ")
	screen.WaitForMatch(`\[x\] +1 `, `Change the file .*clean`, "1 picked")

	env.WriteFile("app.sh", "GREETING=hey\n")
	env.CommitAll("Greet otherwise")
	screen.WaitForMatch(`greeting .*conflict app\.sh`)

	screen.Type("j", "v")
	screen.WaitForMatch("Counting on", "iteration 2 of 4", `conflicts with main`)
	screen.Type("v")
	screen.WaitForMatch(`Review 1-greet`, `- one`, `\+ two`)
	screen.Type("j")
	screen.WaitForMatch(`\+ junk`)
	screen.Type("l")
	screen.WaitForMatch(`Shelved +\S`, `Cost +\$0\.25`)

	env.RunExpectingExit(0, "pick", "1:1")
	screen.WaitForMatch(`Add a file .*landed`)
	screen.WaitForNoMatch("1 picked")
}

func TestReviewPane_ShowsEveryFileKind(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.WriteFile("old.txt", "a\nb\nc\n")
	env.WriteFile("z.go", "package before\n")
	env.CommitAll("Add files")
	env.SetAgentScript(`git mv old.txt '新 name.txt'; printf 'a\0b' >a.bin; printf 'package after // \033[2Jgone\n' >z.go
i=0; while [ $i -lt 3000 ]; do i=$((i+1)); echo "row $i"; done >long.txt; report_done "Change much"`)
	env.WaitForState(env.StartLane("Much"), "done")
	screen := openReviewPane(t, env, 140, 40)
	screen.WaitForMatch(`a\.bin .*new binary`, `\+ row 1 `, `unverified`)
	screen.Type(tuitest.Enter)
	screen.WaitForNoMatch("PICK")
	screen.Type("G")
	screen.WaitForMatch(`row 3000`, `- package before +│ +1 \+ package after // \^\[\[2Jgone`, `old\.txt → 新 name\.txt .*renamed`)
	screen.Type("|", "g", "}", "}")
	screen.WaitForMatch(`file 3 of 4`, `- package before +│\n`)
}

func TestReviewPane_ComparesRaceAndKeepsPicksAcrossLanes(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript(`echo "by lane ${NIGHTLANE_LANE%%-*}" >answer.txt; report_done "Answer"`)
	env.RunExpectingExit(0, "run", "Solve", "--detach", "--agent", "claude", "--agent", "claude", "--verify", "true")
	env.WaitForState("1", "done")
	env.WaitForState("2", "done")
	screen := openReviewPane(t, env, 80, 24)
	screen.WaitForMatch(`done · gates pass +│ done · gates pass`, `1 commit · 1 file · \+1 +│ 1 commit`, `\$0\.25 · 1(\.0)?k tokens`, `by lane 1 .*by lane 2`)
	screen.Type("[")
	screen.WaitForMatch(`Review 1-`, `Answer .*clean`)
	screen.Type(" ", "]")
	screen.WaitForMatch(`Review 2-`, `Answer .*conflict answer\.t`, "1 picked")
	screen.Type("c")
	screen.WaitForNoMatch("by lane 1")
}

func TestLanesPane_WarnsOfConflictsAndHidesArchivedLanes(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript(`case $N in
1) echo "$NIGHTLANE_LANE" >same.txt; report_progress "Write" ;;
*) wait_at_barrier "end${NIGHTLANE_LANE%%-*}"; report_done "Done" ;;
esac`)
	env.StartLane("First")
	env.StartLane("Second")
	screen := tuitest.Start(t, env.Command(), 140, 40)
	screen.WaitForMatch(`1-first +running.*conflicts with 2-second in same\.txt`, `2-second +running.*conflicts with 1-first`)
	env.ReleaseBarrier("end2")
	env.WaitForState("2", "done")
	env.RunExpectingExit(0, "land", "2")
	screen.WaitForMatch(`2-second +done.*landed`, `1-first +running.*conflicts with main in same\.txt`)
	env.RunExpectingExit(0, "archive", "2")
	screen.WaitForMatch("1 archived")
	screen.WaitForNoMatch(`2-second +done`)
	screen.Type("]")
	screen.WaitForMatch(`2-second +done.*landed, archived`)
}

func TestReviewPane_DefersKeysUntilDiffIsLoaded(t *testing.T) {
	env := newParallelEnv(t, `i=0; while [ $((i += 1)) -le 3000 ]; do echo "row $i"; done >long.txt; echo "the second file" >z.txt; report_done "Add rows"`)
	env.WaitForState(env.StartLane("Rows"), "done")
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	env.StubProgram("git", `case "$*" in diff-tree*--patch*) `+git+` "$@" >"$SCRATCH/$$"; head -n 1500 "$SCRATCH/$$"; wait_at_barrier "rest-$ROUND"; exec tail -n +1501 "$SCRATCH/$$" ;; esac; exec `+git+` "$@"`)
	for round, key := range map[string]string{"end": "G", "file": "}"} {
		env.Vars = append(env.Vars, "ROUND="+round)
		screen := tuitest.Start(t, env.Command(), 140, 40)
		screen.WaitForMatch("1 done")
		screen.Type("r")
		screen.WaitForMatch(`\+ row 1 `, "loading")
		screen.Type(tuitest.Enter, key, "?")
		screen.WaitForMatch("previous pane")
		screen.Type(tuitest.Esc)
		env.ReleaseBarrier("rest-" + round)
		screen.WaitForMatch("the second file")
	}
}

func TestReviewPane_DiffFollowsCursor(t *testing.T) {
	env := newParallelEnv(t, `echo "words of step $N" >$N.txt; if [ $N = 3 ]; then report_done "Step $N"; else report_progress "Step $N"; fi`)
	env.WaitForState(env.StartLane("Rows"), "done")
	screen := tuitest.Start(t, env.Command(), 140, 40)
	screen.WaitForMatch("3 commits ready")
	screen.Type("r")
	screen.WaitForMatch("words of step 1", `Step 1 .*\n.*Step 2 .*\n.*Step 3`)
	for _, move := range []string{"j2", "j3", "k2", "k1", "G3", "g1"} {
		screen.Type(move[:1])
		screen.WaitForMatch("words of step " + move[1:])
	}
}

func TestReviewPane_LoadsLargeFileOnDemand(t *testing.T) {
	env := newParallelEnv(t, `cp "$SCRATCH/large" large.txt; report_done "Add rows"`)
	env.WriteFile(env.ScratchPath("large"), strings.Repeat("a row of text "+strings.Repeat("x ", 40)+"\n", 95_000))
	env.WaitForState(env.StartLane("Rows"), "done")
	screen := tuitest.Start(t, env.Command(), 140, 40)
	screen.WaitForMatch("1 commit ready")
	screen.Type("r")
	screen.WaitForMatch(`\+ a row of text`)
}

func TestReviewPane_ForksAndRewindsFromRow(t *testing.T) {
	env, _ := newEnvWithConflictingLane(t)
	lane := env.ShowLane("1")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("5 commits ready")
	screen.Type(tuitest.Enter, "j", "R")
	screen.WaitForMatch("Rewind 1-greet to iteration 2", "3 later commits")
	screen.Type("y")
	screen.WaitForMatch("is back at iteration 2")
	assertEqual(t, "branch", env.Git("rev-parse", lane.Branch), lane.Commits[1])
	screen.Type("F", "Be terse", tuitest.Enter)
	screen.WaitForMatch("forked from iteration 2 of 1-greet")
	env.WaitForState("2", "done")
	assertContains(t, "fork's brief", env.ReadBrief("2", 3), "Be terse")
}
