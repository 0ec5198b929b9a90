package main_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestWizard_RequiresOnlyGoal(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile("Makefile", "test:\n\ttrue\n")
	env.CommitAll("Add tests")
	env.StubProgram("make", "true")
	env.WriteFile("loose.txt", "not committed")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("Press +n +and type a goal")
	screen.Type("n", tuitest.Enter)
	screen.WaitForMatch("the goal is empty; type a goal", `Verify +make test`, `Iterations +25`, `● claude`)
	screen.Type("Trim it", tuitest.Enter)
	screen.WaitForMatch("claude is installed", "make test passes on the base", "25 iterations, 8h of work", `\$ nightlane run 'Trim it'`, "1 uncommitted change")
	assertNotContains(t, "lanes before the launch", env.Run("status").Stdout, "trim")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +done`)
	screen.Type("i")
	screen.WaitForMatch("1 commit ready to review", "Warnings for", "1 uncommitted change")
	assertEqual(t, "worktrees", strings.Count(env.Git("worktree", "list"), "scratch"), 0)
}

func TestWizard_OpensWithRunFlags(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_progress "Step $N"`)
	env.StubProgram("myeditor", `echo "From the editor" >>"$1"`)
	env.Vars = append(env.Vars, "EDITOR=myeditor")
	screen := tuitest.Start(t, env.Command("run", "--max-iterations", "1", "--verify", "echo broken; false", "--model", "big"), 120, 40)
	screen.WaitForMatch("New lane", `Iterations +1 `)
	screen.Type("Trim\n")
	screen.Paste("one\r\ntwo\r\n")
	screen.Type("\x05")
	screen.WaitForMatch("From the editor")
	screen.Type(tuitest.Tab, "it shines", tuitest.Tab, tuitest.Tab, tuitest.Tab, "soon", tuitest.Enter)
	screen.WaitForMatch("Time: expected a duration")
	screen.Type("\x15", "2h", tuitest.Enter)
	screen.WaitForMatch("fails on the base", `│ +broken`, "1 iteration, 2h of work", "--model big --stop-when 'it shines'")
	screen.Type(tuitest.Esc)
	screen.WaitForMatch(`Done when +it shines`)
	screen.Type(tuitest.Up, tuitest.Up, "\x15", "none", tuitest.Enter)
	screen.WaitForMatch("--no-verify")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim +stopped +1/1`)
	assertContains(t, "brief", env.ReadBrief("1", 1), "Trim\none\ntwo\nFrom the editor", "it shines")
	assertContains(t, "agent's arguments", env.ReadFile(env.ScratchPath("args")), "big")
}

func TestWizard_LaunchesBeforePreflightFinishes(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("check", `case $PWD in */scratch) wait_at_barrier preflight ;; esac`)
	screen := tuitest.Start(t, env.Command("run", "--verify", "check"), 80, 24)
	screen.WaitForMatch("New lane")
	screen.Type("Trim it", tuitest.Enter)
	env.WaitForBarrier("preflight")
	screen.WaitForMatch("verify: check", "launch without waiting")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +done`)
	screen.Type("q")
	assertEqual(t, "exit code", screen.WaitForExit(), 0)
	assertNotContains(t, "worktrees", env.Git("worktree", "list"), "scratch")
}

func TestWizard_CancelReturnsToShell(t *testing.T) {
	env := newParallelEnv(t, "")
	for _, keys := range [][]string{{tuitest.Esc}, {tuitest.Enter, "q"}} {
		screen := tuitest.Start(t, env.Command("run"), 80, 24)
		screen.WaitForMatch("New lane")
		screen.Type("Trim it")
		screen.Type(keys...)
		assertEqual(t, "exit code", screen.WaitForExit(), 0)
		screen.WaitForMatch("No lane was started", "nightlane run 'Trim it'")
	}
}

func TestWizard_QueuesScheduledLane(t *testing.T) {
	env := newParallelEnv(t, "")
	screen := tuitest.Start(t, env.Command("run", "--at", "90m"), 80, 24)
	screen.WaitForMatch("New lane")
	screen.Type("Trim it", tuitest.Enter)
	screen.WaitForMatch("nightlane run --at 90m 'Trim it'")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +queued`)
	screen.Type("q")
	assertEqual(t, "exit code", screen.WaitForExit(), 0)
	screen.WaitForMatch("Still active: 1-trim-it")

	for flags, remedy := range map[string]string{"--at soon": "invalid time", "--agent claude --agent codex": "to race agents"} {
		screen := tuitest.Start(t, env.Command(strings.Fields("run "+flags)...), 120, 24)
		assertEqual(t, flags, screen.WaitForExit(), 2)
		screen.WaitForMatch(remedy)
	}
}

func TestWizard_RetainsInput(t *testing.T) {
	env := newParallelEnv(t, "")
	env.Git("branch", "nightlane")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("No lanes yet")
	screen.Type("n", "Trim it", tuitest.Enter)
	screen.WaitForMatch("claude is installed")
	screen.Type("q")
	screen.WaitForMatch("No lanes yet")
	screen.Type("n", " in the parser", tuitest.Enter, tuitest.Enter)
	screen.WaitForMatch("the branch nightlane conflicts", "New lane", "Trim it in the parser")
	env.Git("branch", "-D", "nightlane")
	screen.Type(tuitest.Enter, tuitest.Enter)
	screen.WaitForMatch(`1-trim-it-in\S+ +done`)
	screen.Type("n")
	screen.WaitForMatch("What should be true by morning")
}

func TestWizard_CollapsesLongPasteAndSurvivesEditorFailure(t *testing.T) {
	env := newParallelEnv(t, "")
	env.Vars = append(env.Vars, "EDITOR=missing")
	long := strings.Repeat("one\tline of a long goal\n", 500)
	screen := tuitest.Start(t, env.Command("run"), 80, 24)
	screen.WaitForMatch("New lane")
	screen.Type("Trim\n")
	screen.Paste(long)
	screen.WaitForMatch(`\[text 1: 500 lines\]`)
	screen.Type("\x05")
	screen.WaitForMatch("The editor failed")
	screen.Type("The end", tuitest.Enter, tuitest.Enter)
	screen.WaitForMatch(`1-trim +done`)
	assertContains(t, "brief", env.ReadBrief("1", 1), "Trim\n"+long+"The end")
	screen.Type("s")
	screen.WaitForMatch("Instruction for 1-trim")
	screen.Paste(long)
	screen.WaitForMatch("over 8 KB")
}

func TestWizard_ReportsNoInstalledAgent(t *testing.T) {
	env := newParallelEnv(t, "")
	env.RemoveProgram("claude")
	env.RemoveProgram("codex")
	screen := tuitest.Start(t, env.Command("run"), 80, 24)
	screen.WaitForMatch("none is installed")
	screen.Type("Trim it", tuitest.Enter)
	screen.WaitForMatch("no agent is installed; install")
}

// blockGit makes every later git command wait until the scratch file git.open exists.
func blockGit(t *testing.T, env *lanetest.Env) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	env.StubProgram("git", `: >"$SCRATCH/git.held"; until [ -e "$SCRATCH/git.open" ]; do sleep 0.05; done; exec `+git+` "$@"`)
	t.Cleanup(func() { env.WriteFile(env.ScratchPath("git.open"), "") })
}

func TestFault43_KeysRespondWhileGitHangs(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	blockGit(t, env)
	screen.Type("K")
	env.WaitUntil("git blocks", func() bool { return env.FileExists(env.ScratchPath("git.held")) })
	screen.WaitForMatch(`Kill 1-trim-it\?`, "shelves any changed files")
	screen.Type("n", "?")
	screen.WaitForMatch("start a new lane")
	screen.Type(tuitest.Esc, "n", "Second goal")
	screen.WaitForMatch("Second goal", `Verify +detecting`, "● claude")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("checking the agent and the repository")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("starting the lane")
	screen.Type(tuitest.Esc, "s", "Still here")
	screen.WaitForMatch("Still here")
	screen.Type(tuitest.Esc)
	env.WriteFile(env.ScratchPath("git.open"), "")
	screen.WaitForMatch(`▌ 2-second-goal +running`)
}
