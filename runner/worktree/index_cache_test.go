package worktree_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/git/gittest"
	"github.com/nightlane/nightlane/runner/worktree"
)

func TestIndexCache_InvalidatedByExternalWrite(t *testing.T) {
	f := newFixture(t)
	runAndStage := func(script, expected string) worktree.Snapshot {
		t.Helper()
		gittest.RunShell(t, f.agentGit, script)
		gittest.Must(t, f.ClearSkipFlags())
		snapshot, err := f.Stage(f.acceptedCommit)
		gittest.Must(t, err)
		if actual := formatChanges(snapshot.Changes); actual != expected {
			t.Fatalf("after %q: changes = %q, expected %q", script, actual, expected)
		}
		return snapshot
	}
	runAndStage("echo 1 >new", "A new")
	snapshot := runAndStage("git update-index --assume-unchanged a; echo 1 >a", "M a, A new")
	runAndStage("true", "M a, A new")

	gittest.RunShell(t, f.agentGit, "echo 1 >dir/b; git add dir/b")
	if changed, _, err := f.DiffAgainstTree(snapshot.Tree); err != nil || len(changed) != 1 || changed[0] != "dir/b" {
		t.Fatalf("changed paths = %q, error = %v; expected dir/b", changed, err)
	}

	gittest.RunShell(t, f.agentGit, "echo 1 >hooked; git add hooked")
	commit, err := f.Commit(f.acceptedCommit, "Step\n")
	gittest.Must(t, err)
	if expected := worktree.FindChildCommit(f.Git, f.Branch, f.acceptedCommit); commit != expected {
		t.Errorf("Commit = %v, expected %v", commit, expected)
	}
	f.assertOutput(t, "git show --format=%s --name-only; git reflog -1 --format=%gs", "Step\n\na\nhooked\nnew\ncommit: Step")
	if _, err := f.Commit(f.acceptedCommit, "Step\n"); err == nil {
		t.Error("Commit succeeded although the branch had moved")
	}
}

func TestClearSkipFlags_ClearsSparseFileThatExists(t *testing.T) {
	repo := gittest.NewRepo(t, map[string]string{"a": "a\n", "dir/b": "b\n"})
	gittest.RunShell(t, repo, "git sparse-checkout set --cone other; git config sparse.expectFilesOutsideOfPatterns true")
	f := newFixtureInRepo(t, repo)
	f.assertOutput(t, "git ls-files -v dir; mkdir dir; echo new >dir/b", "S dir/b")
	gittest.Must(t, f.ClearSkipFlags())
	f.assertOutput(t, "git ls-files -v dir", "H dir/b")
}
