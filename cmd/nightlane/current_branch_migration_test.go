package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// These are parts of a ledger as the first release wrote it for --current-branch: the branch and the worktree are the user's.
const (
	checkoutLedgerStart = `{"version":1,"seq":1,"at":"2020-01-07T18:33:11Z","type":"created","spec":{"id":"1-trim-it","title":"Trim it","base_branch":"BRANCH","base_commit":"BASE","branch":"BRANCH","worktree":"CHECKOUT","checkout":"CHECKOUT","settings":{"agent":"claude","contract":{"intent":"feature"},"conversation":"fresh","land":"manual","review":"advisory","sandbox":{"enabled":true},"limits":{"iterations":25,"time":28800000000000,"failures":3,"idle_timeout":600000000000,"iteration_timeout":3600000000000,"rate_limit_wait":43200000000000},"current_branch":true}}}
{"seq":2,"at":"2020-01-07T18:33:11Z","type":"started","process":{"pid":5049,"start":1}}
{"seq":3,"at":"2020-01-07T18:33:11Z","type":"prepared"}
{"seq":4,"at":"2020-01-07T18:33:11Z","type":"baselined"}
{"seq":5,"at":"2020-01-07T18:33:11Z","type":"began","iteration":{"n":1,"role":"work","agent":"claude","began":"2020-01-07T18:33:11Z","start":"BASE"}}
{"seq":6,"at":"2020-01-07T18:33:11Z","type":"committing","iteration":{"n":1,"role":"work","agent":"claude","began":"2020-01-07T18:33:11Z","size":{"files":1,"added":1,"removed":0},"start":"BASE","result":{"success":true,"summary":"One"},"tree":"TREE"}}
`
	checkoutLedgerCommitted = checkoutLedgerStart + `{"seq":7,"at":"2020-01-07T18:33:12Z","type":"finished","iteration":{"n":1,"role":"work","agent":"claude","began":"2020-01-07T18:33:11Z","ended":"2020-01-07T18:33:12Z","outcome":"committed","size":{"files":1,"added":1,"removed":0},"commit":"COMMIT","start":"BASE","result":{"success":true,"summary":"One"},"tree":"TREE"}}
`
	checkoutLedgerStopped = checkoutLedgerCommitted + `{"seq":8,"at":"2020-01-07T18:33:12Z","type":"ended","state":"stopped","reason":"user"}
`
	checkoutLedgerArchived = checkoutLedgerStopped + `{"seq":9,"at":"2020-01-07T18:33:13Z","type":"archived"}
`
	checkoutLedgerCrashed = checkoutLedgerCommitted + `{"seq":8,"at":"2020-01-07T18:33:12Z","type":"began","iteration":{"n":2,"role":"work","agent":"claude","began":"2020-01-07T18:33:12Z","start":"COMMIT"}}
`
	checkoutLedgerAsking = checkoutLedgerCrashed + `{"seq":9,"at":"2020-01-07T18:33:13Z","type":"confirming","text":"Commit the change to step-2.txt?","iteration":{"n":2,"role":"work","agent":"claude","began":"2020-01-07T18:33:12Z","start":"COMMIT","result":{"success":true,"done":true,"summary":"Two"},"tree":"STAGED"}}
{"seq":10,"at":"2020-01-07T18:33:13Z","type":"ended","state":"asking"}
`
)

// storeCheckoutLane commits step-1.txt in the checkout of env, and stores ledgerTemplate as the lane that made that commit.
func storeCheckoutLane(env *lanetest.Env, ledgerTemplate string) {
	env.WriteFile("step-1.txt", "step 1\n")
	env.CommitAll("One\n\nNightlane-Lane: 1-trim-it\nNightlane-Iteration: 1")
	values := strings.NewReplacer(
		"BRANCH", env.Git("branch", "--show-current"), "CHECKOUT", env.Repo,
		"BASE", env.Git("rev-parse", "HEAD^"), "COMMIT", env.Git("rev-parse", "HEAD"), "TREE", env.Git("rev-parse", "HEAD^{tree}"))
	laneDir := env.Git("rev-parse", "--path-format=absolute", "--git-common-dir") + "/nightlane/lanes/1-trim-it/"
	env.WriteFile(laneDir+"prompt.md", "Trim it\n")
	env.WriteFile(laneDir+"ledger.jsonl", values.Replace(ledgerTemplate))
}

func TestCheckoutLane_ResumeMigratesToWorktree(t *testing.T) {
	for name, ledgerTemplate := range map[string]string{
		"stopped": checkoutLedgerStopped, "archived": checkoutLedgerArchived, "crashed after git commit": checkoutLedgerStart,
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `git clean -fdxq; write_step_file; report_done Two`)
			storeCheckoutLane(env, ledgerTemplate)
			assertEqual(t, "worktree before the migration", env.ShowLane("1").Worktree, env.Repo)
			env.CommitAll("Commit by the user")
			userCommit := env.Git("rev-parse", "HEAD")
			env.WriteFile("mine.txt", "mine\n")
			env.RunExpectingExit(0, "resume", "1")

			lane := waitForTrace(t, env, twoStepTrace)
			assertEqual(t, "branch", lane.Branch, "main")
			assertEqual(t, "landed", lane.Landed, true)
			assertEqual(t, "worktree's branch", env.WithDir(lane.Worktree).Git("branch", "--show-current"), "nightlane/1-trim-it")
			assertEqual(t, "HEAD and its parent", env.Git("rev-parse", "HEAD", "HEAD^"), lane.Commits[1]+"\n"+userCommit)
			assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), "?? mine.txt")
		})
	}
}

func TestCheckoutLane_ResumeCopiesUnfinishedWork(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Three`)
	storeCheckoutLane(env, checkoutLedgerCrashed)
	env.WriteFile("step-2.txt", "step 2\n")
	env.WriteFile("README.md", "edited\n")
	env.RunExpectingExit(0, "resume", "1")

	lane := waitForTrace(t, env, "committed shelved:interrupted committed -> done:goal_met")
	assertEqual(t, "shelved files", env.Git("diff", "--name-only", lane.Commits[0], lane.Iterations[1].Shelf), "README.md\nstep-2.txt")
	assertEqual(t, "HEAD", env.Git("rev-parse", "HEAD"), lane.Commits[1])
	assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), " M README.md\n?? step-2.txt")
	assertContains(t, "ledger", readLaneLedger(env), "your checkout still has the uncommitted changes of iteration 2")
}

func TestCheckoutLane_AnswerKeepsConfirmedWork(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; report_done Three`)
	storeCheckoutLane(env, checkoutLedgerAsking)
	env.WriteFile("step-2.txt", "step 2\n")
	env.Git("add", "step-2.txt")
	ledgerPath := ".git/nightlane/lanes/1-trim-it/ledger.jsonl"
	env.WriteFile(ledgerPath, strings.ReplaceAll(env.ReadFile(ledgerPath), "STAGED", env.Git("write-tree")))
	env.RunExpectingExit(0, "answer", "1.2", "A")

	lane := waitForTrace(t, env, twoStepTrace)
	assertEqual(t, "agent calls", len(env.ListCalls()), 0)
	assertEqual(t, "HEAD", env.Git("rev-parse", "HEAD"), lane.Commits[1])
	assertEqual(t, "checkout's status", env.Git("status", "--porcelain"), "")
}

func TestCheckoutLane_CommandsLeaveCheckoutUnchanged(t *testing.T) {
	for name, ledgerTemplate := range map[string]string{
		"stopped": checkoutLedgerStopped, "archived": checkoutLedgerArchived, "crashed": checkoutLedgerCrashed,
	} {
		t.Run(name, func(t *testing.T) {
			// A checkout that is a linked worktree is the hardest to distinguish from a lane's.
			repository := newParallelEnv(t, "")
			repository.Git("worktree", "add", "--quiet", "-b", "feature", "../linked")
			checkout := repository.WithDir("../linked")
			storeCheckoutLane(checkout, ledgerTemplate)
			checkout.WriteFile("README.md", "edited\n")
			checkout.WriteFile("mine.txt", "mine\n")
			describeCheckout := func() string { return checkout.Git("status", "--porcelain=v2", "--branch") }
			expected := describeCheckout()
			for _, command := range []struct {
				args     string
				exitCode int
			}{
				{"prune", 0}, {"rewind 1 0", 1}, {"archive 1", 0}, {"prune --discard 1", 0}, {"restore 1", 0}, {"kill 1", 0}, {"archive --all", 0},
			} {
				repository.RunExpectingExit(command.exitCode, strings.Fields(command.args)...)
				assertEqual(t, "checkout after "+command.args, describeCheckout(), expected)
			}
		})
	}
}

func TestCheckoutLane_PruneKeepsBranch(t *testing.T) {
	env := newParallelEnv(t, "")
	storeCheckoutLane(env, checkoutLedgerArchived)
	tip := env.Git("rev-parse", "main")
	// Prune never deletes a branch that is checked out, whichever lane names it.
	env.Git("checkout", "--quiet", "-b", "other")
	env.RunExpectingExit(0, "prune", "--discard", "1")
	assertEqual(t, "main", env.Git("rev-parse", "main"), tip)
}
