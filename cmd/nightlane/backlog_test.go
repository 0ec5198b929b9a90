package main_test

import (
	"path/filepath"
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestBacklogPane_ApprovesProposalAndStartsCrew(t *testing.T) {
	env := newParallelEnv(t, `if [ $NIGHTLANE_ROLE = propose ]; then emit_result '{"items":[{"title":"one","body":"The first step"},{"title":"two","body":"第二步"}]}'; else `+buildItemScript("")+`; fi`)
	t.Cleanup(func() { env.Run("crew", "stop") })
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("No lanes yet")
	screen.Type("b")
	screen.WaitForMatch("The backlog is empty")
	screen.Type("+")
	screen.WaitForMatch("drafts backlog items")
	screen.Type("Add export\r")
	screen.WaitForMatch(`proposal +2 items proposed for: Add export`, "NEEDS YOU 1")
	screen.Type("\r")
	screen.WaitForMatch("The first step")
	screen.Type("j")
	screen.WaitForMatch("第二步")
	screen.Type(" \r")
	screen.WaitForMatch(`\[ \] ready +two`)
	assertNotContains(t, "backlog", env.ReadFile(crewFile), "one")

	screen.Type("C")
	screen.WaitForMatch("Start the crew")
	screen.Type("y")
	screen.WaitForMatch("The crew is running", `done +two +1-two`)
	screen.Type("\r")
	screen.WaitForMatch("Do two")
}

func TestInboxPane_ListsAndDismissesProposal(t *testing.T) {
	env := newParallelEnv(t, `if [ $NIGHTLANE_ROLE = propose ]; then emit_result '{"items":[{"title":"one"}]}'; else report_done Nothing; fi`)
	env.RunExpectingExit(0, "run", "Look")
	env.RunExpectingExit(0, "propose", "Add export")
	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch("1 item proposed for: Add export")
	screen.Type("\r")
	screen.WaitForMatch("None: dismiss")
	screen.Type("j \r")
	screen.WaitForMatch("p1 is dismissed")
	assertEqual(t, "inbox", formatInbox(t, env), "")
}

func TestWorkstation_ListsAllRepositories(t *testing.T) {
	env := newParallelEnv(t, buildItemScript(""))
	other := env.WithDir(filepath.Join(filepath.Dir(env.Repo), "site"))
	env.Git("clone", "--quiet", ".", other.Repo)
	env.RunExpectingExit(0, "run", "first")
	other.RunExpectingExit(0, "run", "second")
	env.WriteFile(configFile, "max_cots: 1")
	screen := tuitest.Start(t, env.WithDir(env.Home).Command("--all"), 120, 30)
	screen.WaitForMatch("all repositories", "2 done", `\$0\.50`, "NEEDS YOU 2", "repo/1-first", "site/1-second")
	screen.Type("\r")
	screen.WaitForMatch("all repositories", "max_cots")
	screen.Type("\tj\r")
	screen.WaitForMatch("Do second")
	screen.Type("q")
	screen.WaitForMatch("all repositories")
	screen.Type("q")
	assertEqual(t, "exit", screen.WaitForExit(), 0)
}
