package main_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestMain(m *testing.M) { lanetest.Main(m) }

// goalMetTrace is the trace of a lane that meets its goal in one commit.
const goalMetTrace = "committed -> done:goal_met"

// verifyCommand fails, and prints the content of the file "red", while that file exists.
const verifyCommand = "! cat red 2>/dev/null"

// barrierScript runs three iterations, and waits at the barrier "second" during the second.
const barrierScript = `write_step_file; case $N in 1) report_progress One ;; 2) wait_at_barrier second; report_progress Two ;; *) report_done Last ;; esac`

// newParallelEnv marks the test as parallel and returns an Env whose agent runs script. An empty script keeps the
// default agent.
func newParallelEnv(t *testing.T, script string) *lanetest.Env {
	t.Helper()
	t.Parallel()
	env := lanetest.NewEnv(t)
	if script != "" {
		env.SetAgentScript(script)
	}
	return env
}

// waitForTrace waits for lane 1 to stop, fails the test unless its trace equals expectedTrace, and returns the lane.
func waitForTrace(t *testing.T, env *lanetest.Env, expectedTrace string) lanetest.Lane {
	t.Helper()
	out := env.Run("wait", "1")
	lane := env.ShowLane("1")
	if lane.FormatTrace() != expectedTrace {
		t.Fatalf("unexpected lane trace\n  actual:   %s\n  expected: %s\n%+v\nwait output: %s", lane.FormatTrace(), expectedTrace, lane, out)
	}
	return lane
}

// runLane runs lane 1 to completion with flags, and fails the test unless the exit code and trace are as expected.
func runLane(t *testing.T, env *lanetest.Env, expectedCode int, expectedTrace string, flags ...string) lanetest.Lane {
	t.Helper()
	out := env.Run(append([]string{"run", "Trim it"}, flags...)...)
	if out.ExitCode != expectedCode {
		t.Fatalf("run: expected exit code %d, actual %s", expectedCode, out)
	}
	return waitForTrace(t, env, expectedTrace)
}

func assertEqual[T comparable](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: expected %+v, actual %+v", label, expected, actual)
	}
}

func assertContains(t *testing.T, label, actual string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(actual, substring) {
			t.Errorf("%s: expected substring %.200q in:\n%.4000s", label, substring, actual)
		}
	}
}

func assertNotContains(t *testing.T, label, actual string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if strings.Contains(actual, substring) {
			t.Errorf("%s: unexpected substring %q in:\n%.4000s", label, substring, actual)
		}
	}
}

// listChangedFiles returns the space-separated paths that differ between main and commit.
func listChangedFiles(env *lanetest.Env, commit string) string {
	return strings.Join(strings.Fields(env.Git("diff", "--name-only", "main", commit)), " ")
}

// assertBranchMatchesLane checks that the lane's branch has exactly the commits that show lists.
func assertBranchMatchesLane(t *testing.T, env *lanetest.Env, lane lanetest.Lane) {
	t.Helper()
	assertEqual(t, "branch's commits", env.Git("rev-list", "--reverse", "main.."+lane.Branch), strings.Join(lane.Commits, "\n"))
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// linkProgramsOrSkip links programs into the PATH, or skips the test if one is not installed.
func linkProgramsOrSkip(t *testing.T, env *lanetest.Env, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	env.LinkPrograms(programs...)
}
