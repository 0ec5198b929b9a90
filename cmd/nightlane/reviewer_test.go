package main_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestReviewer_ReceivesDiffButNotWorkerSummary(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done "Trust me" '"key_learnings":["all is well"]'`)
	env.SetReviewerScript(`touch meddled 2>/dev/null; emit_verdict request_changes "The step is empty"`)
	lane := runLane(t, env, 0, "committed -> done:goal_met", "--accept", "It is short", "--verify", "true")
	brief := env.ReadFile(env.ScratchPath("review-1-1"))
	assertContains(t, "reviewer's brief", brief, "Trim it", "1. It is short", "+step 1", "`true`: passed")
	assertNotContains(t, "reviewer's brief", brief, "Trust me", "all is well")
	assertEqual(t, "cost of both calls", lane.Usage.Cost.USD, 0.5)
	assertEqual(t, "worktree", env.WithDir(lane.Worktree).Git("status", "--porcelain"), "")
}

func TestReviewer_GateStartsRepair(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Step`)
	env.SetReviewerScript(`case $N in 1) emit_verdict request_changes "Name it better" ;; *) emit_verdict approve ;; esac`)
	runLane(t, env, 0, "committed committed -> done:goal_met", "--review", "gate")
	assertEqual(t, "calls", strings.Join(env.ListCalls(), ", "), "1-trim-it 1 work, 1-trim-it 1 review, 1-trim-it 2 repair, 1-trim-it 2 review")
	assertContains(t, "repair brief", env.ReadBrief("1", 2), "Name it better")
	assertContains(t, "second review's brief", env.ReadFile(env.ScratchPath("review-1-2")), "request_changes: Name it better")
	assertContains(t, "audit", env.RunExpectingExit(0, "audit", "1").Stdout, "review, request_changes: Name it better\n", "review, approve\n")
}

func TestReviewer_InstructionDuringFinalReviewIsDelivered(t *testing.T) {
	for name, steerFlags := range map[string][]string{"next iteration": nil, "now": {"--now"}} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; report_done Step`)
			env.SetReviewerScript(`is_first_call review && wait_at_barrier review; emit_verdict approve`)
			env.StartLane("Trim it", "--review", "gate")
			env.WaitForBarrier("review")
			env.RunExpectingExit(0, append([]string{"steer", "1", "Keep the header"}, steerFlags...)...)
			env.ReleaseBarrier("review")
			waitForTrace(t, env, "committed committed -> done:goal_met")
			assertContains(t, "second brief", env.ReadBrief("1", 2), "Keep the header")
			assertEqual(t, "calls", strings.Join(env.ListCalls(), ", "), "1-trim-it 1 work, 1-trim-it 1 review, 1-trim-it 2 work, 1-trim-it 2 review")
		})
	}
}

func TestFault37_RepeatedOrInvalidVerdictApprovesNothing(t *testing.T) {
	for name, tc := range map[string]struct {
		reviewer, trace string
		calls           int
	}{
		"repeats":         {`emit_verdict request_changes Again`, "committed committed", 4},
		"escalates":       {`emit_verdict escalate "Ask a person"`, "committed", 2},
		"invalid verdict": {`emit_verdict lgtm`, "committed", 3},
		"no output":       {`exit 0`, "committed", 3},
		"contradicts":     {`emit_verdict approve Fine '"acceptance":[false]'`, "committed committed", 4},
		"worker result":   {`report_done Approved`, "committed", 3},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; report_done Step`)
			env.SetReviewerScript(tc.reviewer)
			runLane(t, env, 1, tc.trace+" -> failed:review_rejected", "--review", "gate", "--accept", "It works")
			assertEqual(t, "calls", len(env.ListCalls()), tc.calls)
			assertEqual(t, "inbox", formatInbox(t, env), "1:stuck")
		})
	}
}

func TestFault37_ReviewRoundCountSurvivesCrash(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 2 ]; then wait_at_barrier second; fi; report_done Step`)
	env.SetReviewerScript(`emit_verdict request_changes Again`)
	env.StartLane("Trim it", "--review", "gate")
	env.WaitForBarrier("second")
	requireNoError(t, syscall.Kill(env.ShowLane("1").PID, syscall.SIGKILL))
	env.WaitForState("1", "crashed")
	env.RunExpectingExit(0, "resume", "1")
	const expectedTrace = "committed shelved:interrupted committed"
	waitForTrace(t, env, expectedTrace+" -> failed:review_rejected")

	// A resume after the rejection allows two more review rounds.
	env.RunExpectingExit(0, "resume", "1")
	waitForTrace(t, env, expectedTrace+" committed committed -> failed:review_rejected")
}

func TestFault29_ReviewWaitsForUsageLimitAndSurvivesCrash(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Step`)
	env.SetReviewerScript(fmt.Sprintf(`is_first_call limit && emit_usage_limit %d; is_first_call crash && { emit_message Reading 7; wait_at_barrier review; }; emit_verdict approve`, time.Now().Add(time.Hour).Unix()))
	env.StartLane("Trim it", "--review", "gate")
	assertEqual(t, "reason", env.WaitForState("1", "waiting").Reason, "usage_limit")
	env.RunExpectingExit(0, "resume", "1")
	env.WaitForBarrier("review")
	env.WaitUntil("the reviewer's message is in the transcript", func() bool {
		return strings.Contains(env.ReadFile(".git/nightlane/lanes/1-trim-it/review-2.jsonl"), "Reading")
	})
	if err := syscall.Kill(env.ShowLane("1").PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	env.WaitForState("1", "crashed")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "tokens", waitForTrace(t, env, "committed -> done:goal_met").Usage.Tokens(), 2007)
}

func TestFault19_ProgressCheckStopsUnproductiveLane(t *testing.T) {
	const five = "committed committed committed committed committed"
	for name, tc := range map[string]struct{ worker, verdict, trace, reason string }{
		"a README in every directory": {`mkdir pkg$N; echo About > pkg$N/README.md; report_progress "Document pkg$N"`,
			`no_progress "Only the first README was asked for"`, five + " -> stopped:no_progress", "Only the first README"},
		"tests for a quicksort": {`[ $N = 1 ] && echo sort > sort.sh; mkdir -p tests; echo "case $N" >> tests/sort; report_progress "Test more"`,
			`goal_met "The sort has worked since iteration 1"`, five + " -> done:goal_met", "since iteration 1"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, tc.worker)
			env.SetReviewerScript(`[ $NIGHTLANE_ROLE = review ] && emit_verdict approve_with_notes || emit_verdict ` + tc.verdict + ` '"unrequested":[2,3,4,5]'`)
			lane := runLane(t, env, 0, tc.trace, "--verify", "true")
			assertContains(t, "status", env.Run("status").Stdout, tc.reason)
			assertEqual(t, "first commit's flags", len(lane.Iterations[0].Flags), 0)
			assertEqual(t, "last commit's flags", strings.Join(lane.Iterations[4].Flags, " "), "unrequested")
		})
	}
}

func TestReviewer_IsNotCalledWhenOff(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_progress Step`)
	env.SetReviewerScript(`emit_verdict no_progress`)
	runLane(t, env, 0, strings.Repeat("committed ", 6)+"-> stopped:max_iterations", "--review", "off", "--max-iterations", "6")
	assertEqual(t, "calls", len(env.ListCalls()), 6)
}
