package main_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// backdateLane sets the ledger timestamps and file modification times of lane 1 to the given number of hours ago.
func backdateLane(t *testing.T, env *lanetest.Env, hours time.Duration) {
	t.Helper()
	lane, pastTime := env.ShowLane("1"), time.Now().Add(-hours*time.Hour)
	ledger := filepath.Join(env.Repo, ".git/nightlane/lanes", lane.ID, "ledger.jsonl")
	env.WriteFile(ledger, regexp.MustCompile(`"at":"[^"]*"`).ReplaceAllString(env.ReadFile(ledger), `"at":"`+pastTime.Format(time.RFC3339)+`"`))
	for _, top := range []string{ledger, lane.Worktree} {
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error { return os.Chtimes(path, pastTime, pastTime) })
	}
}

// assertPruneDecision runs prune with flags, checks the decision and a substring of the reason of its first item, and
// returns that item's size.
func assertPruneDecision(t *testing.T, env *lanetest.Env, decision, reason string, flags ...string) (size int64) {
	t.Helper()
	var actual struct {
		Items []struct {
			Decision, Reason string
			Size             int64
		}
	}
	out := env.RunExpectingExit(0, append([]string{"prune", "--json"}, flags...)...)
	if err := json.Unmarshal([]byte(out.Stdout), &actual); err != nil || len(actual.Items) == 0 || actual.Items[0].Decision != decision || !strings.Contains(actual.Items[0].Reason, reason) {
		t.Fatalf("prune: expected decision %s with reason %q, actual %s", decision, reason, out)
	}
	return actual.Items[0].Size
}

func TestFault39_PruneArchivesOrKeepsUnlandedWork(t *testing.T) {
	type change func(env, tree *lanetest.Env)
	for name, tc := range map[string]struct {
		change           change
		decision, reason string
	}{
		"landed":      {func(env, _ *lanetest.Env) { env.RunExpectingExit(0, "land", "1") }, "remove", "clean"},
		"unlanded":    {func(_, _ *lanetest.Env) {}, "archive", "not landed"},
		"uncommitted": {func(_, tree *lanetest.Env) { addUncommittedChanges(tree) }, "archive", "2 uncommitted files"},
		"a commit by hand": {func(env, tree *lanetest.Env) {
			env.RunExpectingExit(0, "land", "1")
			tree.CommitAll("By hand")
		}, "archive", "not landed"},
		"archive_dirty off": {func(env, tree *lanetest.Env) {
			env.WriteUserConfig("worktrees: {archive_dirty: false}")
			addUncommittedChanges(tree)
		}, "keep", "archive_dirty"},
		"a big file": {func(env, tree *lanetest.Env) {
			env.WriteUserConfig("worktrees: {archive_max_file_mb: 1}")
			tree.WriteFile("big", strings.Repeat("x", 2<<20))
		}, "keep", "big exceeds"},
		"a nested repository": {func(_, tree *lanetest.Env) { tree.Git("init", "--quiet", "inner") }, "keep", "is a nested repository"},
		"foreign worktree": {func(env, tree *lanetest.Env) {
			env.Git("worktree", "remove", tree.Repo)
			env.Git("worktree", "add", "--detach", tree.Repo)
		}, "keep", "not this lane's"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, "")
			lane := runLane(t, env, 0, goalMetTrace)
			tree := env.WithDir(lane.Worktree)
			tc.change(env, tree)
			before := tree.Git("status", "--porcelain=2", "--branch")
			backdateLane(t, env, 73)
			assertEqual(t, "size is positive", assertPruneDecision(t, env, tc.decision, tc.reason, "--dry-run") > 0, true)
			assertEqual(t, "worktree exists after dry run", env.FileExists(lane.Worktree), true)
			assertPruneDecision(t, env, tc.decision, tc.reason)
			assertEqual(t, "worktree exists", env.FileExists(lane.Worktree), tc.decision == "keep")
			if tc.decision != "keep" {
				env.RunExpectingExit(0, "restore", "1")
			}
			assertEqual(t, "status", tree.Git("status", "--porcelain=2", "--branch"), before)
		})
	}
}

func TestPrune_KeepsRecentOrBusyWorktreesAndRemovesOthers(t *testing.T) {
	env := newParallelEnv(t, "")
	lane := runLane(t, env, 0, goalMetTrace)
	tree := env.WithDir(lane.Worktree)
	backdateLane(t, env, 71)
	assertPruneDecision(t, env, "keep", "modified")
	backdateLane(t, env, 73)
	tree.WriteFile("README.md", "just now\n")
	assertPruneDecision(t, env, "keep", "modified")
	backdateLane(t, env, 73)
	assertPruneDecision(t, tree, "keep", "using the worktree")
	unrelatedFile := filepath.Join(filepath.Dir(lane.Worktree), "stranger", "file")
	env.WriteFile(unrelatedFile, "mine")
	assertContains(t, "table", env.RunExpectingExit(0, "prune", "--dry-run").Stdout, "belongs to no lane")
	env.RunExpectingExit(0, "run", "Another goal")
	env.WaitUntil("the background prune has exited", func() bool { return len(env.ListProcesses()) == 0 })
	assertEqual(t, "old worktree exists", env.FileExists(lane.Worktree), false)
	assertEqual(t, "unrelated file", env.ReadFile(unrelatedFile), "mine")
}

func TestPrune_ExpiryKeepsUnlandedCommitsAndConfirmsUncommittedWork(t *testing.T) {
	env := newParallelEnv(t, "")
	lane := runLane(t, env, 0, goalMetTrace)
	addUncommittedChanges(env.WithDir(lane.Worktree))
	env.RunExpectingExit(0, "archive", "1")
	refs := func() int {
		return len(strings.Fields(env.Git("for-each-ref", "--format=%(refname)", "refs/nightlane/archive", "refs/heads/nightlane")))
	}
	backdateLane(t, env, 29*24)
	assertPruneDecision(t, env, "keep", "archived until", "--discard", "1")
	backdateLane(t, env, 31*24)
	env.WriteUserConfig("worktrees: {archive_retention_days: 0}")
	assertPruneDecision(t, env, "keep", "never expire")
	env.WriteUserConfig("")
	assertEqual(t, "size is positive", assertPruneDecision(t, env, "confirm", "--discard 1") > 0, true)
	assertEqual(t, "refs before the confirmation", refs(), 2)
	assertPruneDecision(t, env, "expire", "is kept", "--discard", "1")
	assertPruneDecision(t, env, "keep", "not landed")
	assertEqual(t, "refs before landing", refs(), 1)
	env.RunExpectingExit(0, "land", "1")
	assertPruneDecision(t, env, "expire", "nothing is left")
	assertEqual(t, "refs at the end", refs(), 0)
	assertEqual(t, "landed", env.ShowLane("1").Landed, true)
}
