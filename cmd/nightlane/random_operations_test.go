package main_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

var (
	modelSeedCount      = flag.Int("model-seeds", 3, "number of random seeds that the model test runs")
	modelOperationCount = flag.Int("model-moves", 14, "number of user operations for each seed")
)

// buildRandomScript returns an agent script with one randomly chosen behavior for each iteration.
func buildRandomScript(rng *rand.Rand, iterations int) string {
	behaviours := []string{
		`write_tracked_file; rm -f red; report_progress Step`,
		`write_tracked_file; write_tracked_file; rm -f red; report_progress Step`,
		`write_tracked_file; rm -f red; report_done Done`,
		`write_tracked_file; report_failure No`,
		`write_tracked_file; echo broken >red; report_progress Red`,
		`write_tracked_file; exit 3`,
		`report_progress Nothing`,
		`write_tracked_file; git add -A; git commit -qm Mine; write_tracked_file; report_progress Committed`,
		`write_tracked_file; sleep 600 >/dev/null 2>&1 & report_progress "Left a process"`,
		`write_tracked_file; report_progress Asked '` + languageQuestion + `'`,
		`write_tracked_file; report_failure Blocked '` + blockingQuestion + `'`,
		`write_tracked_file; wait_at_barrier never`,
		`write_tracked_file; report_progress Spent; wait_at_barrier never`,
	}
	script := "case $N in\n"
	for n := 1; n <= iterations; n++ {
		script += fmt.Sprintf("%d) %s ;;\n", n, behaviours[rng.IntN(len(behaviours))])
	}
	return script + "*) write_tracked_file; wait_at_barrier never ;; esac"
}

// resumeWithRemedy resumes the lane. If resume fails, it runs the command that the error message suggests.
func resumeWithRemedy(t *testing.T, env *lanetest.Env) {
	stderr := env.Run("resume", "1").Stderr
	t.Log("resume with remedy", stderr)
	if _, question, ok := strings.Cut(stderr, "nightlane answer "); ok {
		env.RunExpectingExit(0, "answer", strings.Fields(question)[0], "A")
	} else if strings.Contains(stderr, "nightlane steer ") {
		env.RunExpectingExit(0, "steer", "1", "Do more")
		env.RunExpectingExit(0, "resume", "1")
	}
}

// runRandomOperation runs one random user operation, whether or not it is valid in the lane's state. The operation may
// be rejected.
func runRandomOperation(t *testing.T, env *lanetest.Env, rng *rand.Rand) {
	operations := []string{"pause 1", "resume 1", "resume with remedy", "resume with remedy", "resume with remedy", "resume with remedy", "stop 1", "kill 1", "steer 1 More", "steer 1 Now --now", "answer 1 B", "pick", "pick", "undo", "archive 1", "crash"}
	operation, pickIndex, waitFirst := operations[rng.IntN(len(operations))], rng.IntN(1000), rng.IntN(3) > 0
	lane := env.ShowLane("1")
	if calls := len(env.ListCalls()); waitFirst {
		env.WaitUntil("the lane makes a call, blocks or stops", func() bool {
			lane = env.ShowLane("1")
			agent, _ := strconv.Atoi(strings.TrimSpace(env.ReadFile(env.ScratchPath("never.reached"))))
			return lane.State != "running" || len(env.ListCalls()) > calls || env.FindHostPID(agent) != 0
		})
	}
	switch operation {
	case "crash":
		for _, pid := range env.ListProcesses() {
			if pid == lane.PID {
				t.Log("crash after", lane.FormatTrace())
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		return
	case "resume with remedy":
		resumeWithRemedy(t, env)
		return
	case "pick":
		operation = fmt.Sprintf("pick 1:%d", 1+pickIndex%max(len(lane.Iterations), 1))
	}
	out := env.Run(strings.Fields(operation)...)
	t.Logf("%s after %s: exit %d %s", operation, lane.FormatTrace(), out.ExitCode, out.Stderr)
	assertNotContains(t, operation, out.Stderr, "panic", "goroutine ")
	if out.ExitCode < 0 || out.ExitCode > 2 {
		t.Errorf("%s: unexpected result: %s", operation, out)
	}
	env.AssertTargetConsistent()
}

// The seed determines the agent's behavior and the user's operations. Their interleaving depends on the scheduler.
func TestRandomOperations_PreserveInvariants(t *testing.T) {
	t.Parallel()
	for seed := range *modelSeedCount {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			env := newParallelEnv(t, buildRandomScript(rng, *modelOperationCount))
			env.StartLane("Trim it", "--verify", verifyCommand, "--max-failures", "1000", "--max-iterations", "1000")
			for range *modelOperationCount {
				runRandomOperation(t, env, rng)
			}
			env.RunExpectingExit(0, "kill", "1")
			env.AssertInvariants()

			// After any sequence of operations, the lane must still be able to meet its goal.
			env.SetAgentScript(`write_tracked_file; rm -f red; report_done Done`)
			env.RunExpectingExit(0, "steer", "1", "Finish now")
			for tries := 0; tries == 0 || env.ShowLane("1").State != "done"; tries++ {
				if tries == 5 {
					t.Fatalf("the lane does not reach its goal: %+v", env.ShowLane("1"))
				}
				resumeWithRemedy(t, env)
				env.Run("wait", "1")
			}
			env.AssertInvariants()
		})
	}
}
