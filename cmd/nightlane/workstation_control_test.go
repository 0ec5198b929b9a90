package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestWorkstation_PausesAndResumesLane(t *testing.T) {
	env, screen := startWatchedLane(t, 80, 24)
	screen.Type("p")
	screen.WaitForMatch(`1-trim-it +paused.*at your request`, "is paused")
	env.WaitForState("1", "paused")
	screen.Type("j")
	screen.WaitForMatch("p resume")
	screen.Type("p")
	screen.WaitForMatch(`1-trim-it +running`)
	env.ReleaseBarrier("work")
	screen.WaitForMatch("Iteration 2")
}

func TestWorkstation_KillsOnlyAfterConfirmation(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	for _, decline := range []string{tuitest.Enter, tuitest.Esc, "n", tuitest.Enter + "y"} {
		screen.Type("K")
		screen.WaitForMatch(`Kill 1-trim-it\?`, "shelves 1 changed file")
		screen.Type(decline)
		screen.WaitForNoMatch(`Kill 1-trim-it\?`)
	}
	env.WaitForState("1", "running")
	screen.Type("K", "y")
	screen.WaitForMatch(`1-trim-it +stopped`, "Shelved", "was killed")
	screen.Type("s", "Start with the lexer", tuitest.Enter)
	screen.WaitForMatch("when it is resumed", "Queued +Start with the lexer")
	if kept := env.Git("show", env.ShowLane("1").Iterations[0].Shelf+":step-1.txt"); kept != "step 1" {
		t.Errorf("unexpected content of step-1.txt on the shelf: %q", kept)
	}
	screen.Type("p")
	screen.WaitForMatch(`1-trim-it +running`, "Iteration 2")
}

func TestWorkstation_SteersLane(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	screen.Type("s", "Keep the ")
	screen.Paste("quirks\n别动 vendor/")
	screen.WaitForMatch("Keep the quirks")
	screen.Resize(80, 24)
	screen.WaitForMatch("2 Live  i Inbox")
	screen.WaitForMatch("Keep the quirks", "别动 vendor/")
	screen.Type(tuitest.Enter, tuitest.Enter)
	screen.WaitForMatch(`Queued +Keep the quirks`)
	env.ReleaseBarrier("work")
	screen.WaitForMatch(`You +Keep the quirks`)
	env.WaitForBarrier("later")
	if brief := env.ReadBrief("1", 2); !strings.Contains(brief, "Keep the quirks") || !strings.Contains(brief, "别动 vendor/") {
		t.Errorf("the brief does not contain the instruction:\n%s", brief)
	}
}

func TestWorkstation_SteersLaneImmediately(t *testing.T) {
	env, screen := startWatchedLane(t, 80, 24)
	screen.Type("s", "Stop that", tuitest.Enter, tuitest.Down, tuitest.Enter)
	screen.WaitForMatch("Iteration 2", `You +Stop that`)
	if !env.FileExists(env.ShowLane("1").Worktree + "/step-1.txt") {
		t.Error("step-1.txt of the interrupted iteration is missing")
	}
}

func TestWorkstation_StopsLaneAfterIteration(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	screen.Type("S")
	screen.WaitForMatch("1-trim-it stops after this iteration")
	env.ReleaseBarrier("work")
	screen.WaitForMatch(`1-trim-it +stopped +1/25 +1 `)
}

func TestWorkstation_ShowsInstructionDeliveryStatus(t *testing.T) {
	env, screen := startWatchedLane(t, 120, 40)
	screen.Type("i", "s", "Be brief", tuitest.Enter, tuitest.Enter)
	screen.WaitForMatch("Be brief +queued")
	env.ReleaseBarrier("work")
	screen.WaitForMatch("Be brief +delivered in iteration 2")
}

func TestWorkstation_OffersToRaiseLimit(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_progress "Step $N"`)
	env.WaitForState(env.StartLane("Trim it", "--max-iterations", "1"), "stopped")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch(`1-trim-it +stopped +1/1`)
	screen.Type("p")
	screen.WaitForMatch("reached --max-iterations 1", "The default is 2")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +stopped +2/2`)
	screen.WaitForNoMatch("resuming")
	screen.Type("p", "many", tuitest.Enter)
	screen.WaitForMatch("expected an integer")
	screen.Type("\x15", "3", tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +stopped +3/3`)
}

func TestWorkstation_PausesAndResumesAllLanes(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier "$NIGHTLANE_LANE"`)
	env.WaitForBarrier(env.StartLane("One"))
	env.WaitForBarrier(env.StartLane("Two"))
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch(`2-two +running`)
	screen.Type("P")
	screen.WaitForMatch("Paused 2 lanes", `1-one +paused`, `2-two +paused`)
	screen.Type("P")
	screen.WaitForMatch("Resumed 2 lanes", `1-one +running`, `2-two +running`)
}

func TestWorkstation_AttachesToLane(t *testing.T) {
	env, screen := startWatchedLane(t, 80, 24)
	screen.Type("!")
	screen.WaitForMatch("Attach to 1-trim-it")
	screen.Type(tuitest.Down, tuitest.Enter)
	env.WaitForState("1", "paused")
	screen.WaitForNoMatch("1-trim-it +(running|paused)")
	screen.Type("cat step-1.txt; false", tuitest.Enter)
	screen.WaitForMatch("step 1")
	screen.Type("exit", tuitest.Enter)
	screen.WaitForMatch("Detached from 1-trim-it", `1-trim-it +running`)

	env.StubProgram("claude", `echo "session: $*"; read -r _`)
	screen.Type("!", tuitest.Enter)
	screen.WaitForMatch("session: .*00000000-0000-4000-8000-000000000001")
	env.WaitForState("1", "paused")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("Detached from 1-trim-it", `1-trim-it +running`)
}

func TestWorkstation_RetainsRejectedInstruction(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WaitForState(env.StartLane("Trim it"), "done")
	env.WriteFile(".git/nightlane/lanes/1-trim-it/mailbox", "in the way")
	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch("1-trim-it +done")
	screen.Type("s", "Leave docs alone", tuitest.Enter)
	screen.WaitForMatch("mkdir ")
	screen.WaitForNoMatch("Leave docs alone")
	screen.Type("s")
	screen.WaitForMatch("Leave docs alone")
}
