package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// editScript is the work of an agent call that changes one file.
const editScript = `echo $n >step-$n.txt`

func newPeerTable(opts options) table {
	header := []string{"Workload"}
	for _, d := range opts.listDrivers() {
		header = append(header, d.name)
	}
	small := loopWorkload{title: "100 iterations, 100 files", iterations: 100, fileCount: 100}
	verified := loopWorkload{title: "The same, with a verify command", iterations: 100, fileCount: 100, verify: "true"}
	large := loopWorkload{title: "20 iterations, 10,000 files", iterations: 20, fileCount: 10_000}
	single := loopWorkload{title: "Start to exit, one iteration", iterations: 1, fileCount: 100}
	manyLines := outputWorkload{title: "200 MB in 2 KB lines", lineCount: 100_000, lineBytes: 2 << 10}
	longLine := outputWorkload{title: "One 64 MB line", lineCount: 1, lineBytes: 64 << 20}
	return table{
		title:  "Against the floor and the peers",
		header: append(header, "Ceiling"),
		workloads: []workload{
			{name: "loop", run: small.run, ceilings: []string{"1.8x"}},
			{name: "verified", run: verified.run, ceilings: []string{""}},
			{name: "large", run: large.run, ceilings: []string{"1.9x"}},
			{name: "start", run: single.run, ceilings: []string{"12x"}},
			{name: "idle", run: measureIdleLanes, ceilings: []string{"100 MB", "0.3%"}},
			{name: "flood", run: manyLines.run, ceilings: []string{"2x", "45 MB"}},
			{name: "line", run: longLine.run, ceilings: []string{"2x", "50 MB"}},
			{name: "brief", run: measureBriefSize, ceilings: []string{"16 KB, plus the goal and open tasks"}},
		},
	}
}

// sampleDrivers returns runCount samples for each driver. It interleaves the drivers, so that load affects them equally.
func sampleDrivers[T any](t *trial, runCount int, measure func(*trial, driver) T) [][]T {
	drivers := t.listDrivers()
	samples := make([][]T, len(drivers))
	for range runCount {
		for i, d := range drivers {
			t.runSubtrial(func(t *trial) { samples[i] = append(samples[i], measure(t, d)) })
		}
	}
	return samples
}

// buildRatioRow returns the median of each driver as a multiple of the floor's.
// A duration of 0 marks a driver that does not support the workload.
func buildRatioRow(title string, samples [][]time.Duration) []string {
	floor := median(samples[0])
	row := []string{title, "1 (" + formatDuration(floor) + ")"}
	for _, durations := range samples[1:] {
		cell := ""
		if median(durations) > 0 {
			cell = formatRatio(median(durations), floor)
		}
		row = append(row, cell)
	}
	return row
}

// loopWorkload measures a whole run whose agent changes one file in each iteration.
type loopWorkload struct {
	title      string
	verify     string
	iterations int
	fileCount  int
}

func (w loopWorkload) run(t *trial) [][]string {
	runCount := t.runCount
	if w.iterations == 1 {
		runCount *= 5
	}
	samples := sampleDrivers(t, runCount, func(t *trial, d driver) time.Duration {
		if w.verify != "" && d.name != floorName && d.name != nightlaneName {
			return 0
		}
		env := newEnv(t, w.fileCount)
		d.installAgent(env, editScript)
		cmd := d.newCommand(env, job{goal: "goal", iterations: w.iterations, verify: w.verify})
		ageRepository(env)
		elapsed := timeCommand(t, cmd)
		d.requireCommitCount(t, env, w.iterations)
		return elapsed
	})
	return [][]string{buildRatioRow(w.title, samples)}
}

const (
	idleLaneCount = 8
	// The idle lanes run for idleWarmUp before they are measured for idleDuration.
	idleWarmUp   = 15 * time.Second
	idleDuration = 20 * time.Second
)

func measureIdleLanes(t *trial) [][]string {
	memoryRow := []string{"8 silent lanes, memory (PSS)", ""}
	cpuRow := []string{"8 silent lanes, share of a core", ""}
	for _, d := range t.listDrivers()[1:] {
		t.runSubtrial(func(t *trial) {
			env := startIdleLanes(t, d)
			time.Sleep(idleWarmUp)
			_, cpuBefore := sumRunnerResources(t, env)
			time.Sleep(idleDuration)
			kilobytes, cpuAfter := sumRunnerResources(t, env)
			memoryRow = append(memoryRow, formatMemory(kilobytes))
			cpuRow = append(cpuRow, fmt.Sprintf("%.2f%%", 100*float64(cpuAfter-cpuBefore)/float64(idleDuration)))
		})
	}
	return [][]string{memoryRow, cpuRow}
}

// startIdleLanes starts agents that print nothing. Nightlane gets one workstation, and a peer one terminal per agent.
func startIdleLanes(t *trial, d driver) *lanetest.Env {
	env := newEnv(t, 100)
	d.installAgent(env, `echo $$ >>"$SCRATCH/agent-pids"; exec sleep 600`)
	for i := range idleLaneCount {
		cmd := d.newCommand(env, job{goal: fmt.Sprint("goal", i), iterations: 1})
		if d.name == nightlaneName {
			cmd.Args = append(cmd.Args, "--detach")
			timeCommand(t, cmd)
		} else {
			tuitest.Start(t, cmd, 120, 40)
		}
		env.WaitUntil("the agent runs", func() bool { return strings.Count(env.ReadFile(env.ScratchPath("agent-pids")), "\n") > i })
	}
	if d.name == nightlaneName {
		tuitest.Start(t, env.Command(), 120, 40).WaitForMatch("goal7")
	}
	t.Cleanup(env.KillProcesses)
	return env
}

// sumRunnerResources returns the PSS and the CPU time of every process of env except the idle agents.
func sumRunnerResources(t *trial, env *lanetest.Env) (kilobytes int, cpuTime time.Duration) {
	agentCount := 0
	for _, pid := range env.ListProcesses() {
		if commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); string(commandLine) == "sleep\x00600\x00" {
			agentCount++
			continue
		}
		kilobytes += readKilobytes(pid, "smaps_rollup", "Pss")
		cpuTime += readCPUTime(pid)
	}
	if agentCount != idleLaneCount {
		t.Fatalf("%d agents are running, expected %d", agentCount, idleLaneCount)
	}
	return kilobytes, cpuTime
}

// outputWorkload measures an agent call that prints lineCount tool results of about lineBytes each.
type outputWorkload struct {
	title     string
	lineCount int
	lineBytes int
}

func (w outputWorkload) run(t *trial) [][]string {
	const lineFormat = `{"type":"user","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"%s"}]}}` + "\n"
	const sentence = "The parser reads the next token. "
	line := fmt.Sprintf(lineFormat, strings.Repeat(sentence, (w.lineBytes-len(lineFormat))/len(sentence)))
	outputPath := t.TempDir() + "/output"
	t.requireNoError(os.WriteFile(outputPath, []byte(strings.Repeat(line, w.lineCount)), 0o600))

	peaks := map[string]peakMemory{}
	samples := sampleDrivers(t, min(t.runCount, 3), func(t *trial, d driver) time.Duration {
		if d.name == floorName {
			return timeCatThroughPTY(t, outputPath)
		}
		env := newEnv(t, 100)
		d.installAgent(env, `echo $PPID >"$SCRATCH/parent"; cat `+outputPath+"; "+editScript)
		cmd := d.newCommand(env, job{goal: "goal", iterations: 1})
		ageRepository(env)
		wait := startTimedCommand(t, cmd)
		getPeak := samplePeakMemory(t, env, cmd.Process.Pid, peaks[d.name])
		elapsed := wait()
		peaks[d.name] = getPeak()
		if peaks[d.name].caller == 0 {
			t.Fatalf("cannot read the memory of %s", d.name)
		}
		d.requireCommitCount(t, env, 1)
		return elapsed
	})
	memoryRow := []string{"The same, peak memory", ""}
	for _, d := range t.listDrivers()[1:] {
		memoryRow = append(memoryRow, peaks[d.name].String())
	}
	return [][]string{buildRatioRow(w.title+", time", samples), memoryRow}
}

// timeCatThroughPTY times cat of path into a raw PTY whose output is discarded.
func timeCatThroughPTY(t *trial, path string) time.Duration {
	master, slave, err := proc.OpenPTY()
	t.requireNoError(err)
	defer master.Close()
	cmd := exec.Command("cat", path)
	cmd.Stdout = slave
	start := time.Now()
	t.requireNoError(cmd.Start())
	t.requireNoError(slave.Close())
	_, _ = io.Copy(io.Discard, master)
	t.requireNoError(cmd.Wait())
	return time.Since(start)
}

// measureBriefSize measures the input of the 200th agent call. That includes the arguments,
// which contain a prompt or a schema, and the notes of gnhf, which tells its agent to read all of them.
func measureBriefSize(t *trial) [][]string {
	script := `for i in 1 2 3; do learned="$learned${learned:+,}\"Lesson $n.$i: ` + strings.Repeat("mind the cache ", 19) + `\""; done
[ $n != 200 ] || cat "$SCRATCH/prompt" "$SCRATCH/arguments" .gnhf/runs/*/notes.md >"$SCRATCH/input" 2>/dev/null
` + editScript
	row := []string{"What iteration 200 must read, at 0.9 KB learned each", ""}
	for _, d := range t.listDrivers()[1:] {
		t.runSubtrial(func(t *trial) {
			env := newEnv(t, 100)
			d.installAgent(env, script)
			timeCommand(t, d.newCommand(env, job{goal: "goal", iterations: 200}))
			measureKilobytes := func(name string) float64 { return float64(len(env.ReadFile(env.ScratchPath(name)))) / 1024 }
			row = append(row, fmt.Sprintf("%.1f KB (%.1f KB of it arguments)", measureKilobytes("input"), measureKilobytes("arguments")))
		})
	}
	return [][]string{row}
}
