package main_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// newMinimalEnv returns an Env with only git and sh, and with config files that would break any lane that read them.
// assertCleanedUp checks that no process, temporary file or state directory remains.
func newMinimalEnv(t *testing.T) (env *lanetest.Env, assertCleanedUp func()) {
	env = lanetest.NewEnv(t)
	tmp := t.TempDir()
	env.Vars = append(env.Vars, "TMPDIR="+tmp, "GIT_AUTHOR_NAME=", "ANTHROPIC_API_KEY=dummy")
	env.WriteUserConfig("no_such_key: 1\n")
	env.WriteFile(env.Home+"/.gitconfig", "[not valid\n")
	programs, _ := os.ReadDir(env.Bin)
	for _, program := range programs {
		if name := program.Name(); name != "git" && name != "sh" {
			env.RemoveProgram(name)
		}
	}
	return env.WithDir(env.Home), func() {
		t.Helper()
		files, _ := filepath.Glob(tmp + "/*")
		if pids := env.ListProcesses(); len(pids)+len(files) > 0 || env.FileExists(env.Home+"/.local") {
			t.Errorf("the demo left processes %v, files %v, or state in the home directory", pids, files)
		}
	}
}

func TestDemo_RunsHeadless(t *testing.T) {
	t.Parallel()
	env, assertCleanedUp := newMinimalEnv(t)
	out := env.RunExpectingExit(0, "demo", "--speed", "1000")
	for _, expected := range []string{`1-add.*repair`, `3-speed.*shelved`, `4-write.*question: Where should`, `Document the month command`, `Accept amounts without decimals`} {
		if !regexp.MustCompile(expected).MatchString(out.Stdout) {
			t.Errorf("expected a match for %q in %s", expected, out)
		}
	}
	if !strings.Contains(out.Stderr, "scripted") {
		t.Errorf("stderr does not mention that the demo is scripted: %s", out)
	}
	assertNotContains(t, "notes", out.Stderr, "bills")
	assertCleanedUp()
}

func TestDemo_ShowsRepairShelvingQuestionAndLanding(t *testing.T) {
	t.Parallel()
	env, assertCleanedUp := newMinimalEnv(t)
	screen := tuitest.Start(t, env.Command("demo", "--speed", "1000"), 140, 60)
	screen.WaitForMatch(`4-write\S+ +asking`, "3 done", "NEEDS YOU")
	screen.Type("G", "a")
	screen.WaitForMatch("In the README")
	screen.Type(tuitest.Down, tuitest.Enter)
	screen.WaitForMatch(`Edit +README.md`, "4 done",
		`1-add\S+ +done +4/10 +3 +pass .* \+!\+\+ `, `2-fix\S+ +done +2/10 +2 +pass .* \+\+ `,
		`3-speed\S+ +done +3/10 +2 +pass .* x\+\+ `, `4-write\S+ +done +2/10 +2 +pass .* \?\+ `)
	screen.Click("1-add")
	screen.WaitForMatch("FAIL one category", "Iteration 3 repair")
	screen.Type("L", tuitest.Enter)
	screen.WaitForMatch("conflicts in README.md")
	screen.Type("a")
	screen.WaitForMatch("Kept the lines of both sides", "sh test.sh passes on the result")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("as a merge on main")
	screen.Type("q")
	if code := screen.WaitForExit(); code != 0 {
		t.Errorf("exit %d:\n%s", code, screen.Text())
	}
	assertCleanedUp()
}

func TestDemo_CleansUpOnEveryExit(t *testing.T) {
	t.Parallel()
	for name, quit := range map[string]func(*tuitest.Screen){
		"q":       func(screen *tuitest.Screen) { screen.Type("q") },
		"ctrl+c":  func(screen *tuitest.Screen) { screen.Type(tuitest.CtrlC) },
		"SIGTERM": func(screen *tuitest.Screen) { screen.Signal(syscall.SIGTERM) },
		"SIGHUP":  func(screen *tuitest.Screen) { screen.Signal(syscall.SIGHUP) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, assertCleanedUp := newMinimalEnv(t)
			screen := tuitest.Start(t, env.Command("demo", "--speed", "0.01"), 80, 24)
			screen.WaitForMatch("scripted demo", "Started a scripted agent")
			screen.Type("p")
			screen.WaitForMatch("1 paused")
			quit(screen)
			if code := screen.WaitForExit(); code != 0 || !screen.IsRestored() {
				t.Errorf("exit %d, terminal restored: %t\n%s", code, screen.IsRestored(), screen.Text())
			}
			assertCleanedUp()
		})
	}
}

func TestDemo_ProposesItemsAndStopsCrewOnExit(t *testing.T) {
	t.Parallel()
	env, assertCleanedUp := newMinimalEnv(t)
	screen := tuitest.Start(t, env.Command("demo", "--speed", "1000"), 120, 40)
	screen.WaitForMatch(`4-write\S+ +asking`, "3 done")
	screen.Type("+")
	screen.WaitForMatch("drafts backlog items")
	screen.Type("Add export\r")
	screen.WaitForMatch(`proposal +2 items proposed`)
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("None: dismiss")
	screen.Type(" \r")
	screen.WaitForMatch(`ready +Export the totals`)
	screen.Type("C")
	screen.WaitForMatch("Start the crew")
	screen.Type("y")
	screen.WaitForMatch("The crew is running", `done +Export the totals`)
	screen.Type("q")
	assertEqual(t, "exit", screen.WaitForExit(), 0)
	assertCleanedUp()
}

func TestDemo_CleansUpWhenStdoutCloses(t *testing.T) {
	t.Parallel()
	env, assertCleanedUp := newMinimalEnv(t)
	cmd := env.Command("demo", "--speed", "100")
	reader, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	reader.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	assertCleanedUp()
}

func TestDemo_AttachRunsNoIteration(t *testing.T) {
	t.Parallel()
	env, assertCleanedUp := newMinimalEnv(t)
	screen := tuitest.Start(t, env.Command("demo", "--speed", "0.01"), 120, 40)
	screen.WaitForMatch("Started a scripted agent")
	screen.Type("!", tuitest.Enter)
	screen.WaitForMatch("This one is a script")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("Detached from 1-add")
	screen.Type("q")
	assertEqual(t, "exit code", screen.WaitForExit(), 0)
	assertCleanedUp()
}

func TestDemo_UsesUserKeysButNotUserAgents(t *testing.T) {
	t.Parallel()
	env, assertCleanedUp := newMinimalEnv(t)
	env.StubProgram("codex", "exit 1")
	env.WriteUserConfig("agent: codex\nkeys: {new: ctrl+t}\n")
	screen := tuitest.Start(t, env.Command("demo", "--speed", "0.01"), 120, 40)
	screen.WaitForMatch("Started a scripted agent")
	screen.Type("\x14")
	screen.WaitForMatch("● claude")
	assertNotContains(t, "wizard", screen.Text(), "codex")
	screen.Signal(syscall.SIGTERM)
	assertEqual(t, "exit code", screen.WaitForExit(), 0)
	assertCleanedUp()
}
