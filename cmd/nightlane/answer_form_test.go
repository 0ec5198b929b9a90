package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

// docsQuestionPrefix is the question field of an agent result, without its closing brace.
const docsQuestionPrefix = `"question":{"text":"English or Chinese docs?","options":["English","Chinese"],"recommended":"A"`

// blockingQuestionScript is an agent script whose first iteration ends with a blocking question.
const blockingQuestionScript = `write_step_file; case $N in 1) report_progress One '` + docsQuestionPrefix + `,"blocking":true}' ;; *) report_done Last ;; esac`

func TestWorkstation_AnswersQuestionByLetter(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_progress One '`+docsQuestionPrefix+`}' ;; 2) report_progress Two ;; 3) wait_at_barrier third; report_progress Three ;; *) report_done Last ;; esac`)
	env.StartLane("Write docs")
	env.WaitForBarrier("third")
	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch("1-write-docs")
	screen.Type("i")
	screen.WaitForMatch(`\? English or Chinese docs\?`, "1-write-docs · assumes option A")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("Question 1 of 1", "● A  English  recommended and assumed", "2 commits built on A: "+env.ShowLane("1").Commits[0][:7])
	screen.Type("b", tuitest.Enter)
	screen.WaitForMatch("reads the answer at the start of its next iteration", "Nothing needs you", "Instructions for", "queued")
	assertNotContains(t, "answer's row", screen.Text(), "│   Iteration 1 asked")
	env.ReleaseBarrier("third")
	screen.WaitForMatch("delivered in iteration 4", `1-write-docs +done`)
	assertContains(t, "brief", env.ReadBrief("1", 4), "My answer: Chinese")
	screen.Type("a")
	screen.WaitForMatch("No question is waiting")
}

func TestWorkstation_AnswersQuestionsInSequence(t *testing.T) {
	env := newParallelEnv(t, blockingQuestionScript)
	for _, goal := range []string{"One", "Two", "Three"} {
		env.WaitForState(env.StartLane(goal), "asking")
	}
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch(`3-three +asking`)
	screen.Type("p")
	screen.WaitForMatch("is waiting for your answer; answer with a")
	screen.Type("a")
	screen.WaitForMatch("Question 1 of 3", "Your answer resumes it")
	screen.Type(tuitest.Enter, tuitest.Tab, tuitest.Enter)
	screen.WaitForMatch("Question 2 of 3")
	screen.Type("both, 中文 first", tuitest.Enter, "f", "a third language", tuitest.Enter)
	for lane, answer := range map[string]string{"1": "My answer: English", "2": "My answer: both, 中文 first", "3": "already has. a third language"} {
		env.WaitForState(lane, "done")
		assertContains(t, "brief", env.ReadBrief(lane, 2), answer)
	}
}

func TestWorkstation_KillsAskingLane(t *testing.T) {
	env := newParallelEnv(t, blockingQuestionScript)
	env.WaitForState(env.StartLane("Write docs"), "asking")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch(`1-write-docs +asking`)
	screen.Type("K")
	screen.WaitForMatch("Keeps 1 commit and has no changed files")
	screen.Type("y")
	screen.WaitForMatch(`1-write-docs +stopped`)
}

func TestAnswerForm_RedoesWorkBasedOnRejectedAssumption(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1|3) report_progress "Step $N" ;; 2) report_progress Two '`+docsQuestionPrefix+`}' ;; 4) wait_at_barrier fourth ;; *) report_done Last ;; esac`)
	env.StartLane("Write docs")
	env.WaitForBarrier("fourth")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("English or Chinese")
	screen.Type(tuitest.Enter, "b", "\x12")
	screen.WaitForMatch("● Rewind to before iteration 2")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("the work built on A is archived")
	lane := env.WaitForState("1", "done")
	assertEqual(t, "lane's files", env.Git("diff", "--name-only", "main", lane.Branch), "step-1.txt\nstep-5.txt")
	assertContains(t, "brief", env.ReadBrief("1", 5), "My answer: Chinese")
}

func TestAnswerForm_QueuesOptionItemOnRedo(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; [ $N != 1 ] && report_done Again || report_done Done '"question":{"text":"Translate?","options":["No","Yes (queues: Translate the docs)"],"recommended":"A"}'`)
	env.RunExpectingExit(0, "run", "Write docs")
	screen := tuitest.Start(t, env.Command(), 100, 24)
	screen.WaitForMatch("Translate?")
	screen.Type(tuitest.Enter, "b", "\x12")
	screen.WaitForMatch("● Rewind to before iteration 1")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("the work built on A is archived")
	env.WaitForState("1", "done")
	assertContains(t, "backlog", env.ReadFile(crewFile), "- [ ] Translate the docs")
}

func TestAnswerForm_RetainsRejectedAnswer(t *testing.T) {
	env := newParallelEnv(t, blockingQuestionScript)
	env.WaitForState(env.StartLane("One"), "asking")
	env.WaitForState(env.StartLane("Two"), "asking")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("2-two +asking")
	screen.Type("a", "z", tuitest.Enter)
	screen.WaitForMatch("there is no option Z", "Question 2 of 3")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("Question 3 of 3", "Custom answer:  z")
}
