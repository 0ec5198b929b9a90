package main

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// job is the input of one agent loop. Jobs in the same repository need different goals.
type job struct {
	goal       string
	iterations int
	// verify is a command to run before each commit. The peers do not support it.
	verify string
}

// driver is a program that calls an agent in a loop and commits its work.
type driver struct {
	name       string
	newCommand func(env *lanetest.Env, j job) *exec.Cmd
	// resultScript is the shell code that ends an agent call in the way that this program expects.
	resultScript string
}

const (
	floorName     = "Floor"
	nightlaneName = "Nightlane"

	// commonResultScript prints a result that both gnhf and Nightlane accept.
	commonResultScript = `report_progress "Step $n" "\"key_changes_made\":[\"Step $n\"],\"key_learnings\":[$learned]"`
	// ralphexResultScript also updates the plan and commits, because ralphex leaves both to the agent.
	ralphexResultScript = `sed -i "s/^- \[ \] step $n\$/- [x] step $n/" docs/plans/*.md
git add -A; git commit -qm "Step $n"
[ "$n" -lt "$ITERATIONS" ] || emit_message "<<<RALPHEX:ALL_TASKS_DONE>>>"
emit_result null`
)

// listDrivers returns the floor, Nightlane, and the peers that have a path, in that order.
func (o options) listDrivers() []driver {
	drivers := []driver{
		{name: floorName, newCommand: newShellLoopCommand, resultScript: commonResultScript},
		{name: nightlaneName, newCommand: newLaneCommand, resultScript: commonResultScript},
	}
	if o.gnhf != "" {
		drivers = append(drivers, driver{name: "gnhf", newCommand: o.newGnhfCommand, resultScript: commonResultScript})
	}
	if o.ralphex != "" {
		drivers = append(drivers, driver{name: "ralphex", newCommand: o.newRalphexCommand, resultScript: ralphexResultScript})
	}
	return drivers
}

// installAgent installs an agent of negligible cost, which saves its prompt, runs workScript, and prints its result.
// In workScript, $n is the number of the call.
func (d driver) installAgent(env *lanetest.Env, workScript string) {
	env.WriteFile(env.ScratchPath("count"), "0\n")
	env.StubProgram("claude", `case $1 in --version | -v) echo "2.1.0 (stand-in)"; exit ;; esac
read -r n <"$SCRATCH/count"; n=$((n + 1)); echo $n >"$SCRATCH/count"
printf '%s\n' "$@" >"$SCRATCH/arguments"
cat >"$SCRATCH/prompt"
echo '{"type":"system","subtype":"init","session_id":"s","model":"m"}'
`+workScript+"\n"+d.resultScript)
}

// requireCommitCount fails a run that skipped some of its work.
func (d driver) requireCommitCount(t *trial, env *lanetest.Env, expected int) {
	if actual := strings.Count(env.Git("log", "--all", "--format=%s"), "Step "); actual != expected {
		t.Fatalf("%s made %d commits, expected %d", d.name, actual, expected)
	}
}

func newShellLoopCommand(env *lanetest.Env, j job) *exec.Cmd {
	env.WriteFile(env.ScratchPath("goal"), j.goal)
	return env.Program("sh", "-ec", `i=0; while [ $((i += 1)) -le $0 ]; do
claude <"$SCRATCH/goal"; [ -z "$1" ] || sh -c "$1"; git add -A; git commit -qm "Step $i"; done`, strconv.Itoa(j.iterations), j.verify)
}

func newLaneCommand(env *lanetest.Env, j job) *exec.Cmd {
	args := []string{"run", j.goal, "--review", "off", "--max-iterations", strconv.Itoa(j.iterations)}
	if j.verify != "" {
		args = append(args, "--verify", j.verify)
	}
	return env.Command(args...)
}

func (o options) newGnhfCommand(env *lanetest.Env, j job) *exec.Cmd {
	env.LinkPrograms("node", "which")
	cmd := env.Program(o.gnhf, j.goal, "--worktree", "--prevent-sleep", "off", "--max-iterations", strconv.Itoa(j.iterations))
	cmd.Env = append(cmd.Env, "GNHF_TELEMETRY=0")
	return cmd
}

func (o options) newRalphexCommand(env *lanetest.Env, j job) *exec.Cmd {
	var plan strings.Builder
	fmt.Fprintf(&plan, "# %s\n", j.goal)
	for n := 1; n <= j.iterations; n++ {
		fmt.Fprintf(&plan, "\n### Task %d: Step\n\n- [ ] step %[1]d\n", n)
	}
	planPath := "docs/plans/" + j.goal + ".md"
	env.WriteFile(planPath, plan.String())
	env.CommitAll("Plan")
	// The default delay between iterations is 2 s.
	env.WriteFile(env.Home+"/.config/ralphex/config", "iteration_delay_ms = 1\n")
	cmd := env.Program(o.ralphex, "--tasks-only", "--worktree", "-m", strconv.Itoa(j.iterations), planPath)
	cmd.Env = append(cmd.Env, "ITERATIONS="+strconv.Itoa(j.iterations))
	return cmd
}
