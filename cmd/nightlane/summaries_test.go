package main_test

import "testing"

func TestResumeAll_SelectsSameLanesAsResumeByID(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $NIGHTLANE_LANE-$N in *limited-1) report_progress One ;; *) report_done Last ;; esac`)
	env.RunExpectingExit(0, "run", "steered")
	env.RunExpectingExit(0, "run", "finished")
	env.RunExpectingExit(0, "run", "limited", "--max-iterations", "1")
	env.RunExpectingExit(0, "steer", "1", "Also add a changelog")

	resumed := env.RunExpectingExit(0, "resume", "--all").Stdout
	assertContains(t, "resume --all", resumed, "1-steered")
	assertNotContains(t, "resume --all", resumed, "2-finished", "3-limited")
	env.RunExpectingExit(1, "resume", "2")
	env.RunExpectingExit(1, "resume", "3")
	env.RunExpectingExit(0, "wait", "1")
	assertEqual(t, "iterations of the steered lane", len(env.ShowLane("1").Iterations), 2)

	resumed = env.RunExpectingExit(0, "resume", "--all", "--max-iterations", "2").Stdout
	assertContains(t, "resume --all with a higher limit", resumed, "3-limited")
	assertNotContains(t, "resume --all with a higher limit", resumed, "1-steered", "2-finished")
	env.WaitForState("3", "done")
}

func TestSummaries_ListOnlyFailedVerifyCommands(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_progress Step`)
	const expected = "fail: test -e never\n"
	summary := env.RunExpectingExit(0, "run", "Clean up", "--verify", "echo PASSING", "--verify", "test -e never", "--max-iterations", "1").Stdout
	assertContains(t, "run", summary, expected)
	assertContains(t, "show", env.RunExpectingExit(0, "show", "1").Stdout, expected)
	assertContains(t, "report", env.RunExpectingExit(0, "report").Stdout, expected)
}

func TestSummaries_DoNotSuggestLandingAfterAutomaticLanding(t *testing.T) {
	env := newParallelEnv(t, "")
	summary := env.RunExpectingExit(0, "run", "Clean up", "--verify", "true", "--land", "merge").Stdout
	assertEqual(t, "file on main", env.ReadFile("step-1.txt"), "step 1\n")
	assertNotContains(t, "run", summary, "nightlane land")
	assertContains(t, "run", summary, "nightlane archive 1")
	assertContains(t, "wait --json", env.RunExpectingExit(0, "wait", "1", "--json").Stdout, `"landed": true`)
}

func TestSteer_SuggestsCommandThatContinuesLane(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $NIGHTLANE_LANE in 1-*) report_progress One ;; *) report_progress Ask '`+blockingQuestion+`' ;; esac`)
	env.RunExpectingExit(0, "run", "limited", "--max-iterations", "1")
	assertContains(t, "lane at its limit", env.RunExpectingExit(0, "steer", "1", "Be brief").Stdout, "nightlane resume 1 --max-iterations 2\n")

	env.RunExpectingExit(3, "run", "asking")
	output := env.RunExpectingExit(0, "steer", "2", "Be brief").Stdout
	assertContains(t, "lane with a blocking question", output, "nightlane answer 2.1 CHOICE")
	assertNotContains(t, "lane with a blocking question", output, "nightlane resume")
}

func TestPropose_IdleTimeoutEndsSilentAgent(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier never`)
	env.CommitConfig("idle_timeout: 1s\n")
	assertContains(t, "error message", env.RunExpectingExit(1, "propose", "Add CSV export").Stderr, "idle_timeout")
	assertEqual(t, "remaining processes", len(env.ListProcesses()), 0)
}
