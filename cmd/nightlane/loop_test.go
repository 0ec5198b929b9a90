package main_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestIteration_CommitsOnceWhenVerifyPasses(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then rm README.md; report_progress Begin; else report_done End; fi`)
	before := env.Git("rev-parse", "HEAD")
	lane := runLane(t, env, 0, "committed committed -> done:goal_met", "--verify", verifyCommand)

	assertBranchMatchesLane(t, env, lane)
	assertEqual(t, "branch", lane.Branch, "nightlane/1-trim-it")
	assertEqual(t, "subjects", env.Git("log", "--reverse", "--format=%s", "main.."+lane.Branch), "nightlane #1: Begin\nnightlane #2: End")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "README.md step-1.txt step-2.txt")
	assertEqual(t, "calls", strings.Join(env.ListCalls(), ", "), "1-trim-it 1 work, 1-trim-it 2 work")
	assertEqual(t, "usage", lane.Usage, ledger.Usage{Input: 200, CacheWrite: 400, CacheRead: 1300, Output: 100, Cost: ledger.KnownCost(0.5)})
	assertEqual(t, "flags", len(lane.Iterations[0].Flags), 0)
	assertEqual(t, "checkout's status", env.Git("status", "--porcelain", "--ignored"), "")
	assertEqual(t, "checkout's commit", env.Git("rev-parse", "HEAD"), before)
}

func TestFault05_ClaimedSuccessWithFailedVerifyIsRepaired(t *testing.T) {
	env := newParallelEnv(t, `case $NIGHTLANE_ROLE in
work) write_step_file; echo "the sum is off by one" >red; report_done "All tests pass" ;;
repair) rm red; report_done "Add the step" ;;
esac`)
	lane := runLane(t, env, 0, "repairing:verify_failed committed -> done:goal_met", "--verify", verifyCommand)
	assertEqual(t, "commits", len(lane.Commits), 1)
	assertBranchMatchesLane(t, env, lane)
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt")
	assertContains(t, "repair brief", env.ReadBrief("1", 2), "the sum is off by one", verifyCommand)
}

func TestIteration_IsShelvedAfterFailedRepairs(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N -le 3 ]; then touch red; fi; report_done "Try $N"`)
	lane := runLane(t, env, 0, "repairing:verify_failed repairing:verify_failed shelved:verify_failed committed -> done:goal_met", "--verify", verifyCommand)
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[2].Shelf), "red step-1.txt step-2.txt step-3.txt")
	assertEqual(t, "branch", listChangedFiles(env, lane.Branch), "step-4.txt")
	assertEqual(t, "calls", strings.ReplaceAll(strings.Join(env.ListCalls(), ", "), lane.ID+" ", ""), "1 work, 2 repair, 3 repair, 4 work")
}

func TestFault06_ReportedFailureIsShelved(t *testing.T) {
	env := newParallelEnv(t, `if [ $N = 1 ]; then
	echo more >>README.md; mkdir new; echo useful >new/file; echo kept >cache; report_failure "A dead end" '"key_learnings":["the parser is generated"]'
else cat cache >seen; report_done Other; fi`)
	env.WriteFile(".gitignore", "cache\n")
	env.CommitAll("Ignore the cache")
	lane := runLane(t, env, 0, "shelved:agent_failure committed -> done:goal_met")
	shelf := lane.Iterations[0].Shelf
	assertContains(t, "shelf's name", shelf, "refs/nightlane/shelf/")
	assertEqual(t, "shelf", listChangedFiles(env, shelf), "README.md new/file")
	assertEqual(t, "untracked file", env.Git("show", shelf+":new/file"), "useful")
	assertEqual(t, "branch", listChangedFiles(env, lane.Branch), "seen")
	assertEqual(t, "ignored file after the rollback", env.Git("show", lane.Branch+":seen"), "kept")
	assertContains(t, "next brief", env.ReadBrief("1", 2), "A dead end", "the parser is generated", shelf)
}

func TestFault28_SuccessWithoutChangesEndsAsNothingToDo(t *testing.T) {
	env := newParallelEnv(t, `report_progress "Looked around"`)
	env.RunExpectingExit(0, "run", "Trim it")
	lane := env.ShowLane("1")
	if !strings.HasSuffix(lane.FormatTrace(), "unchanged unchanged -> done:nothing_to_do") {
		t.Errorf("unexpected lane trace %s", lane.FormatTrace())
	}
	assertEqual(t, "branch", env.Git("rev-parse", lane.Branch), env.Git("rev-parse", "main"))
}

func TestFault28_AlreadyMetGoalNeedsNoCommit(t *testing.T) {
	env := newParallelEnv(t, `report_done "It is already so"`)
	assertEqual(t, "commits", len(runLane(t, env, 0, "unchanged -> done:goal_met", "--verify", verifyCommand).Commits), 0)
}

func TestFault25_MessageTextDoesNotAffectOutcome(t *testing.T) {
	env := newParallelEnv(t, `emit_message "done. API Error: 429 rate limit"; echo "not JSON"; write_step_file; report_progress "Handle 429, done"`)
	runLane(t, env, 0, "committed -> stopped:max_iterations", "--max-iterations", "1")
}

func TestFault35_BaselineFailureIsIgnoredUntilItPasses(t *testing.T) {
	env := newParallelEnv(t, `case $N in
1) write_step_file; report_done "Done too soon" ;;
2) report_done "Still done" ;;
3) rm red; report_progress Fix ;;
4) touch red; report_progress Break ;;
5) rm red; write_step_file; report_done End ;;
esac`)
	env.WriteFile("red", "broken from the start\n")
	env.CommitAll("Break it")
	lane := runLane(t, env, 0, "committed unchanged committed repairing:verify_failed committed -> done:goal_met", "--verify", verifyCommand)
	assertEqual(t, "flags while verify fails", fmt.Sprint(lane.Iterations[0].Flags), "[red_on_base]")
	assertEqual(t, "flags after verify passes", fmt.Sprint(lane.Iterations[2].Flags), "[]")
	assertContains(t, "first brief", env.ReadBrief("1", 1), "already failed")
	assertContains(t, "brief after a refused done", env.ReadBrief("1", 2), "not accepted")
}

func TestVerify_BaselineFailureDoesNotMaskOtherFailures(t *testing.T) {
	env := newParallelEnv(t, `touch red; report_progress Break`)
	env.RunExpectingExit(0, "run", "Trim it", "--verify", "false", "--verify", verifyCommand, "--max-iterations", "1")
	lane := env.ShowLane("1")
	assertEqual(t, "failure", lane.Iterations[0].Failure, "verify_failed")
	assertEqual(t, "commits", len(lane.Commits), 0)
}

func TestFault08_AgentCommitsAreEvaluatedAsOneChange(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; git add -A; git commit -qm mine; git checkout -qb other-$N; echo $N >more
if [ $N = 1 ]; then report_failure No; else report_done Yes; fi`)
	lane := runLane(t, env, 0, "shelved:agent_failure committed -> done:goal_met")
	assertBranchMatchesLane(t, env, lane)
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "more step-1.txt")
	assertEqual(t, "branch", listChangedFiles(env, lane.Branch), "more step-2.txt")
}

func TestFault36_CommittedTreeEqualsVerifiedTree(t *testing.T) {
	for name, tc := range map[string]struct{ verify, trace, content string }{
		"a formatter":                      {"echo trim >README.md", "committed -> done:goal_met", "trim"},
		"a commit":                         {"echo trim >README.md; git commit -qam theirs; true", "committed -> done:goal_met", "trim"},
		"pass invalidated by its own edit": {"! grep -q trim README.md && echo trim >README.md", "shelved:verify_failed -> stopped:max_iterations", "# Sample"},
		"different output on each run":     {"echo more >>README.md", "shelved:verify_failed -> stopped:max_iterations", "# Sample"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; report_done One`)
			env.Run("run", "Trim it", "--verify", tc.verify, "--max-iterations", "1", "--sandbox", "off")
			lane := waitForTrace(t, env, tc.trace)
			assertEqual(t, "file on the branch", env.Git("show", lane.Branch+":README.md"), tc.content)
			assertNotContains(t, "history", env.Git("log", lane.Branch), "theirs")
		})
	}
}

func TestVerify_OutputFilesAreNotCommitted(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then report_progress One; else report_done Two; fi`)
	lane := runLane(t, env, 0, "committed committed -> done:goal_met", "--verify", "echo $$ >coverage.out")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-1.txt step-2.txt")
}

func TestFault04_AgentChildrenAreKilledBeforeGates(t *testing.T) {
	env := newParallelEnv(t, `sleep 1000 & echo $! >"$SCRATCH/child"; write_step_file; report_done Serve`)
	runLane(t, env, 0, "committed -> done:goal_met", "--verify", `! kill -0 "$(cat "$SCRATCH/child")"`)
}

func TestVerifyAndSetup_AreDetected(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("npm", `echo "$*" >>"$SCRATCH/npm"`)
	env.WriteFile("package.json", `{"scripts":{"test":"node --test"}}`)
	env.WriteFile("package-lock.json", "{}")
	env.CommitAll("Add a package")
	runLane(t, env, 0, "committed -> done:goal_met")
	assertEqual(t, "npm's calls", env.ReadFile(env.ScratchPath("npm")), "ci\ntest\ntest\n")
}

func TestNoVerify_IsReportedInEveryView(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig("verify: ['false']\n")
	out := env.RunExpectingExit(0, "run", "Trim it", "--no-verify")
	assertContains(t, "run", out.Stdout, "unverified")
	for _, args := range [][]string{{"status"}, {"show", "1"}, {"notes", "1"}} {
		assertContains(t, args[0], env.RunExpectingExit(0, args...).Stdout, "unverified")
	}
	if flags := env.ShowLane("1").Iterations[0].Flags; !slices.Contains(flags, "unverified") {
		t.Errorf("the commit's flags are %v", flags)
	}
}

func TestSetup_RunsOnceAndFilesStayUncommitted(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; if [ $N = 1 ]; then report_failure No; else report_done Yes; fi`)
	env.CommitConfig(`setup: ['echo ran >>"$SCRATCH/setup"; mkdir deps; touch deps/lib']` + "\nverify: [test -e deps/lib]\n")
	lane := runLane(t, env, 0, "shelved:agent_failure committed -> done:goal_met")
	assertEqual(t, "setup's runs", env.ReadFile(env.ScratchPath("setup")), "ran\n")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), "step-2.txt")
}

func TestSetup_FailureCallsNoAgentAndIsResumable(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig(`setup: ['test -e "$SCRATCH/online"']` + "\n")
	runLane(t, env, 1, "-> failed:setup_failed")
	assertEqual(t, "calls", len(env.ListCalls()), 0)
	env.WriteFile(env.ScratchPath("online"), "")
	env.RunExpectingExit(0, "resume", "1")
	waitForTrace(t, env, "committed -> done:goal_met")
}
