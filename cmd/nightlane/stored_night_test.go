package main_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

var recordNightDir = flag.String("record-night", "", "record a night with this build, in the new `DIRECTORY`")

const (
	// storedNightDir was recorded by an earlier build. Never record it again: add a new directory for a later format.
	storedNightDir = "testdata/night-1"
	// rootPlaceholder replaces, in the recorded files, the directory that contained the repository and the home
	// directory.
	rootPlaceholder = "@ROOT@"
	storeDir        = ".git/nightlane"
)

func TestStoredNight_Record(t *testing.T) {
	if *recordNightDir == "" {
		t.Skip("on demand: -record-night DIRECTORY")
	}
	env := newParallelEnv(t, `emit_message "Reading the code" 10; case ${NIGHTLANE_LANE#*-}-$N in
mend-1) write_step_file; report_progress Begin '"key_learnings":["The lexer is generated"]' ;;
mend-2) write_step_file; echo broken >red; report_progress Break ;;
mend-3) rm red; report_progress Repair ;;
mend-4) write_step_file; report_failure "A dead end" ;;
mend-5) write_step_file; report_done Finish ;;
ask-1) echo ask >ask.txt; report_progress Ask '`+blockingQuestion+`' ;;
*) echo $N >$NIGHTLANE_LANE.txt; report_done "Do it" ;;
esac`)
	env.SetReviewerScript(`emit_verdict approve "It reads well"`)
	env.WriteFile(crewFile, "Keep it small.\n\n## Backlog\n\n- [ ] listed\n")
	env.CommitConfig("verify: ['" + verifyCommand + "']\nmax_cost: 10\n")
	env.RunExpectingExit(0, "run", "mend")
	env.RunExpectingExit(3, "run", "ask")
	env.RunExpectingExit(0, "run", "store")
	env.WithDir(env.ShowLane("store").Worktree).WriteFile("draft.txt", "by hand\n")
	env.RunExpectingExit(0, "archive", "store")
	env.RunExpectingExit(0, "crew", "run")
	env.RunExpectingExit(0, "land", "listed")

	requireNoError(t, os.Mkdir(*recordNightDir, 0o755))
	dir, err := filepath.Abs(*recordNightDir)
	requireNoError(t, err)
	env.WriteFile(dir+"/git.fast-import", env.Git("fast-export", "--all")+"\n")
	env.WriteFile(dir+"/crew.md", env.ReadFile(crewFile))
	copyRecords(t, env, filepath.Join(env.Repo, storeDir), dir+"/records", filepath.Dir(env.Repo), rootPlaceholder)
}

// copyRecords copies the directory from to the directory to, skips locks and caches, and replaces oldRoot with newRoot.
func copyRecords(t *testing.T, env *lanetest.Env, from, to, oldRoot, newRoot string) {
	t.Helper()
	requireNoError(t, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(name, "lock") && !strings.HasSuffix(name, ".cache") {
			env.WriteFile(filepath.Join(to, name), strings.NewReplacer(oldRoot, newRoot, env.Binary, "nightlane").Replace(env.ReadFile(filepath.Join(from, name))))
		}
		return err
	}))
}

// newStoredNightEnv returns an Env that contains the stored night, with a worktree for each lane that had one.
func newStoredNightEnv(t *testing.T) *lanetest.Env {
	t.Helper()
	env := newParallelEnv(t, "")
	dir, err := filepath.Abs(storedNightDir)
	requireNoError(t, err)
	env.Git("-c", `alias.load=!git fast-import --quiet --force <"$1" #`, "load", dir+"/git.fast-import")
	env.Git("reset", "--quiet", "--hard")
	env.WriteFile(crewFile, env.ReadFile(dir+"/crew.md"))
	copyRecords(t, env, dir+"/records", filepath.Join(env.Repo, storeDir), rootPlaceholder, filepath.Dir(env.Repo))
	for _, name := range []string{"mend", "ask", "listed"} {
		lane := env.ShowLane(name)
		env.Git("worktree", "add", lane.Worktree, lane.Branch)
	}
	return env
}

// runFullReport runs report over a period long enough to include the stored night.
func runFullReport(env *lanetest.Env) lanetest.Output { return env.Run("report", "--since", "876000h") }

func TestStoredNight_OpensAndContinues(t *testing.T) {
	env := newStoredNightEnv(t)
	for name, expectedTrace := range map[string]string{
		"mend":   "committed repairing:verify_failed committed shelved:agent_failure committed -> done:goal_met",
		"ask":    "committed -> asking",
		"store":  goalMetTrace,
		"listed": goalMetTrace,
	} {
		lane := env.ShowLane(name)
		assertEqual(t, name, lane.FormatTrace(), expectedTrace)
		assertEqual(t, name+" has landed", lane.Landed, name == "listed")
		assertEqual(t, name+" is archived", lane.Archived, name == "store")
		assertContains(t, name+"'s logs", env.RunExpectingExit(0, "logs", name).Stdout, "Reading the code")
		assertContains(t, "report", runFullReport(env).Stdout, lane.ID)
	}
	repairedLane := env.ShowLane("mend")
	assertBranchMatchesLane(t, env, repairedLane)
	assertEqual(t, "cost with its review", repairedLane.Usage.Cost.USD, 1.5)
	assertEqual(t, "shelf", env.Git("show", repairedLane.Iterations[3].Shelf+":step-4.txt"), "step 4")
	assertContains(t, "notes", env.RunExpectingExit(0, "notes", "mend").Stdout, "The lexer is generated")
	assertContains(t, "review", env.RunExpectingExit(0, "show", "mend").Stdout, "It reads well")
	assertContains(t, "inbox", env.RunExpectingExit(0, "inbox").Stdout, "Which database?", "Postgres")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "listed:landed")
	tuitest.Start(t, env.Command(), 140, 40).WaitForMatch(`1-mend +done`, `2-ask +asking`, "4-listed")

	env.RunExpectingExit(0, "restore", "store")
	assertEqual(t, "archived draft", env.WithDir(env.ShowLane("store").Worktree).ReadFile("draft.txt"), "by hand\n")
	env.RunExpectingExit(0, "answer", "2.1", "B")
	assertEqual(t, "answered lane", env.WaitForState("ask", "done").FormatTrace(), "committed committed -> done:goal_met")
	env.RunExpectingExit(0, "undo")
	assertEqual(t, "landed file exists after undo", env.FileExists("4-listed.txt"), false)
	env.RunExpectingExit(0, "land", "mend")
	assertEqual(t, "landed work", env.ReadFile("step-5.txt"), "step 5\n")
}

func TestUnreadableLedger_IsRejectedAndHidesNoOtherLane(t *testing.T) {
	const restartCommand = "nightlane run --base nightlane/1-mend"
	for name, tc := range map[string]struct {
		damage  func(ledger string) string
		message string
		remedy  string
	}{
		"newer":       {func(s string) string { return strings.Replace(s, `"version":1`, `"version":999`, 1) }, "newer Nightlane; upgrade", "upgrade"},
		"newer shape": {func(string) string { return `{"seq":"one","at":7,"version":999}` + "\n" }, "newer Nightlane; upgrade", "upgrade"},
		"a bad line":  {func(s string) string { return strings.Replace(s, `{"seq":9,`, "\x00\x00", 1) }, "ledger.jsonl:9", restartCommand},
		"empty":       {func(string) string { return "" }, "is empty", restartCommand},
	} {
		t.Run(name, func(t *testing.T) {
			env := newStoredNightEnv(t)
			path := storeDir + "/lanes/1-mend/ledger.jsonl"
			damaged, refs := tc.damage(env.ReadFile(path)), env.Git("for-each-ref")
			env.WriteFile(path, damaged)
			assertContains(t, "status", env.Run("status").Stdout, "1-mend", "failed", "2-ask", "4-listed")
			assertContains(t, "lane", env.Run("show", "1").String(), tc.message)
			assertContains(t, "report", runFullReport(env).Stdout, "1-mend", "2-ask", "4-listed")
			assertContains(t, "inbox", env.Run("inbox").Stdout, "1-mend", "Which database?")
			tuitest.Start(t, env.Command(), 140, 40).WaitForMatch(`1-mend +failed`, `2-ask +asking`, "4-listed")
			for _, line := range []string{"resume 1", "land 1", "archive 1", "pick 1:3", "logs 1", "logs 1 --iteration 3", "run Next --after 1 --detach"} {
				out := env.Run(strings.Fields(line)...)
				assertEqual(t, line+" is refused", out.ExitCode != 0, true)
				assertContains(t, "error message of "+line, out.Stderr, tc.message, tc.remedy)
				assertNotContains(t, "error message of "+line, out.Stderr, "has not been called")
			}
			assertEqual(t, "ledger is untouched", env.ReadFile(path) == damaged, true)
			assertEqual(t, "refs", env.Git("for-each-ref"), refs)
			env.RunExpectingExit(0, "run", "Another goal", "--base", "nightlane/1-mend")
		})
	}
}
