package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

const crewFile = ".nightlane/crew.md"

// buildItemScript returns an agent script in which each lane writes a file named after its backlog item. cases contains
// shell case branches that override this for specific items.
func buildItemScript(cases string) string {
	return `item=${NIGHTLANE_LANE#*-}; case $item in ` + cases + ` *) echo $item > $item.txt; report_done "Do $item" ;; esac`
}

type crewStatus struct {
	PID   int
	Doing string
	Items []struct{ Title, State, Detail, Lane string }
}

func getCrewStatus(t *testing.T, env *lanetest.Env) (status crewStatus) {
	t.Helper()
	if err := json.Unmarshal([]byte(env.RunExpectingExit(0, "crew", "status", "--json").Stdout), &status); err != nil {
		t.Fatal(err)
	}
	return status
}

func (s crewStatus) String() string {
	var items []string
	for _, item := range s.Items {
		items = append(items, item.Title+":"+item.State)
	}
	return strings.Join(items, " ")
}

func waitForBacklog(t *testing.T, env *lanetest.Env, expected string) {
	t.Helper()
	last := ""
	env.WaitUntil("the backlog is "+expected, func() bool {
		if now := getCrewStatus(t, env).String(); now != last {
			t.Log(now)
			last = now
		}
		return last == expected
	})
}

func startCrew(t *testing.T, env *lanetest.Env, flags ...string) {
	t.Helper()
	t.Cleanup(func() { env.Run("crew", "stop", "--all") })
	env.RunExpectingExit(0, append([]string{"crew", "start"}, flags...)...)
}

func TestFault41_FailedItemBlocksOnlyItsDependent(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(`bad) write_step_file; report_failure No ;;`))
	env.CommitConfig("land: merge\nverify: ['true']")
	const list = "Keep it small.\n\n## Backlog\n\n- [ ] bad (max-failures: 1)\n- [ ] child (after: bad)\n- [ ] good\n- [ ] next (after: good)\n- [ ] loop (after: loop)\n"
	env.WriteFile(crewFile, list)
	env.RunExpectingExit(1, "crew", "run")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "bad:stuck child:blocked good:landed next:landed loop:blocked")
	assertEqual(t, "file", env.ReadFile(crewFile), strings.NewReplacer("[ ] good", "[x] good", "[ ] next", "[x] next").Replace(list))
	assertEqual(t, "main", env.ReadFile("good.txt")+env.ReadFile("next.txt"), "good\nnext\n")
	assertContains(t, "a brief", env.ReadBrief("2", 1), "Keep it small.")

	calls := len(env.ListCalls())
	env.WriteFile(crewFile, "## Backlog\n- [ ] child (after: bad)\n- [ ] bad\n")
	env.RunExpectingExit(1, "crew", "run")
	assertEqual(t, "calls after a restart and a reordering", len(env.ListCalls()), calls)
}

func TestCrew_StartsDependentFromUnlandedWorkAndChecksOffAfterLanding(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	env.WriteFile("PLAN.md", "1. [ ] one\n2. [ ] two\n3. [ ] both (after: one, two)\n")
	env.RunExpectingExit(0, "crew", "run", "--file", "PLAN.md")
	assertEqual(t, "dependant's branch", listChangedFiles(env, env.ShowLane("both").Branch), "both.txt one.txt two.txt")
	assertNotContains(t, "plan", env.ReadFile("PLAN.md"), "[x]")
	env.RunExpectingExit(0, "land", "both")
	env.RunExpectingExit(0, "crew", "run", "--file", "PLAN.md")
	assertNotContains(t, "plan", env.ReadFile("PLAN.md"), "[ ]")
}

func TestCrew_SerializesLanesWithOverlappingScopes(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier ${NIGHTLANE_LANE#*-}; report_done Nothing`)
	env.CommitConfig("crew: {parallel: 2}")
	env.WriteFile(crewFile, "- [ ] a (scope: src/**)\n- [ ] b (scope: src/deep/*.go)\n- [ ] c (scope: docs)\n- [ ] d (scope: lib)\n")
	startCrew(t, env)
	waitForBacklog(t, env, "a:working b:ready c:working d:ready")
	env.ReleaseBarrier("c")
	waitForBacklog(t, env, "a:working b:ready c:done d:working")
	env.ReleaseBarrier("a")
	waitForBacklog(t, env, "a:done b:working c:done d:working")
}

func TestCrew_RequiresPlanApproval(t *testing.T) {
	env := newParallelEnv(t, `if [ $NIGHTLANE_ROLE = plan ]; then emit_result '{"intent":"feature","scope":["fine.txt"],"accept":["It is there"]}'; else `+buildItemScript("")+`; fi`)
	env.SetReviewerScript(`grep -q '^greedy' $BRIEF && emit_verdict request_changes "It goes too far" || emit_verdict approve`)
	env.CommitConfig("crew: {plan: true}")
	env.WriteFile(crewFile, "- [ ] greedy\n- [ ] fine\n")
	assertContains(t, "crew's summary", env.RunExpectingExit(1, "crew", "run").Stdout, "It goes too far")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "greedy:stuck fine:done")
	assertContains(t, "brief", env.ReadBrief("1", 1), "Scope: only fine.txt", "1. It is there")

	calls := len(env.ListCalls())
	env.SetReviewerScript(`emit_verdict approve`)
	assertContains(t, "next crew's summary", env.RunExpectingExit(1, "crew", "run").Stdout, "It goes too far")
	assertEqual(t, "calls", len(env.ListCalls()), calls)
	env.WriteFile(crewFile, "- [ ] greedy\n  but less so\n- [ ] fine\n")
	assertEqual(t, "reworded backlog", getCrewStatus(t, env).String(), "greedy:ready fine:done")
	env.WriteFile(crewFile, "- [ ] greedy\n- [ ] fine\n")
	env.CommitConfig("crew: {plan: false}")
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "backlog without plans", getCrewStatus(t, env).String(), "greedy:done fine:done")
}

func TestCrewStartAll_ContinuesPastBrokenRepository(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	var others []*lanetest.Env
	for _, name := range []string{"gone", "misconfigured"} {
		other := env.WithDir(filepath.Join(filepath.Dir(env.Repo), name))
		env.Git("clone", "--quiet", ".", other.Repo)
		other.RunExpectingExit(0, "init")
		others = append(others, other)
	}
	env.RunExpectingExit(0, "init")
	env.WriteFile(crewFile, "- [ ] one\n")
	others[1].WriteFile(configFile, "max_cots: 1")
	if err := os.RemoveAll(others[0].Repo); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { env.Run("crew", "stop") })
	homeEnv := env.WithDir(env.Home)
	assertContains(t, "problems", homeEnv.RunExpectingExit(1, "crew", "start", "--all").Stderr, "gone cannot be opened", "max_cots")
	waitForBacklog(t, env, "one:done")
	assertContains(t, "status", homeEnv.RunExpectingExit(0, "status", "--all").Stdout, "repo", "1-one")
	assertContains(t, "report", homeEnv.RunExpectingExit(0, "report", "--all").Stdout, "repo: 1 lane", "Total: 1.0k tokens, $0.25")
}

func TestCrew_ChecklistIsProtectedAndCannotNameProgram(t *testing.T) {
	env := newParallelEnv(t, `[ $N = 1 ] && echo '- [ ] more' >> PLAN.md; write_step_file; report_done Step`)
	env.WriteFile("PLAN.md", "- [ ] one\n- [ ] two (agent: acp:./evil)\n")
	env.CommitAll("Plan")
	assertContains(t, "summary", env.RunExpectingExit(1, "crew", "run", "--file", "PLAN.md").Stdout, "cannot name a command")
	waitForTrace(t, env, "shelved:scope_violation committed -> done:goal_met")
	env.RunExpectingExit(0, "land", "1")
	assertContains(t, "checklist after a landing by hand", env.ReadFile("PLAN.md"), "- [x] one")
}

func TestCrew_ResumesCrashedLaneThreeTimes(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; wait_at_barrier "call-$(grep -c . "$SCRATCH/calls")"`)
	env.WriteFile(crewFile, "- [ ] one\n")
	waitForCrew := env.StartCommand(env.Command("crew", "run"))
	for _, barrier := range []string{"call-1", "call-2", "call-3", "call-4"} {
		env.WaitForBarrier(barrier)
		signalLane(t, env, syscall.SIGKILL)
	}
	assertEqual(t, "exit code", waitForCrew().ExitCode, 1)
	assertEqual(t, "calls", len(env.ListCalls()), 4)
	assertEqual(t, "state", env.ShowLane("1").State, "crashed")
}

func TestCrew_ResumesLanesStoppedByPreviousCrew(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	env.WriteFile(crewFile, "- [ ] one\n")
	startCrew(t, env)
	env.WaitForBarrier("second")
	env.RunExpectingExit(0, "crew", "stop")
	env.ReleaseBarrier("second")
	waitForTrace(t, env, "committed committed -> stopped:interrupted")
	env.RunExpectingExit(0, "crew", "run")
	waitForTrace(t, env, "committed committed committed -> done:goal_met")
}

func TestCrew_TreatsSameTitleInTwoChecklistsAsTwoItems(t *testing.T) {
	env := newParallelEnv(t, `echo done > $NIGHTLANE_LANE.txt; report_done Step`)
	env.WriteFile("a/tasks.md", "- [ ] Write tests\n")
	env.WriteFile("b/tasks.md", "- [ ] Write tests\n")
	env.RunExpectingExit(0, "crew", "run", "--file", "a/tasks.md")
	env.RunExpectingExit(0, "land", "1")
	assertContains(t, "summary", env.RunExpectingExit(0, "crew", "run", "--file", "b/tasks.md").Stdout, "2-write-tests")
	assertEqual(t, "second list", env.ReadFile("b/tasks.md"), "- [ ] Write tests\n")
}

func TestFault31_AuthFailureBlocksBacklogUntilNextCrew(t *testing.T) {
	env := newParallelEnv(t, `emit_auth_error`)
	env.CommitConfig("crew: {parallel: 1}")
	env.WriteFile(crewFile, "- [ ] one\n- [ ] two\n")
	assertContains(t, "log", env.RunExpectingExit(1, "crew", "run").Stderr, "suspended until 1-one is resumed")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "one:stuck two:ready")
	env.RunExpectingExit(1, "crew", "run")
	assertEqual(t, "calls", len(env.ListCalls()), 2)
	env.SetAgentScript(buildItemScript(""))
	env.RunExpectingExit(0, "crew", "run")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "one:done two:done")
}

func TestCrew_BlocksItemWithDuplicateTitle(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	env.WriteFile(crewFile, "- [x] one\n- [ ] one\n  for the parser\n- [ ] One\n  for the printer\n")
	assertContains(t, "summary", env.RunExpectingExit(1, "crew", "run").Stdout, "line 4 has the same title as line 2")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "one:landed one:done One:blocked")
}

func TestCrew_ItemStaysReadyWhenPlanExhaustsBudget(t *testing.T) {
	env := newParallelEnv(t, `if [ $NIGHTLANE_ROLE = plan ]; then emit_result '{"intent":"feature"}'; else `+buildItemScript("")+`; fi`)
	env.SetReviewerScript(`emit_verdict approve`)
	env.CommitConfig("crew: {plan: true}\nbudget: {cost: 0.5}")
	env.WriteFile(crewFile, "- [ ] one\n")
	env.Run("crew", "run")
	assertEqual(t, "calls", strings.Join(env.ListCalls(), ","), " 0 plan, 0 review")
	assertEqual(t, "backlog", getCrewStatus(t, env).String(), "one:ready")
}

func TestCrew_StartsOtherItemsWhilePlanCallHangs(t *testing.T) {
	env := newParallelEnv(t, `if [ $NIGHTLANE_ROLE = plan ]; then grep -q '^slow' $BRIEF && wait_at_barrier plan; emit_result '{"intent":"feature"}'; else `+buildItemScript("")+`; fi`)
	env.SetReviewerScript(`emit_verdict approve`)
	env.CommitConfig("crew: {plan: true}")
	env.WriteFile(crewFile, "- [ ] slow\n- [ ] fast\n")
	startCrew(t, env)
	env.WaitForBarrier("plan")
	waitForBacklog(t, env, "slow:ready fast:done")
	env.RunExpectingExit(0, "crew", "stop")
	assertEqual(t, "backlog after the stop", getCrewStatus(t, env).String(), "slow:ready fast:done")
}

func TestCrew_ReportsUnreadableState(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	const statePath = ".git/nightlane/crew/state.json"
	env.WriteFile(crewFile, "- [ ] one\n")
	env.WriteFile(statePath, "{")
	t.Cleanup(func() { env.Run("crew", "stop") })
	for _, subcommand := range []string{"run", "start", "status"} {
		assertContains(t, "error of crew "+subcommand, env.RunExpectingExit(1, "crew", subcommand).Stderr, statePath)
	}
	assertEqual(t, "state file", env.ReadFile(statePath), "{")
}
