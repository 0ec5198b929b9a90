package main_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// The agent prints 128 MB, which exceeds every size limit, or over 1 GB if NIGHTLANE_TEST_FLOOD is set.
func TestFault12_LargeOutputUsesBoundedMemoryAndResultIsRead(t *testing.T) {
	parts := 8
	if os.Getenv("NIGHTLANE_TEST_FLOOD") != "" {
		parts = 68
	}
	env := newParallelEnv(t, fmt.Sprintf(`write_step_file; line=$(head -c 8000 /dev/zero | tr '\0' x); part=0
while [ $((part += 1)) -le %d ]; do
	if [ $part -le 4 ]; then head -c 16777216 /dev/zero | tr '\0' x; else echo; yes "$(emit_message $line)" | head -n 2100; fi
	echo $$ >"$SCRATCH/part$part.reached"
done
yes $line | head -n 1000 >&2; wait_at_barrier end; report_done Survived`, parts))
	linkProgramsOrSkip(t, env, "yes")
	env.StartLane("Trim it", "--verify", "yes | head -c 8000000")
	for part := 1; part <= parts; part++ {
		env.WaitForBarrier(fmt.Sprint("part", part))
	}
	env.WaitForBarrier("end")
	// The race detector's own memory would count too.
	if runtime.GOOS == "linux" && !lanetest.IsRaceEnabled() {
		_, peak, _ := strings.Cut(env.ReadFile(fmt.Sprintf("/proc/%d/status", env.ShowLane("1").PID)), "VmHWM:")
		var kB int
		if _, err := fmt.Sscan(peak, &kB); err != nil || kB > 64<<10 {
			t.Errorf("the lane's memory peaked at %d kB (%v)", kB, err)
		}
		t.Logf("peak memory: %d kB", kB)
	}
	env.ReleaseBarrier("end")
	assertEqual(t, "summary", waitForTrace(t, env, goalMetTrace).Iterations[0].Summary, "Survived")
	files, _ := filepath.Glob(env.Repo + "/.git/nightlane/lanes/1-trim-it/*")
	var size int64
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	if size == 0 || size > 75<<20 {
		t.Errorf("the lane's records total %d bytes, expected between 1 byte and 75 MB", size)
	}
}

// mountSmallDisk moves the repository and the worktrees to a 4 MB tmpfs, which is visible only to env.Binary and to the
// returned shell function. $DISK is the mount point.
func mountSmallDisk(t *testing.T, env *lanetest.Env) (shell func(script string) string) {
	t.Helper()
	linkProgramsOrSkip(t, env, "unshare", "nsenter", "mount")
	disk := filepath.Join(env.Home, ".npm") // The sandbox allows writes to this cache.
	env.Vars = append(env.Vars, "DISK="+disk)
	namespaceProcess := exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", `mkdir -p "$1" "$3"; mount -t tmpfs -o size=4m small "$1"
cp -a "$2" "$1/repo"; mkdir "$1/state"; mount --bind "$1/repo" "$2"; mount --bind "$1/state" "$3"; echo ready; read -r _`, "sh", disk, env.Repo, env.Home+"/.local")
	stdin, _ := namespaceProcess.StdinPipe()
	stdout, _ := namespaceProcess.StdoutPipe()
	namespaceProcess.Stderr = namespaceProcess.Stdout
	if err := namespaceProcess.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stdin.Close(); _ = namespaceProcess.Wait() })
	if output, _ := bufio.NewReader(stdout).ReadString('\n'); output != "ready\n" {
		t.Skipf("cannot create a private mount namespace: %s", output)
	}
	enter := fmt.Sprintf(`exec nsenter --target %d --user --mount --preserve-credentials sh -c 'cd "$0" && exec "$@"' "$PWD" `, namespaceProcess.Process.Pid)
	env.StubProgram("inside", enter+`"$@"`)
	env.StubProgram("nightlane", enter+"'"+env.Binary+`' "$@"`)
	env.Binary = filepath.Join(env.Bin, "nightlane")
	return func(script string) string {
		inside := *env
		inside.Binary = filepath.Join(env.Bin, "inside")
		return strings.TrimSpace(inside.RunExpectingExit(0, "sh", "-c", script).Stdout)
	}
}

func TestFault23_FullDiskStopsLaneAndDeletesNothing(t *testing.T) {
	const (
		fill         = `cat /dev/zero >"$DISK/filler"`
		scriptFormat = `if [ $N = 1 ]; then report_progress One; elif [ $N = 2 ]; then %s; else report_done Last; fi`
	)
	for name, tc := range map[string]struct{ agent, verify, hook string }{
		"before staging":         {agent: fill + "; report_done Two"},
		"agent reports failure":  {agent: fill + "; report_failure Stuck"},
		"the agent frees it":     {agent: fill + `; rm "$DISK/filler"; report_failure "No space left on device"`},
		"under verify":           {agent: "report_done Two", verify: fill},
		"verify cleans up":       {agent: "report_done Two", verify: fill + `; rm "$DISK/filler"; false`},
		"just before the commit": {agent: "report_done Two", hook: fill + " 2>/dev/null; true"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, "write_step_file; "+fmt.Sprintf(scriptFormat, tc.agent))
			second := func(script string) string {
				return "if [ -e step-2.txt ] && [ ! -e step-3.txt ]; then :; " + script + "\nfi"
			}
			env.StubProgram("check", second(tc.verify))
			env.WriteFile(".git/hooks/pre-commit", lanetest.BuildScript(second(tc.hook)))
			shell := mountSmallDisk(t, env)
			out := env.Run("run", "Trim it", "--verify", "check", "--sandbox", "off")
			lane := waitForTrace(t, env, "committed -> failed:disk_full")
			assertContains(t, "run's output", out.String(), "free some space")
			assertEqual(t, "work", shell("cat '"+lane.Worktree+"/step-2.txt'"), "step 2")

			shell(`rm -f "$DISK/filler"`)
			env.RunExpectingExit(0, "resume", "1")
			env.RunExpectingExit(0, "wait", "1")
			lane = env.ShowLane("1")
			assertEqual(t, "reason", lane.Reason, "goal_met")
			assertEqual(t, "shelf", shell("git show "+lane.Iterations[1].Shelf+":step-2.txt"), "step 2")
		})
	}
}
