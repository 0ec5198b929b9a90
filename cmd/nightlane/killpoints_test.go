package main_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

var killInterval = flag.Int("kill-every", 17, "kill at every Nth durable step; 1 is all of them")

// A killScenario is an operation to interrupt with a kill. Only act is killed; recover is the user's recovery
// procedure.
type killScenario struct {
	name, agent          string
	before, act, recover func(*testing.T, *lanetest.Env)
	// variableStepCount is true if processes run concurrently, so that the number of steps differs between runs.
	variableStepCount bool
}

func runVerifiedLane(_ *testing.T, env *lanetest.Env) { env.Run("run", "Trim it", "--verify", "true") }

// resumeUntilDone resumes the lane until it meets its goal, or starts it again if the kill preceded its creation.
func resumeUntilDone(t *testing.T, env *lanetest.Env) {
	if len(env.ListLaneIDs()) == 0 {
		runVerifiedLane(t, env)
	}
	env.Run("wait", "1")
	if env.ShowLane("1").State != "done" {
		env.RunExpectingExit(0, "resume", "1")
	}
	assertEqual(t, "lane's reason", env.WaitForState("1", "done").Reason, "goal_met")
}

func listKillScenarios() []killScenario {
	const doneScript = `write_tracked_file; report_done Done`
	return []killScenario{
		{name: "iteration", agent: doneScript, act: runVerifiedLane, recover: resumeUntilDone},
		{
			name: "shelving", act: runVerifiedLane, recover: resumeUntilDone,
			agent: `write_tracked_file; if is_first_call bad; then git add -A; git commit -qm Mine; write_tracked_file; report_failure No; else report_done Done; fi`,
		},
		{
			name: "recovery", agent: `write_tracked_file; if is_first_call first; then git add -A; git commit -qm Mine; write_tracked_file; report_progress Spent; wait_at_barrier never; fi; report_done Done`,
			before: func(t *testing.T, env *lanetest.Env) {
				id := env.StartLane("Trim it")
				env.WaitForBarrier("never")
				assertEqual(t, "kill", syscall.Kill(env.ShowLane(id).PID, syscall.SIGKILL), nil)
				env.WaitForState(id, "crashed")
			},
			act:     func(_ *testing.T, env *lanetest.Env) { env.Run("kill", "1") },
			recover: resumeUntilDone,
		},
		newFastForwardScenario(),
		newLandingScenario("merge", 1, "land", "1"),
		newLandingScenario("squash", 1, "land", "1", "--squash"),
		newLandingScenario("pick", 2, "pick", "1:1", "1:2"),
		newUndoScenario("reset", 0),
		newUndoScenario("revert", 3),
		{
			name: "archive", agent: doneScript,
			before: func(t *testing.T, env *lanetest.Env) {
				runVerifiedLane(t, env)
				tree := env.WithDir(env.ShowLane("1").Worktree)
				tree.WriteFile("README.md", "staged\n")
				tree.Git("add", "README.md")
				tree.WriteFile("README.md", "unstaged\n")
				tree.WriteFile("new.txt", "untracked\n")
			},
			act: func(_ *testing.T, env *lanetest.Env) { env.Run("archive", "1"); env.Run("restore", "1") },
			recover: func(t *testing.T, env *lanetest.Env) {
				env.RunExpectingExit(0, "archive", "1")
				env.RunExpectingExit(0, "restore", "1")
				tree := env.WithDir(env.ShowLane("1").Worktree)
				assertEqual(t, "files", tree.Git("show", ":README.md")+tree.ReadFile("README.md")+tree.ReadFile("new.txt"), "stagedunstaged\nuntracked\n")
			},
		},
		newCrewScenario("crew run", func(_ *testing.T, env *lanetest.Env) { env.Run("crew", "run") }),
		newCrewScenario("crew start", func(t *testing.T, env *lanetest.Env) {
			t.Cleanup(func() { env.Run("crew", "stop") })
			env.Run("crew", "start")
			env.WaitUntil("the crew is idle or has exited", func() bool {
				status := getCrewStatus(t, env)
				return status.PID == 0 || strings.HasPrefix(status.Doing, "idle")
			})
			env.Run("crew", "stop")
		}),
	}
}

func waitForNoProcesses(env *lanetest.Env) {
	env.WaitUntil("no process is running", func() bool { return len(env.ListProcesses()) == 0 })
}

// assertMainCommitCount checks that main is commits ahead of the tag "base" and that no scratch worktree remains. It
// returns the files on main.
func assertMainCommitCount(t *testing.T, env *lanetest.Env, commits int) (files string) {
	t.Helper()
	assertEqual(t, "new commits on main", env.Git("rev-list", "--count", "--first-parent", "base..main"), fmt.Sprint(commits))
	assertEqual(t, "worktrees", strings.Count(env.Git("worktree", "list"), "\n")+1, 2)
	return env.Git("ls-tree", "--name-only", "main")
}

// newLandingScenario runs command to land a two-commit lane after main has advanced. commits is the number of commits
// that the landing adds to main.
func newLandingScenario(name string, commits int, command ...string) killScenario {
	return killScenario{
		name: name, agent: `write_tracked_file; if [ $N = 1 ]; then report_progress One; else report_done Done; fi`,
		before: func(t *testing.T, env *lanetest.Env) {
			runVerifiedLane(t, env)
			env.WriteFile("mine.txt", "mine\n")
			env.CommitAll("Advance main")
			env.Git("tag", "base")
		},
		act: func(_ *testing.T, env *lanetest.Env) { env.Run(command...) },
		recover: func(t *testing.T, env *lanetest.Env) {
			waitForNoProcesses(env)
			env.AssertTargetConsistent()
			if !env.ShowLane("1").Landed {
				env.RunExpectingExit(0, command...)
			}
			assertContains(t, "main", assertMainCommitCount(t, env, commits), "mine.txt", "work-1-1-", "work-1-2-")
		},
	}
}

// newUndoScenario undoes a landing. commits is the number of new commits on main afterwards: a revert leaves the
// landing, the user's next commit and the revert commit.
func newUndoScenario(name string, commits int) killScenario {
	return killScenario{
		name: "undo by " + name, agent: `write_tracked_file; report_done Done`,
		before: func(t *testing.T, env *lanetest.Env) {
			runVerifiedLane(t, env)
			env.Git("tag", "base")
			env.RunExpectingExit(0, "land", "1")
			if commits > 0 {
				env.WriteFile("mine.txt", "mine\n")
				env.CommitAll("Advance main")
			}
		},
		act: func(_ *testing.T, env *lanetest.Env) { env.Run("undo") },
		recover: func(t *testing.T, env *lanetest.Env) {
			waitForNoProcesses(env)
			assertEqual(t, "checkout", env.Git("status", "--porcelain"), "")
			if env.ShowLane("1").Landed {
				env.RunExpectingExit(0, "undo")
			}
			assertContains(t, "one more undo", env.RunExpectingExit(1, "undo").Stderr, "no landing")
			assertNotContains(t, "main", assertMainCommitCount(t, env, commits), "work-")
		},
	}
}

// newCrewScenario calls runCrew until one backlog item is checked off. Recovery calls runCrew again.
func newCrewScenario(name string, runCrew func(*testing.T, *lanetest.Env)) killScenario {
	return killScenario{
		name: name, agent: `write_tracked_file; report_done Done`, act: runCrew, variableStepCount: true,
		before: func(_ *testing.T, env *lanetest.Env) {
			env.CommitConfig("land: merge\nverify: ['true']")
			env.WriteFile(crewFile, "## Backlog\n- [ ] one\n")
		},
		recover: func(t *testing.T, env *lanetest.Env) {
			runCrew(t, env)
			assertEqual(t, "backlog", getCrewStatus(t, env).String(), "one:landed")
			assertEqual(t, "lanes", len(env.ListLaneIDs()), 1)
			assertContains(t, "file", env.ReadFile(crewFile), "[x] one")
		},
	}
}

// run runs the scenario with a kill at step n, and returns the steps that were reached.
func (s killScenario) run(t *testing.T, binary string, n int) []string {
	env := lanetest.NewEnv(t)
	env.Binary = binary
	env.SetAgentScript(s.agent)
	if s.before != nil {
		s.before(t, env)
	}
	stopCounting := env.SetKillPoint(n)
	s.act(t, env)
	if n == 0 {
		waitForNoProcesses(env)
	}
	steps := stopCounting()
	t.Log(strings.Join(steps[:min(n, len(steps))], ", "))
	s.recover(t, env)
	env.AssertInvariants()
	return steps
}

func TestKillPoints_RecoveryAtEveryStep(t *testing.T) {
	t.Parallel()
	binary := lanetest.BuildKillable(t)
	for i, s := range listKillScenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			steps := s.run(t, binary, 0)
			t.Logf("%d kill points", len(steps))
			if !slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, "git ") }) {
				t.Fatalf("no git write was counted: %q", steps)
			}
			for n := 1 + i%min(*killInterval, len(steps)); n <= len(steps); n += *killInterval {
				t.Run(fmt.Sprint(n, " ", steps[n-1]), func(t *testing.T) {
					t.Parallel()
					if reached := len(s.run(t, binary, n)); reached < n && s.variableStepCount {
						t.Skipf("only %d steps were reached this time", reached)
					} else if reached < n {
						t.Errorf("only %d steps were reached, so nothing was killed", reached)
					}
				})
			}
		})
	}
}

func TestKillPoints_AbsentFromReleaseBuild(t *testing.T) {
	env := newParallelEnv(t, "")
	stopCounting := env.SetKillPoint(1)
	runLane(t, env, 0, "committed -> done:goal_met")
	assertEqual(t, "steps counted", len(stopCounting()), 0)
	assertEqual(t, "binary names the variables", strings.Contains(env.ReadFile(env.Binary), "NIGHTLANE_KILL_"), false)
}
