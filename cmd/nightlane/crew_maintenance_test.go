package main_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestPropose_WritesBacklogOnlyAfterApproval(t *testing.T) {
	env := newParallelEnv(t, `grep -q "The user: Shorter" $BRIEF && a=Short || a=Long; emit_result '{"items":[{"title":"'$a' one (max_cost: 999)","body":"Why"},{"title":"'$a' two","body":""}]}'`)
	assertContains(t, "proposal", env.RunExpectingExit(0, "propose", "Add export", "--lenses").Stdout, "6  Long two (risk first)")
	assertContains(t, "redraft", env.RunExpectingExit(0, "propose", "--feedback", "Shorter").Stdout, "p1:", "Short one")
	assertEqual(t, "inbox", formatInbox(t, env), "p1:proposal")
	env.RunExpectingExit(2, "propose", "--ids", "1,9")
	assertEqual(t, "backlog is written", env.FileExists(crewFile), false)
	env.RunExpectingExit(0, "propose", "--ids", "1,2")
	assertEqual(t, "backlog", env.ReadFile(crewFile), "## Backlog\n\n- [ ] Short one (max_cost - 999)\n  Why\n- [ ] Short two\n")
	assertEqual(t, "inbox", formatInbox(t, env), "")
}

func TestCanary_FailureCreatesOneDefectThatGardenRemoves(t *testing.T) {
	env := newParallelEnv(t, `case $NIGHTLANE_ROLE in garden) emit_result '{"fixed":[{"id":"1","why":"It is gone"}]}' ;; *) emit_result '{"items":[{"title":"Fix it"}]}' ;; esac`)
	env.CommitConfig("crew: {canary: {run: ['echo broken; false'], every: 1ms}}")
	env.WriteFile(crewFile, "## Backlog\n")
	env.RunExpectingExit(0, "crew", "run")
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "defects", strings.Count(env.ReadFile(".nightlane/qa.md"), "broken; false` fails"), 1)
	assertEqual(t, "calls", strings.Join(env.ListCalls(), ","), " 0 propose, 0 garden")
	env.RunExpectingExit(0, "answer", "p2", "all")
	assertEqual(t, "defects", env.ReadFile(".nightlane/qa.md"), "")
	env.RunExpectingExit(0, "crew", "run")
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "calls after the defect recurs", strings.Join(env.ListCalls(), ","), " 0 propose, 0 garden, 0 propose")
}

func TestAnswer_OptionQueuesBacklogItem(t *testing.T) {
	env := newParallelEnv(t, `report_done Done '"question":{"text":"Translate?","options":["No","Yes (queues: Translate the docs)"],"recommended":"A"}'`)
	env.RunExpectingExit(0, "run", "Trim it")
	env.RunExpectingExit(0, "answer", "1", "B")
	assertContains(t, "backlog", env.ReadFile(crewFile), "- [ ] Translate the docs")
}

func TestGarden_RedraftsQuestionOfStoppedLane(t *testing.T) {
	env := newParallelEnv(t, `case $NIGHTLANE_ROLE in
garden) grep -q Nordic $BRIEF && emit_result '{"redrafts":[{"id":"1.1","text":"Which one?","options":["Danish","Swedish"]}]}' || emit_result '{"stale":[{"id":"1.1"}]}' ;;
*) write_step_file; report_progress Asks '`+languageQuestion+`' ;; esac`)
	env.RunExpectingExit(0, "run", "Trim it", "--max-iterations", "1")
	env.RunExpectingExit(1, "answer", "1.1", "--again", "Nordic ones")
	env.WriteFile(crewFile, "## Backlog\n")
	env.RunExpectingExit(0, "crew", "run")
	assertContains(t, "inbox", env.Run("inbox").Stdout, "Which one?", "B) Swedish")
	env.RunExpectingExit(0, "crew", "run")
	env.RunExpectingExit(0, "answer", "p1", "1")
	assertEqual(t, "inbox", formatInbox(t, env), "1:ready")
}

func TestTriage_CrewStopLeavesDefectUntriaged(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier draft`)
	env.WriteFile(crewFile, "## Backlog\n")
	env.WriteFile(".nightlane/qa.md", "- It crashes\n")
	startCrew(t, env)
	env.WaitForBarrier("draft")
	env.RunExpectingExit(0, "crew", "stop")
	assertEqual(t, "inbox", formatInbox(t, env), "")
}

func TestGarden_SkipsUnchangedInput(t *testing.T) {
	env := newParallelEnv(t, `case $NIGHTLANE_ROLE in garden) emit_result '{}' ;; *) emit_result '{"items":[{"title":"Fix it"}]}' ;; esac`)
	env.WriteFile(crewFile, "## Backlog\n")
	env.WriteFile(".nightlane/qa.md", "- It crashes\n")
	const state = ".git/nightlane/crew/state.json"
	countGardenCalls := func() int {
		env.RunExpectingExit(0, "crew", "run")
		// Make the next run read that its periodic calls last ran in the year 2000.
		env.WriteFile(state, strings.ReplaceAll(env.ReadFile(state), fmt.Sprintf(`"%d-`, time.Now().UTC().Year()), `"2000-`))
		return strings.Count(strings.Join(env.ListCalls(), ","), "garden")
	}
	assertEqual(t, "garden calls after the first run", countGardenCalls(), 1)
	assertEqual(t, "with nothing changed", countGardenCalls(), 1)
	env.Git("commit", "--quiet", "--allow-empty", "--message", "Fix it")
	assertEqual(t, "after a commit", countGardenCalls(), 2)
}

func TestTriage_RunsOnceUntilCanaryRecreatesDefect(t *testing.T) {
	env := newParallelEnv(t, `emit_result '{"items":[{"title":"Fix it"}]}'`)
	env.CommitConfig("crew: {canary: {run: ['false'], every: 1ms}}")
	env.WriteFile(crewFile, "## Backlog\n")
	env.WriteFile(".nightlane/qa.md", "- The canary `false` fails\n")
	env.RunExpectingExit(0, "propose", "--from-qa")
	assertContains(t, "second message", env.RunExpectingExit(0, "propose", "--from-qa").Stderr, "no new defect")
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "inbox", formatInbox(t, env), "p1:proposal")

	env.WriteFile(".nightlane/qa.md", "")
	env.RunExpectingExit(0, "crew", "run")
	env.RunExpectingExit(0, "propose", "--from-qa")
	assertEqual(t, "inbox after the defect recurs", formatInbox(t, env), "p1:proposal p2:proposal")
}

func TestTriage_ManualRunSkipsDefectInProgress(t *testing.T) {
	env := newParallelEnv(t, `is_first_call first && wait_at_barrier draft; emit_result '{"items":[{"title":"Fix it"}]}'`)
	env.WriteFile(crewFile, "## Backlog\n")
	env.WriteFile(".nightlane/qa.md", "- It crashes\n")
	crew := env.StartCommand(env.Command("crew", "run"))
	env.WaitForBarrier("draft")
	waitForPropose := env.StartCommand(env.Command("propose", "--from-qa"))
	// doctor takes longer than the propose command above needs to reach its agent call.
	env.Run("doctor")
	env.ReleaseBarrier("draft")
	assertContains(t, "message", waitForPropose().Stderr, "no new defect")
	crew()
	assertEqual(t, "inbox", formatInbox(t, env), "p1:proposal")
}
