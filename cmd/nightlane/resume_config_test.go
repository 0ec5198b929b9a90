package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestResume_ReloadsSetupCommands(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.CommitConfig("setup: [no-such-program]\n")
	env.RunExpectingExit(1, "run", "Goal")
	env.CommitConfig("setup: [touch ready]\n")
	env.RunExpectingExit(0, "resume", "1")
	if lane := env.WaitForState("1", "done"); !env.FileExists(lane.Worktree + "/ready") {
		t.Error("the corrected setup did not run")
	}
}

func TestResume_ReloadsAgentArgumentsAndModel(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.WriteUserConfig("agents: {claude: {args: [--wrong]}}\n")
	env.SetAgentScript(`case "$*" in *wrong*) emit_config_error ;; esac; write_step_file; report_done "Meet the goal"`)
	env.RunExpectingExit(1, "run", "Goal", "--model", "wrong")
	env.WriteUserConfig("agents: {claude: {args: [--fixed]}}\n")
	env.RunExpectingExit(0, "resume", "1", "--model", "right")
	env.WaitForState("1", "done")
	if args := env.ReadFile(env.ScratchPath("args")); !strings.Contains(args, "--fixed") || !strings.Contains(args, "right") {
		t.Errorf("unexpected agent arguments:\n%s", args)
	}
}

func TestStatus_ShowsNoActivityForPausedAgent(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript("wait_at_barrier first")
	id := env.StartLane("Goal")
	env.WaitForBarrier("first")
	env.RunExpectingExit(0, "pause", id)
	if out := env.RunExpectingExit(0, "status").Stdout; !strings.Contains(out, "paused") || strings.Contains(out, "the agent is running") {
		t.Errorf("unexpected status output:\n%s", out)
	}
}

func TestNothingToDo_ReportsFailingVerifyCommand(t *testing.T) {
	t.Parallel()
	env := lanetest.NewEnv(t)
	env.SetAgentScript(`report_progress "Nothing to change"`)
	env.RunExpectingExit(0, "run", "Goal", "--verify", "exit 3")
	if out := env.RunExpectingExit(0, "wait", "1").Stdout; !strings.Contains(out, "nothing_to_do") || !strings.Contains(out, "still fails: `exit 3`") {
		t.Errorf("unexpected wait output:\n%s", out)
	}
}
