package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/store"
)

func TestFaultCoverage_EveryNumberHasTest(t *testing.T) {
	files, _ := filepath.Glob("*_test.go")
	var sources strings.Builder
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sources.Write(source)
	}
	for n := 1; n <= 44; n++ {
		if name := fmt.Sprintf("TestFault%02d", n); !strings.Contains(sources.String(), "\nfunc "+name) {
			t.Errorf("no test's name starts with %s", name)
		}
	}
}

func TestFault04_KillsDetachedChildThatIgnoresSignals(t *testing.T) {
	env := newParallelEnv(t, `setsid sh -c 'trap "" TERM HUP; echo $$ >"$SCRATCH/child"; exec sleep 1000' &
until [ -s "$SCRATCH/child" ]; do sleep 0.05; done; write_step_file; report_done Serve; wait_at_barrier never`)
	linkProgramsOrSkip(t, env, "setsid")
	lane := runLane(t, env, 0, goalMetTrace, "--verify", `! kill -0 "$(cat "$SCRATCH/child")"`)
	assertEqual(t, "flags", len(lane.Iterations[0].Flags), 0)
}

func TestFault18_ConcurrentResumesStartOneProcess(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then report_progress One; else wait_at_barrier second; report_done Two; fi`)
	runLane(t, env, 0, "committed -> stopped:max_iterations", "--max-iterations", "1")
	var waits []func() lanetest.Output
	for range 4 {
		waits = append(waits, env.StartCommand(env.Command("resume", "1", "--max-iterations", "5")))
	}
	for _, wait := range waits {
		wait()
	}
	env.ReleaseBarrier("second")
	assertBranchMatchesLane(t, env, waitForTrace(t, env, "committed "+goalMetTrace))
	assertEqual(t, "calls", len(env.ListCalls()), 2)
}

func TestFault25_DiskFullTextInTestOutputIsVerifyFailure(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then echo "want: no space left on device" >red; else rm red; fi; report_done Step`)
	if store.IsDiskFull(syscall.ENOSPC.Error(), env.Repo) {
		t.Skip("the disk is nearly full")
	}
	runLane(t, env, 0, "repairing:verify_failed "+goalMetTrace, "--verify", verifyCommand)
}

func TestFault26_FinalEventDeterminesOutcome(t *testing.T) {
	t.Run("an error with exit 0", func(t *testing.T) {
		env := newParallelEnv(t, `write_step_file; (emit_billing_error); exit 0`)
		assertContains(t, "run's output", env.RunExpectingExit(1, "run", "Trim it").String(), "No credit is left")
		assertEqual(t, "reason", env.ShowLane("1").Reason, "billing")
	})
	t.Run("no output with exit 0", func(t *testing.T) {
		env := newParallelEnv(t, "")
		env.StubProgram("claude", `[ "$1" = --version ] && echo 2.1.0 || echo work >file`)
		env.StartLane("Trim it")
		env.WaitUntil("the first iteration is recorded", func() bool { return len(env.ShowLane("1").Iterations) > 0 })
		env.Run("kill", "1")
		lane := env.ShowLane("1")
		assertEqual(t, "iteration failed", lane.Iterations[0].Failure != "" && len(lane.Commits) == 0, true)
	})
	t.Run("an error that recovers", func(t *testing.T) {
		runLane(t, newParallelEnv(t, `(emit_transient_error) | head -n 1; write_step_file; report_done Step`), 0, goalMetTrace)
	})
	t.Run("a result with exit 1", func(t *testing.T) {
		runLane(t, newParallelEnv(t, `write_step_file; report_done Step; exit 1`), 0, goalMetTrace)
	})
}

func TestFault27_ResultIsExtractedFromText(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; printf '%s\n' '{"type":"result","subtype":"success","result":"So {far}: {\"success\":true,\"done\":true,\"summary\":\"Found\"} Bye."}'`)
	assertEqual(t, "summary", runLane(t, env, 0, goalMetTrace).Iterations[0].Summary, "Found")
	assertEqual(t, "calls", len(env.ListCalls()), 1)
}

func TestFault33_ParentAgentVariablesAreNotInherited(t *testing.T) {
	env := newParallelEnv(t, "")
	parentVariables := []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CODEX_SANDBOX", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_AGENT"}
	for _, name := range append(parentVariables, "CLAUDE_CODE_USE_BEDROCK") {
		env.Vars = append(env.Vars, name+"=1")
	}
	runLane(t, env, 0, goalMetTrace, "--verify", `env >"$SCRATCH/verify-env"`)
	for _, file := range []string{"env", "verify-env"} {
		assertNotContains(t, file, env.ReadFile(env.ScratchPath(file)), parentVariables...)
		assertContains(t, file, env.ReadFile(env.ScratchPath(file)), "CLAUDE_CODE_USE_BEDROCK")
	}
}

func TestFault42_CrewChecksOffOnlyLandedItems(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	env.CommitConfig("land: merge\nverify: ['true']")
	list := "\uFEFF" + strings.ReplaceAll("# 待办\n\n```\n- [ ] fenced\n```\n\n1. [X] old\n2. [ ] one\n   goes on\n   - [ ] nested\n\n* [ ] two\n", "\n", "\r\n")
	env.WriteFile(crewFile, list)
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "file", env.ReadFile(crewFile), strings.NewReplacer("[ ] one", "[x] one", "[ ] two", "[x] two").Replace(list))
	assertEqual(t, "calls", len(env.ListCalls()), 2)
	assertContains(t, "first brief", env.ReadBrief("1", 1), "goes on", "nested")
}
