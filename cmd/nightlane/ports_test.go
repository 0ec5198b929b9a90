package main_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// installPython puts python3 on the PATH, or skips the test. It resolves a version manager's shim, which needs its HOME.
func installPython(t *testing.T, env *lanetest.Env) {
	t.Helper()
	path, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("python3 is not usable: ", err)
	}
	env.StubProgram("python3", `exec '`+string(path)+`' "$@"`)
}

// buildRecordPortsScript returns a command that appends the lane's variables to the scratch file name.
func buildRecordPortsScript(name string) string {
	return `echo $NIGHTLANE_LANE,$NIGHTLANE_PORT,$PORT >>$SCRATCH/` + name
}

func readPortRecords(env *lanetest.Env, name string) (first, last string) {
	records := strings.Fields(env.ReadFile(env.ScratchPath(name)))
	return records[0], records[len(records)-1]
}

func TestPorts_EveryProgramGetsLaneAndPort(t *testing.T) {
	for _, sandbox := range []string{"on", "off"} {
		t.Run("sandbox "+sandbox, func(t *testing.T) {
			env := newParallelEnv(t, buildRecordPortsScript("agent-ports")+"; write_step_file; report_done Step")
			env.CommitConfig("setup: ['" + buildRecordPortsScript("setup-ports") + "']\n")
			env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(buildRecordPortsScript("hook-ports")))
			hasPrivateNetwork := sandbox == "on" && env.SandboxLayers().PrivateNetwork
			lane := runLane(t, env, 0, "committed -> done:goal_met", "--sandbox", sandbox, "--verify", buildRecordPortsScript("verify-ports"))

			_, expected := readPortRecords(env, "agent-ports")
			for _, name := range []string{"setup-ports", "verify-ports", "hook-ports"} {
				_, actual := readPortRecords(env, name)
				assertEqual(t, name, actual, expected)
			}
			assertPortRecord(t, expected, lane.ID, hasPrivateNetwork)
			assertEqual(t, "the brief mentions the ports", strings.Contains(env.ReadBrief("1", 1), "If you run a server"), !hasPrivateNetwork)

			env.WriteFile("other.txt", "The landing must verify the merged result.\n")
			env.CommitAll("Add a file")
			env.RunExpectingExit(0, "land", "1")
			_, landingRecord := readPortRecords(env, "verify-ports")
			assertPortRecord(t, landingRecord, "", hasPrivateNetwork)
		})
	}
}

func assertPortRecord(t *testing.T, record, expectedLane string, hasPrivateNetwork bool) {
	t.Helper()
	fields := strings.Split(record, ",")
	assertEqual(t, "NIGHTLANE_LANE", fields[0], expectedLane)
	_, err := strconv.ParseUint(fields[1], 10, 16)
	requireNoError(t, err)
	if hasPrivateNetwork {
		assertEqual(t, "PORT", fields[2], "")
	} else {
		assertEqual(t, "PORT", fields[2], fields[1])
	}
}

func TestPorts_ResumedLaneKeepsItsBlock(t *testing.T) {
	env := newParallelEnv(t, buildRecordPortsScript("ports")+"; write_step_file; report_progress Step")
	env.Run("run", "Trim it", "--max-iterations", "1")
	env.Run("resume", "1", "--max-iterations", "2")
	waitForTrace(t, env, "committed committed -> stopped:max_iterations")
	first, last := readPortRecords(env, "ports")
	assertEqual(t, "ports after the resume", last, first)
}

func TestPorts_ConcurrentLanesDoNotFailOnSharedPort(t *testing.T) {
	for name, prepare := range map[string]func(*lanetest.Env){
		"with namespaces":    (*lanetest.Env).RequireNamespaces,
		"without namespaces": (*lanetest.Env).DisableNamespaces,
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, "touch work.txt; report_done Step")
			prepare(env)
			installPython(t, env)
			env.StubProgram("hold-port", `wait_at_barrier "bound-${NIGHTLANE_LANE%%-*}"`)
			env.WriteFile("serve.py", `import os, socket, subprocess
if os.path.exists("work.txt"):
    with socket.create_server(("127.0.0.1", int(os.environ.get("PORT", 38123)))):
        subprocess.run(["hold-port"], check=True)
`)
			env.CommitAll("Add a server")
			laneNumbers := []string{"1", "2"}
			for _, number := range laneNumbers {
				env.StartLane("Goal "+number, "--verify", "python3 serve.py")
				env.WaitForBarrier("bound-" + number)
			}
			for _, number := range laneNumbers {
				env.ReleaseBarrier("bound-" + number)
				assertEqual(t, "trace", env.WaitForState(number, "done").FormatTrace(), "committed -> done:goal_met")
			}
		})
	}
}
