package main_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRun_HeadlessPrintsSummary(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then report_progress "Add the first"; else report_done "Add the second"; fi`)
	out := env.RunExpectingExit(0, "run", "Trim it", "--verify", verifyCommand)
	assertContains(t, "output", out.Stdout, "Add the first", "Add the second", "2 commits", "2 files +2 -0", "tokens", "$0.50", "nightlane/1-trim-it")
	assertNotContains(t, "output", out.String(), "\x1b")
}

func TestRun_DetachPrintsOnlyLaneID(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier first`)
	assertEqual(t, "stdout", env.RunExpectingExit(0, "run", "Trim it", "--detach").Stdout, "1-trim-it\n")
	env.WaitForBarrier("first")
	assertEqual(t, "state", env.ShowLane("1").State, "running")
}

func TestJSON_MatchesDocumentedFormat(t *testing.T) {
	env := newParallelEnv(t, "")
	assertEqual(t, "status with no lanes", gjson.Get(env.RunExpectingExit(0, "status", "--json").Stdout, "lanes").Raw, "[]")
	lane := runLane(t, env, 0, "committed -> done:goal_met", "--verify", verifyCommand)
	env.SetAgentScript(`wait_at_barrier first`)
	env.StartLane("Second")
	env.WaitForBarrier("first")

	shown, running, status := env.Run("show", "1", "--json").Stdout, env.Run("show", "2", "--json").Stdout, env.Run("status", "--json").Stdout
	for _, tc := range []struct{ document, path, expected string }{
		{shown, "[id,title,agent,state,reason,wake_at,landed,archived]", `["1-trim-it","Trim it","claude","done","goal_met",null,false,false]`},
		{shown, "commits", `["` + env.Git("rev-parse", lane.Branch) + `"]`},
		{shown, "usage", `{"input":100,"cache_write":200,"cache_read":650,"output":50,"cost_usd":0.25}`},
		{shown, "iterations.0.[n,outcome,failure,detail,summary,commit,shelf,flags,usage.output]", `[1,"committed",null,null,"Meet the goal","` + lane.Commits[0] + `",null,[],50]`},
		{running, "[state,reason,commits,iterations,usage.cost_usd]", `["running",null,[],[],null]`},
		{status, "lanes.#.id", `["1-trim-it","2-second"]`},
		{status, "lanes.#.iterations", `[]`},
	} {
		assertEqual(t, tc.path, gjson.Get(tc.document, tc.path+"|@ugly").Raw, tc.expected)
	}
}

func TestJSON_IsSupportedByEveryDataCommand(t *testing.T) {
	env := newParallelEnv(t, `emit_message Hello; write_step_file; report_done Step`)
	for _, command := range []string{"run Trim", "run Again --detach", "wait 1 2", "status", "show 1", "notes 1", "path 1", "logs 1"} {
		out := env.RunExpectingExit(0, strings.Fields(command+" --json")...).Stdout
		assertContains(t, command, out, "{")
		for decoder := json.NewDecoder(strings.NewReader(out)); decoder.More(); {
			if err := decoder.Decode(new(json.RawMessage)); err != nil {
				t.Fatalf("%s --json: %v in\n%s", command, err, out)
			}
		}
	}
}

func TestLaneArgument_AcceptsIDNumberOrPrefix(t *testing.T) {
	env := newParallelEnv(t, "")
	lane := runLane(t, env, 0, "committed -> done:goal_met")
	for _, name := range []string{"1", "1-tr", lane.ID} {
		assertEqual(t, "path "+name, env.RunExpectingExit(0, "path", name).Stdout, lane.Worktree+"\n")
	}
	assertEqual(t, "worktree's file", env.ReadFile(lane.Worktree+"/step-1.txt"), "step 1\n")
	assertContains(t, "worktree's path", lane.Worktree, env.Home+"/.local/state/nightlane/worktrees/")
	assertEqual(t, "lane, seen from its worktree", env.WithDir(lane.Worktree).ShowLane("1").ID, lane.ID)
	for _, command := range []string{"show", "logs", "notes", "path", "wait", "pause", "resume", "stop", "kill"} {
		assertContains(t, command, env.RunExpectingExit(2, command, "9").Stderr, "9")
	}
}

func TestLogs_RemovesControlCodes(t *testing.T) {
	env := newParallelEnv(t, `emit_message 'Reading \u001b]0;title\u0007the code'; printf 'junk \377\n'; emit_tool_call "make test"; emit_tool_result ok; write_step_file; report_done 'Red\u001b[31m text'`)
	out := env.RunExpectingExit(0, "run", "Trim \x1b[2Jup")
	assertContains(t, "logs", env.RunExpectingExit(0, "logs", "1").Stdout, "Reading the code", "make test")
	assertContains(t, "logs --raw", env.RunExpectingExit(0, "logs", "1", "--raw").Stdout, `{"type":"result"`)
	assertNotContains(t, "run", out.String(), "\x1b")
	for _, command := range []string{"logs 1", "status", "show 1", "notes 1"} {
		assertNotContains(t, command, env.RunExpectingExit(0, strings.Fields(command)...).Stdout, "\x1b", "\a", "\xff")
	}
}

func TestLogs_FollowsUntilLaneEnds(t *testing.T) {
	env := newParallelEnv(t, `emit_message "Early in $N"; wait_at_barrier first; emit_message "Late in $N"; write_step_file; if [ $N = 1 ]; then report_progress One; else report_done Two; fi`)
	env.StartLane("Trim it")
	env.WaitForBarrier("first")
	env.StubProgram("follow", `"$1" logs 1 -f >"$SCRATCH/followed"`)
	cmd := env.Command(env.Binary)
	cmd.Path = env.Bin + "/follow"
	wait := env.StartCommand(cmd)
	env.WaitUntil("logs shows the running call", func() bool { return strings.Contains(env.ReadFile(env.ScratchPath("followed")), "Early in 1") })
	env.ReleaseBarrier("first")
	assertEqual(t, "exit code", wait().ExitCode, 0)
	for _, line := range []string{"Early in 1", "Late in 1", "Early in 2", "Late in 2"} {
		assertEqual(t, "times shown: "+line, strings.Count(env.ReadFile(env.ScratchPath("followed")), line), 1)
	}
}

func TestWait_ReturnsWorstExitCode(t *testing.T) {
	env := newParallelEnv(t, `case $NIGHTLANE_LANE in 1-*) report_done Fine ;; *) emit_auth_error ;; esac`)
	env.RunExpectingExit(1, "wait", env.StartLane("Good"), env.StartLane("Bad"))
	env.RunExpectingExit(0, "wait", "1")
}

func TestStatus_RunsNoCommandsAndWritesNoFiles(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig(`setup: [touch "$SCRATCH/ran"]` + "\n" + `verify: [touch "$SCRATCH/ran"]` + "\n")
	env.RunExpectingExit(0, "status")
	assertEqual(t, "a command ran", env.FileExists(env.ScratchPath("ran")), false)
	assertEqual(t, "records were made", env.FileExists(".git/nightlane"), false)
}

func TestStatusTmux_IsEmptyOutsideRepository(t *testing.T) {
	env := newParallelEnv(t, "")
	assertEqual(t, "output", strings.TrimSpace(env.WithDir(env.Home).RunExpectingExit(0, "status", "--tmux").Stdout), "")
}
