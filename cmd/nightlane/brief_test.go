package main_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestBrief_ContainsGoalAndPreviousIterationState(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then
	report_progress Begin '"next":"the lexer remains","state":"- [x] parser\n- [ ] lexer","key_learnings":["make gen comes first"]'
else report_done End; fi`)
	runLane(t, env, 0, "committed committed -> done:goal_met", "--stop-when", "no warning is left")
	assertContains(t, "first brief", env.ReadBrief("1", 1), "Trim it", "iteration 1", "1-trim-it", "no warning is left")
	assertContains(t, "second brief", env.ReadBrief("1", 2), "Trim it", "iteration 2", "the lexer remains", "- [x] parser\n- [ ] lexer", "make gen comes first")
}

func TestFault16_LargeGoalIsNotTruncated(t *testing.T) {
	var goal strings.Builder
	for n := 0; goal.Len() < 300<<10; n++ {
		fmt.Fprintf(&goal, "Requirement %d: 保持 $HOME and `this` {{.N}} as written. ", n)
	}
	goal.WriteString("The end.")
	t.Run("from a file", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.WriteFile(env.ScratchPath("goal.md"), "\uFEFF"+goal.String()+"\r\n")
		env.RunExpectingExit(0, "run", "--file", env.ScratchPath("goal.md"))
		assertContains(t, "brief", env.ReadBrief("1", 1), goal.String())
		assertNotContains(t, "brief", env.ReadBrief("1", 1), "\uFEFF")
	})
	t.Run("from stdin", func(t *testing.T) {
		env := newParallelEnv(t, "")
		cmd := env.Command("run")
		cmd.Stdin = strings.NewReader(goal.String())
		assertEqual(t, "exit code", env.RunCommand(cmd).ExitCode, 0)
		assertContains(t, "brief", env.ReadBrief("1", 1), goal.String())
		assertContains(t, "prompt.md", env.ReadFile(".git/nightlane/lanes/"+env.ShowLane("1").ID+"/prompt.md"), goal.String())
	})
	t.Run("too large", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.WriteFile(env.ScratchPath("goal.md"), strings.Repeat(goal.String(), 4))
		assertPreflightRejects(t, env, []string{"run", "--file", env.ScratchPath("goal.md")}, "1 MB")
	})
}

func TestFault17_AnyGoalProducesValidLaneID(t *testing.T) {
	for goal, expected := range map[string]string{"精简代码": "-精简代码", "?!… ../*": "", "Fix a..b.lock @{now}": "-fix-a-b-lock-now"} {
		t.Run(goal, func(t *testing.T) {
			env := newParallelEnv(t, "")
			for _, number := range []string{"1", "2"} {
				env.RunExpectingExit(0, "run", goal)
				lane := env.ShowLane(number)
				if !strings.HasPrefix(lane.ID, number+expected) || strings.HasSuffix(lane.ID, "-") {
					t.Errorf("lane %s has the id %q", number, lane.ID)
				}
				assertEqual(t, "title", lane.Title, goal)
				assertEqual(t, "branch", env.Git("check-ref-format", "--branch", lane.Branch), "nightlane/"+lane.ID)
				assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt")
			}
		})
	}
}

func TestFault20_BriefIsBoundedAndNotesAreComplete(t *testing.T) {
	const iterations = 30
	env := newParallelEnv(t, `write_step_file; report_progress "Step $N" "\"key_learnings\":[\"lesson-$N: $PADDING\",\"moral-$N: $PADDING\"]"`)
	env.Vars = append(env.Vars, "PADDING="+strings.Repeat("很长 ", 120)+"end")
	env.RunExpectingExit(0, "run", "Trim it", "--max-iterations", fmt.Sprint(iterations))
	first, last, notes := env.ReadBrief("1", 1), env.ReadBrief("1", iterations), env.RunExpectingExit(0, "notes", "1").Stdout
	if growth := len(last) - len(first); growth > 11<<10+512 || len(notes) < 48_000 {
		t.Errorf("the brief grew by %d bytes, for notes of %d", growth, len(notes))
	}
	assertContains(t, "last brief", last, "lesson-1:", fmt.Sprintf("lesson-%d:", iterations-1), "notes.md")
	onDisk := env.ReadFile(".git/nightlane/lanes/1-trim-it/notes.md")
	for n := 1; n <= iterations; n++ {
		assertContains(t, "notes.md", onDisk, fmt.Sprintf("lesson-%d:", n))
	}
}

func TestAgent_StartsWithConfiguredCommandAndEnvironment(t *testing.T) {
	env := newParallelEnv(t, `[ -t 1 ] && [ -f /dev/stdin ] && write_step_file; report_done Step`)
	env.WriteFile(env.Home+"/bin/wrapper", "#!/bin/sh\nWRAPPED=yes exec claude \"$@\"\n")
	env.WriteUserConfig("agents: {claude: {command: ~/bin/wrapper, args: [--permission-mode, dontAsk]}}\n")
	env.Vars = append(env.Vars, "CLAUDECODE=1", "MY_SETTING=kept")
	runLane(t, env, 0, "committed -> done:goal_met", "--model", "small")
	args, variables := env.ReadFile(env.ScratchPath("args")), env.ReadFile(env.ScratchPath("env"))
	assertContains(t, "arguments", args, "dontAsk", "small")
	assertNotContains(t, "arguments", args, "acceptEdits")
	assertContains(t, "environment", variables, "WRAPPED", "MY_SETTING")
	assertNotContains(t, "environment", variables, "CLAUDECODE")
}
