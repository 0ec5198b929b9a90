package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestPrune_TruncatesOldestTranscriptsOverSizeLimit(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; emit_message Opening; i=0; while [ $i -lt 3000 ]; do emit_message "Line $i."; i=$((i+1)); done; report_done Closing`)
	env.RunExpectingExit(0, "run", "old")
	env.RunExpectingExit(0, "run", "new")
	file := func(name string) string { return filepath.Join(env.Repo, ".git/nightlane/lanes", name) }
	records := func() string {
		return env.ReadFile(file("1-old/ledger.jsonl")) + env.ReadFile(file("1-old/notes.md")) + env.Git("for-each-ref") + env.ReadFile(file("2-new/iteration-1.jsonl"))
	}
	assertNotContains(t, "a prune under the total", env.RunExpectingExit(0, "prune").Stdout, "trim")

	// A sparse file raises the total just above the limit, so that truncating one lane's transcript is enough.
	before, original := records(), env.ReadFile(file("1-old/iteration-1.jsonl"))
	env.WriteFile(file("2-new/iteration-2.jsonl"), "")
	requireNoError(t, os.Truncate(file("2-new/iteration-2.jsonl"), 1<<30-2*int64(len(original))+1000))
	assertContains(t, "a dry run", env.RunExpectingExit(0, "prune", "--dry-run").Stdout, "trim")
	assertEqual(t, "transcript is unchanged after dry run", env.ReadFile(file("1-old/iteration-1.jsonl")) == original, true)
	assertContains(t, "table", env.RunExpectingExit(0, "prune").Stdout, "trim", "1024 MB")
	assertEqual(t, "other records are unchanged", records() == before, true)
	logs := env.RunExpectingExit(0, "logs", "1").Stdout
	assertContains(t, "logs", logs, "Opening", "removed the middle", "Line 2999.", "Closing")
	assertNotContains(t, "logs", logs, "Line 1500.")
	requireNoError(t, os.Remove(file("2-new/iteration-2.jsonl")))
	env.RunExpectingExit(0, "archive", "2")
	tuitest.Start(t, env.Command(), 120, 40).WaitForMatch(`1-old +done`, "Closing")
}

func TestPrune_IsTriggeredByLaneStartAfterIdlePeriod(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Done`)
	env.RunExpectingExit(0, "run", "old")
	abandoned := filepath.Join(filepath.Dir(env.ShowLane("old").Worktree), ".scratch-1", "scratch")
	env.Git("worktree", "add", "--detach", abandoned)
	pastTime := time.Now().Add(-7 * time.Hour)
	requireNoError(t, os.Chtimes(filepath.Join(env.Repo, ".git/nightlane/lanes/1-old/ledger.jsonl"), pastTime, pastTime))
	env.RunExpectingExit(0, "run", "new")
	env.WaitUntil("the prune has run", func() bool { return !env.FileExists(abandoned) })
	assertEqual(t, "old worktree exists", env.FileExists(env.ShowLane("old").Worktree), true)
}

func TestPrune_RemovesFilesOfKilledProcess(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; echo $TMPDIR >$SCRATCH/temp-$NIGHTLANE_LANE; wait_at_barrier $NIGHTLANE_LANE; report_done Done`)
	temps := map[string]string{}
	for _, name := range []string{"dead", "live"} {
		id := env.StartLane(name)
		env.WaitForBarrier(id)
		temps[name] = strings.TrimSpace(env.ReadFile(env.ScratchPath("temp-" + id)))
	}
	if !strings.HasPrefix(filepath.Base(temps["dead"]), "nl-") {
		t.Skip("this machine has no sandbox")
	}
	dead := env.ShowLane("dead")
	requireNoError(t, syscall.Kill(dead.PID, syscall.SIGKILL))
	env.WaitUntil("the process is reaped", func() bool { return syscall.Kill(dead.PID, 0) != nil })
	temps["stranger"] = filepath.Join(filepath.Dir(temps["dead"]), fmt.Sprint("nl-", dead.PID, "-mine"))
	requireNoError(t, os.Mkdir(temps["stranger"], 0o700))
	temps["draft"] = filepath.Join(env.Repo, ".git/nightlane/lanes/.draft-1")
	requireNoError(t, os.Mkdir(temps["draft"], 0o700))
	scratch := filepath.Join(filepath.Dir(dead.Worktree), ".scratch-1", "scratch")
	env.Git("worktree", "add", "--detach", scratch)

	env.RunExpectingExit(0, "prune", "--dry-run")
	assertEqual(t, "scratch worktree exists after dry run", env.FileExists(scratch), true)
	env.RunExpectingExit(0, "prune")
	assertNotContains(t, "worktrees", env.Git("worktree", "list"), ".scratch-")
	assertEqual(t, "scratch worktree exists", env.FileExists(scratch), false)
	assertEqual(t, "recent directory exists", env.FileExists(temps["dead"]), true)
	pastTime := time.Now().Add(-73 * time.Hour)
	for _, temp := range temps {
		requireNoError(t, os.Chtimes(temp, pastTime, pastTime))
	}
	env.RunExpectingExit(0, "prune")
	for name, temp := range temps {
		assertEqual(t, "directory of "+name+" stays", env.FileExists(temp), name != "dead" && name != "draft")
	}
	assertEqual(t, "crashed lane's work", env.WithDir(dead.Worktree).ReadFile("step-1.txt"), "step 1\n")
}
