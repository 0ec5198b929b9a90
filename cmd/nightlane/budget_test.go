package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// codexStubScript reports usage as Codex does: a cumulative total for the conversation, which grows by 1,000 input and
// 100 output tokens per call, and no cost.
const codexStubScript = `cat > $SCRATCH/codex-brief; N=$NIGHTLANE_ITERATION; echo "$*" >> $SCRATCH/codex-args
case "$*" in *resume*) turns=$N ;; *) turns=1 ;; esac
write_step_file; [ ! -e $SCRATCH/codex.sh ] || . $SCRATCH/codex.sh
echo '{"type":"thread.started","thread_id":"t1"}'
echo '{"type":"item.completed","item":{"id":"1","type":"agent_message","text":"{\"success\":true,\"summary\":\"By codex\"}"}}'
echo "{\"type\":\"turn.completed\",\"usage\":{\"input_tokens\":${turns}000,\"output_tokens\":${turns}00}}"`

func TestUsage_IsCorrectForContinuedConversation(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("codex", codexStubScript)
	env.WriteUserConfig(allowScratchConfig)
	env.CommitConfig("conversation: continue\nprices: {codex: {input: 100, output: 1000}}")
	lane := runLane(t, env, 0, "committed committed committed -> stopped:max_cost", "--agent", "codex", "--max-cost", "0.5", "--review", "off")
	assertEqual(t, "tokens", lane.Usage.Tokens(), 3300)
	assertEqual(t, "resumed calls", strings.Count(env.ReadFile(env.ScratchPath("codex-args")), "resume t1"), 2)
	assertContains(t, "status", env.Run("status").Stdout, "~$0.60")
}

func TestBudget_RejectsAgentThatReportsNoCost(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("codex", codexStubScript)
	env.CommitConfig("budget: {cost: 5}")
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "Trim it", "--fallback", "codex").Stderr, "codex reports no cost", "prices.codex")
}

func TestBudget_AppliesAcrossLanes(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; [ $N != 1 ] || wait_at_barrier ${NIGHTLANE_LANE%%-*}; report_progress Step`)
	env.CommitConfig("budget: {cost: 1}")
	var lanes []lanetest.Lane
	for _, n := range []string{"1", "2"} {
		env.StartLane("Spend")
		env.WaitForBarrier(n)
	}
	for _, n := range []string{"1", "2"} {
		env.ReleaseBarrier(n)
		lanes = append(lanes, env.WaitForState(n, "stopped"))
		assertEqual(t, "reason", lanes[len(lanes)-1].Reason, "budget")
	}
	assertEqual(t, "first lane's cost", lanes[0].Usage.Cost.USD, 1)
	assertEqual(t, "call that was in flight", lanes[1].Usage.Cost.USD, 0.25)
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "More").Stderr, "budget")
	env.CommitConfig("budget: {cost: 1.5}")
	env.RunExpectingExit(0, "resume", "2")
	env.RunExpectingExit(0, "wait", "2")
	assertEqual(t, "second lane's cost", env.ShowLane("2").Usage.Cost.USD, 0.5)
}

func TestRoles_SelectAgentsAndEveryViewShowsSameCost(t *testing.T) {
	env := newParallelEnv(t, `[ $N = 2 ] && rm red; report_done Fixed`)
	env.SetReviewerScript(`emit_verdict approve`)
	env.StubProgram("codex", codexStubScript)
	env.WriteFile(env.ScratchPath("codex.sh"), "touch red")
	env.CommitConfig("roles: {work: {agent: codex, model: Small-1.5}, repair: {agent: claude, model: big}, review: {agent: claude}}\n" +
		"prices: {small-1.5: {input: 100, output: 1000}}\nbudget: {cost: 25}")
	runLane(t, env, 0, "repairing:verify_failed committed -> done:goal_met", "--verify", verifyCommand)
	assertContains(t, "arguments", env.ReadFile(env.ScratchPath("codex-args"))+env.ReadFile(env.ScratchPath("args")), "--model Small-1.5", "--model\nbig")
	assertContains(t, "show", env.Run("show", "1").Stdout, "about $0.70", "work: 1.1k tokens, about $0.20", "repair: 1.0k tokens, $0.25", "review: 1.0k tokens, $0.25")
	assertContains(t, "status", env.Run("status").Stderr, "about $0.70 of $25.00")
	for _, view := range [][]string{{"status"}, {"status", "--tmux"}} {
		assertContains(t, view[0], env.Run(view...).Stdout, "~$0.70")
	}
	assertContains(t, "report", env.Run("report").Stdout, "about $0.70")
	tuitest.Start(t, env.Command(), 120, 40).WaitForMatch(`about \$0\.70 of \$25\.00 tonight`)
}

func TestUsage_UnreportedCostIsShownAsUnknown(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("mine", `cat >/dev/null; touch made; echo '{"success":true,"done":true,"summary":"Made"}'`)
	env.WriteUserConfig("agents: {mine: {command: mine}, wrapped: {command: mine, format: copilot}}")
	env.CommitConfig("roles: {review: {agent: claude}}")
	runLane(t, env, 0, "committed -> done:goal_met", "--agent", "mine")
	assertContains(t, "status", env.Run("status").Stdout, "$0.00+?")
	assertNotContains(t, "show", env.Run("show", "1").Stdout, "unknown+?", "at least unknown")
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "More", "--agent", "wrapped", "--max-tokens", "100").Stderr, "reports no tokens")
	env.CommitConfig("roles: {plan: {agent: clade}}")
	assertContains(t, "doctor", env.RunExpectingExit(1, "doctor").Stdout, `there is no agent "clade"`)
}
