package main_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/tui/tuitest"
)

var soakSize = flag.String("soak", "", "run the soak, with `LANESxITERATIONS` such as 32x200")

// soakScript injects four faults in every twenty iterations. Every fourth lane waits at a barrier halfway, where the
// test kills its process.
const soakScript = `rm -f red; write_step_file; emit_message "Step $N" 10; emit_tool_call make; emit_tool_result fine
if [ $N = $((LAST / 2)) ] && [ $((${NIGHTLANE_LANE%%-*} % 4)) = 1 ]; then wait_at_barrier crash-$NIGHTLANE_LANE; fi
if [ $N -ge $LAST ]; then report_done Last; exit; fi
case $((N % 20)) in
3) report_failure "No luck" ;;
7) touch red; report_progress "Break it" ;;
12) sleep 1000 & report_progress "Leave a process" ;;
16) printf '\033]0;junk\007\377{"type":\n'; report_progress "Print junk" ;;
*) report_progress "Step $N" ;;
esac`

// resourceUsage is the resource usage of one process. Zombies counts children that have been unreaped for ten seconds.
type resourceUsage struct{ KB, Descriptors, Threads, Goroutines, Zombies int }

func (f resourceUsage) maxWith(o resourceUsage) resourceUsage {
	return resourceUsage{max(f.KB, o.KB), max(f.Descriptors, o.Descriptors), max(f.Threads, o.Threads), max(f.Goroutines, o.Goroutines), max(f.Zombies, o.Zombies)}
}

// resourceMonitor records the peak usage of one kind of process in each quarter of the run.
type resourceMonitor struct {
	quarters [4]resourceUsage
	// zombies maps each zombie process to the time when it was first seen.
	zombies map[string]time.Time
}

// schedulerTrace makes Go's runtime list a process's goroutines on its stderr, so that counting them needs no hook.
const schedulerTrace = "GODEBUG=schedtrace=2000,scheddetail=1"

// countGoroutines returns the number of live goroutines in the last complete listing in the file trace.
func countGoroutines(trace string) int {
	data, _ := os.ReadFile(trace)
	listings := strings.Split(string(data), "SCHED ")
	latest := listings[max(len(listings)-2, 0)]
	const dead = ": status=6("
	return strings.Count(latest, "\n  G") - strings.Count(latest, dead)
}

func (g *resourceMonitor) sample(pid, quarter int, trace string) {
	read := func(path string) string {
		data, _ := os.ReadFile("/proc/" + path)
		return string(data)
	}
	f := resourceUsage{Goroutines: countGoroutines(trace)}
	for line := range strings.Lines(read(fmt.Sprint(pid, "/status"))) {
		_, _ = fmt.Sscanf(line, "VmRSS: %d", &f.KB)
		_, _ = fmt.Sscanf(line, "Threads: %d", &f.Threads)
	}
	open, _ := os.ReadDir(fmt.Sprint("/proc/", pid, "/fd"))
	f.Descriptors = len(open)
	tasks, _ := os.ReadDir(fmt.Sprint("/proc/", pid, "/task"))
	for _, task := range tasks {
		for child := range strings.FieldsSeq(read(fmt.Sprint(pid, "/task/", task.Name(), "/children"))) {
			if stat := read(child + "/stat"); strings.Contains(stat, ") Z ") {
				// The start time distinguishes this process from a later one with the same ID.
				child += " " + strings.Fields(stat[strings.LastIndex(stat, ")"):])[20]
				if since, seen := g.zombies[child]; !seen {
					g.zombies[child] = time.Now()
				} else if time.Since(since) > 10*time.Second {
					f.Zombies++
				}
			}
		}
	}
	g.quarters[quarter] = g.quarters[quarter].maxWith(f)
}

// assertNoGrowth compares the peak usage of the last quarter with that of the first half.
func (g *resourceMonitor) assertNoGrowth(t *testing.T, label string) {
	t.Helper()
	t.Logf("%s, peaks by quarter: %+v", label, g.quarters)
	warm, last := g.quarters[0].maxWith(g.quarters[1]), g.quarters[3]
	if last.KB > warm.KB*11/10 || last.Descriptors > warm.Descriptors+8 || last.Threads > warm.Threads+8 ||
		last.Goroutines == 0 || last.Goroutines > warm.Goroutines+8 || last.Zombies > 0 {
		t.Errorf("%s grew from %+v to %+v", label, warm, last)
	}
}

func TestSoak_ResourceUsageIsBounded(t *testing.T) {
	if *soakSize == "" {
		t.Skip("on demand: -soak 32x200")
	}
	var lanes, iterations int
	if _, err := fmt.Sscanf(*soakSize, "%dx%d", &lanes, &iterations); err != nil {
		t.Fatalf("-soak takes a size such as 32x200: %v", err)
	}
	env, startTime := newParallelEnv(t, ""), time.Now()
	env.SetAgentScript(fmt.Sprintf("LAST=%d\ngate all\n%s", iterations, soakScript))
	env.Vars = append(env.Vars, schedulerTrace)
	pids := map[string]int{}
	for range lanes {
		id := env.StartLane("Soak", "--verify", verifyCommand, "--max-iterations", "none")
		env.WaitUntil("the lane has a process", func() bool { pids[id] = env.ShowLane(id).PID; return pids[id] > 0 })
	}
	trace, err := os.Create(env.ScratchPath("trace"))
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	viewer := env.Command()
	viewer.Stderr = trace
	screen := tuitest.Start(t, viewer, 160, 50)
	screen.WaitForMatch(`-soak +running`)
	env.ReleaseBarrier("all")

	workstation, lane := resourceMonitor{zombies: map[string]time.Time{}}, resourceMonitor{zombies: map[string]time.Time{}}
	records, kills, reported := store.New(filepath.Join(env.Repo, ".git")), 0, 0
	for tick := time.Tick(time.Second); slices.ContainsFunc(env.ListProcesses(), func(pid int) bool { return pid != viewer.Process.Pid }); <-tick {
		calls := len(env.ListCalls())
		quarter := min(4*calls/(lanes*iterations), 3)
		workstation.sample(viewer.Process.Pid, quarter, trace.Name())
		for id, pid := range pids {
			lane.sample(pid, quarter, records.LaneDir(id).Path("process.log"))
			if barrier := "crash-" + id; env.FileExists(env.ScratchPath(barrier+".reached")) && !env.FileExists(env.ScratchPath(barrier+".open")) {
				if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
					t.Fatal(err)
				}
				env.WaitForState(id, "crashed")
				env.RunExpectingExit(0, "resume", id)
				env.ReleaseBarrier(barrier)
				pids[id], kills = env.ShowLane(id).PID, kills+1
			}
		}
		if tenth := 10 * calls / (lanes * iterations); tenth > reported {
			reported = tenth
			t.Logf("%s: %d calls, load %.5s, workstation %+v, a lane %+v", time.Since(startTime).Round(time.Second), calls, env.ReadFile("/proc/loadavg"), workstation.quarters[quarter], lane.quarters[quarter])
		}
	}
	screen.WaitForMatch(`-soak +done`)
	for id := range pids {
		assertAllStepsPreserved(t, env, env.ShowLane(id), iterations)
	}
	t.Logf("%d calls and %d kills in %s", len(env.ListCalls()), kills, time.Since(startTime).Round(time.Second))
	workstation.assertNoGrowth(t, "the workstation")
	lane.assertNoGrowth(t, "the largest lane")
}

// assertAllStepsPreserved checks that each iteration's file is on the lane's branch or on one of its shelves.
func assertAllStepsPreserved(t *testing.T, env *lanetest.Env, lane lanetest.Lane, iterations int) {
	t.Helper()
	assertEqual(t, lane.ID+"'s end", lane.State+":"+lane.Reason, "done:goal_met")
	assertEqual(t, lane.ID+"'s iterations", len(lane.Iterations), iterations)
	assertBranchMatchesLane(t, env, lane)
	kept := env.Git("log", "--format=", "--name-only", lane.Branch, "--glob=refs/nightlane/shelf/"+lane.ID+"/*")
	for n := range iterations {
		assertContains(t, lane.ID+"'s work", kept, "step-"+strconv.Itoa(n+1)+".txt")
	}
}
