package main_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

const (
	languageQuestion = `"question":{"text":"Which language?","options":["English","Chinese"],"recommended":"A","blocking":false}`
	blockingQuestion = `"question":{"text":"Which database?","options":["SQLite","Postgres"],"recommended":"A","blocking":true}`
)

// formatInbox returns the inbox items on one line, such as "1.2:question 2:ready".
func formatInbox(t *testing.T, env *lanetest.Env) string {
	t.Helper()
	var inbox struct{ Items []struct{ ID, Kind string } }
	if err := json.Unmarshal([]byte(env.RunExpectingExit(0, "inbox", "--json").Stdout), &inbox); err != nil {
		t.Fatal(err)
	}
	var items []string
	for _, item := range inbox.Items {
		items = append(items, item.ID+":"+item.Kind)
	}
	return strings.Join(items, " ")
}

func listAssumedIterations(lane lanetest.Lane) (iterations []int) {
	for _, it := range lane.Iterations {
		if slices.Contains(it.Flags, "assumed") {
			iterations = append(iterations, it.N)
		}
	}
	return iterations
}

func TestQuestion_BlocksLaneUntilAnswered(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) write_step_file; touch red; report_progress Begin '`+blockingQuestion+`' ;; *) rm red; report_done Rest ;; esac`)
	lane := runLane(t, env, 3, "repairing:verify_failed -> asking", "--verify", verifyCommand)
	assertEqual(t, "pid", lane.PID, 0)
	assertEqual(t, "inbox", formatInbox(t, env), "1.1:question")
	assertContains(t, "inbox", env.RunExpectingExit(0, "inbox").Stdout, "Which database?", "A) SQLite (recommended)", "B) Postgres")
	assertContains(t, "status bar", env.RunExpectingExit(0, "status", "--tmux").Stdout, "1 asking", "$0.25", "NEEDS YOU 1")
	assertContains(t, "error message", env.RunExpectingExit(1, "resume", "1").Stderr, "nightlane answer 1.1")
	assertContains(t, "error message", env.RunExpectingExit(2, "answer", "1.1", "C").Stderr, "A to B")

	env.RunExpectingExit(0, "answer", "1.1", "b")
	lane = waitForTrace(t, env, "repairing:verify_failed committed -> done:goal_met")
	assertEqual(t, "retained changes", listChangedFiles(env, lane.Branch), "step-1.txt")
	assertContains(t, "next brief", env.ReadBrief("1", 2), "Which database?", "My answer: Postgres")
	assertEqual(t, "inbox", formatInbox(t, env), "1:ready")
	env.RunExpectingExit(2, "answer", "1.1", "A")
}

func TestAnswer_RejectsAmbiguousLaneNumber(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_progress One '`+languageQuestion+`' ;; 2) report_progress Two '`+blockingQuestion+`' ;; *) report_done Rest ;; esac`)
	runLane(t, env, 3, "committed committed -> asking")
	assertContains(t, "error message", env.RunExpectingExit(2, "answer", "1", "A").Stderr, "has 2 questions", "nightlane inbox")
	env.RunExpectingExit(0, "answer", "1.2", "A")
	waitForTrace(t, env, "committed committed committed -> done:goal_met")
	assertEqual(t, "inbox", formatInbox(t, env), "1.1:question 1:ready")
}

func TestKill_ShelvesWorkOfAskingLane(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; touch red; report_progress Begin '`+blockingQuestion+`'`)
	runLane(t, env, 3, "repairing:verify_failed -> asking", "--verify", verifyCommand)
	env.RunExpectingExit(0, "kill", "1")
	assertEqual(t, "shelf", listChangedFiles(env, waitForTrace(t, env, "shelved:verify_failed -> stopped:user").Iterations[0].Shelf), "red step-1.txt")
}

func TestQuestion_NonBlockingAssumesRecommendation(t *testing.T) {
	const script = `write_step_file; case $N in 1) report_progress One ;; 2|3) report_progress Asks '` + languageQuestion + `' ;; *) report_done Last ;; esac`
	const fourCommits = "committed committed committed committed"
	for name, tc := range map[string]struct {
		answer  []string
		trace   string
		brief   string
		assumed []int
	}{
		"confirmed":     {[]string{"A"}, fourCommits, "", nil},
		"overruled":     {[]string{"chinese"}, fourCommits + " committed", `assumed "English"`, []int{2, 3, 4}},
		"free text":     {[]string{"两种都要"}, fourCommits + " committed", "My answer: 两种都要", []int{2, 3, 4}},
		"other options": {[]string{"--again", "Nordic ones"}, fourCommits + " committed", "unless a later iteration already has. Nordic ones", []int{2, 3, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, script)
			runLane(t, env, 0, fourCommits+" -> done:goal_met")
			assertContains(t, "brief after the question", env.ReadBrief("1", 3), "assume: English")
			assertEqual(t, "inbox", formatInbox(t, env), "1.2:question 1:ready")
			env.RunExpectingExit(0, append([]string{"answer", "1"}, tc.answer...)...)
			if lane := waitForTrace(t, env, tc.trace+" -> done:goal_met"); !slices.Equal(listAssumedIterations(lane), tc.assumed) {
				t.Errorf("iterations %v are flagged assumed, expected %v", listAssumedIterations(lane), tc.assumed)
			}
			if tc.brief != "" {
				assertContains(t, "brief after the answer", env.ReadBrief("1", 5), tc.brief)
			}
		})
	}
}

func TestAnswerRedo_RewindsDependentWork(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_progress One ;; 2) report_progress Asks '`+languageQuestion+`' ;; *) report_done Last ;; esac`)
	runLane(t, env, 0, "committed committed committed -> done:goal_met")
	assertContains(t, "error message", env.RunExpectingExit(2, "answer", "1", "A", "--redo").Stderr, "without --redo")
	assertContains(t, "output", env.RunExpectingExit(0, "answer", "1", "B", "--redo").Stdout, "the work built on A is archived")
	assertEqual(t, "lane's files", env.Git("diff", "--name-only", "main", env.WaitForState("1", "done").Branch), "step-1.txt\nstep-4.txt")
}

func TestAnswerRedo_WorksWithoutRecommendation(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_done Asks '"question":{"text":"Which language?"}' ;; *) report_done Last ;; esac`)
	runLane(t, env, 0, "committed -> done:goal_met")
	assertContains(t, "output", env.RunExpectingExit(0, "answer", "1", "Dutch", "--redo").Stdout, "the work built on the assumption is archived")
	assertEqual(t, "lane's files", listChangedFiles(env, env.WaitForState("1", "done").Branch), "step-2.txt")
}

func TestAnswerRedo_RejectsLandedWork(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_progress One ;; 2) report_progress Asks '`+languageQuestion+`' ;; *) report_done Last ;; esac`)
	lane := runLane(t, env, 0, "committed committed committed -> done:goal_met")
	tip := env.Git("rev-parse", lane.Branch)
	env.RunExpectingExit(0, "pick", "1:1", "1:2")
	assertContains(t, "error message", env.RunExpectingExit(1, "answer", "1", "B", "--redo").Stderr, "has landed (1 commit)", "nightlane undo")
	assertEqual(t, "lane's tip", env.Git("rev-parse", lane.Branch), tip)
	assertContains(t, "inbox", env.RunExpectingExit(0, "inbox").Stdout, "nightlane answer 1.2")

	assertNotContains(t, "a rewind past no landed commit", env.RunExpectingExit(0, "rewind", "1", "2").Stdout, "landed")
	assertContains(t, "a rewind past two", env.RunExpectingExit(0, "rewind", "1", "0").Stdout, "(2 commits) stays landed")
}
