package worktree_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

const (
	branch    = "nightlane/1-test"
	shelfRef  = "refs/nightlane/shelf/1-test/1"
	backupRef = "refs/nightlane/shelf/1-test/1-commits"
)

// fixture is a lane's checked-out worktree in a new repository.
type fixture struct {
	*worktree.Worktree
	repo git.Git
	// agentGit runs in the worktree with no special environment, as an agent's git does.
	agentGit       git.Git
	laneDir        store.LaneDir
	acceptedCommit string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return newFixtureInRepo(t, gittest.NewRepo(t, map[string]string{".gitignore": "*.log\n", "a": "a\n", "dir/b": "b\n"}))
}

func newFixtureInRepo(t *testing.T, repo git.Git) fixture {
	t.Helper()
	f := fixture{repo: repo, agentGit: repo, laneDir: store.LaneDir(t.TempDir()), acceptedCommit: repo.ResolveCommit("HEAD")}
	f.agentGit.Dir = filepath.Join(t.TempDir(), "work tree")
	f.addWorktree(t)
	return f
}

func (f *fixture) addWorktree(t *testing.T) {
	t.Helper()
	gittest.Must(t, worktree.Add(f.repo, store.New(filepath.Join(f.repo.Dir, ".git")), f.agentGit.Dir, branch, f.acceptedCommit))
	var err error
	f.Worktree, err = worktree.Open(f.agentGit, branch, f.laneDir)
	gittest.Must(t, err)
	if f.IsCheckedOut() {
		t.Fatal("IsCheckedOut is true before Checkout")
	}
	gittest.Must(t, f.Checkout())
}

func (f fixture) assertOutput(t gittest.T, script, expected string) {
	t.Helper()
	if actual := gittest.RunShell(t, f.agentGit, script); actual != expected {
		t.Fatalf("%s\nactual   %q\nexpected %q", script, actual, expected)
	}
}

func (f fixture) assertRolledBack(t gittest.T) {
	t.Helper()
	f.assertOutput(t, "git status --porcelain -b -uall; git rev-parse HEAD; cat a dir/b", "## "+branch+"\n"+f.acceptedCommit+"\na\nb")
}

func formatChanges(changes []git.Change) string {
	var entries []string
	for _, change := range changes {
		entries = append(entries, string(change.Status)+" "+change.Path)
	}
	return strings.Join(entries, ", ")
}

func TestAdd_KeepsCheckoutCleanAndRecreatesDeletedWorktree(t *testing.T) {
	f := newFixture(t)
	f.assertRolledBack(t)
	if actual := gittest.RunShell(t, f.repo, "git status --porcelain -b"); actual != "## main" {
		t.Errorf("status of the checkout = %q, expected it to be clean on main", actual)
	}
	gittest.RunShell(t, f.agentGit, "echo new >new; git add new; git commit -qm new")
	gittest.Must(t, os.RemoveAll(f.Dir))
	if worktree.Exists(f.Dir) {
		t.Error("Exists is true for a deleted worktree")
	}
	f.addWorktree(t)
	f.assertOutput(t, "cat new", "new")
}

func TestOpen_RejectsSubdirectoryOfRepository(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"inner/a": ""})
	g.Dir = filepath.Join(g.Dir, "inner")
	if _, err := worktree.Open(g, branch, store.LaneDir(t.TempDir())); err == nil {
		t.Error("Open found the enclosing repository, expected an error")
	}
}

func TestStage_ExcludesArtifactsAndFlattensNestedRepositories(t *testing.T) {
	for name, tc := range map[string]struct{ script, expected string }{
		"nothing":              {"touch a x.log", ""},
		"edits":                {"echo x >a; rm dir/b; echo x >new", "M a, D dir/b, A new"},
		"artifact":             {"echo x >deps/more", ""},
		"artifact now ignored": {"echo deps >>.gitignore", "M .gitignore"},
		"artifact added":       {"echo x >new; git add -A; git commit -qm all", "A new"},
		"nested repository":    {"git init -q in; cd in; echo x >f; git add f; git commit -qm f", "A in/f"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			gittest.RunShell(t, f.agentGit, "mkdir deps; echo x >deps/lib; echo x >'lock[1]'")
			untracked, err := f.ListUntracked()
			if expected := []string{"deps/", "lock[1]"}; !slices.Equal(untracked, expected) {
				t.Fatalf("untracked = %q, error = %v; expected %q", untracked, err, expected)
			}
			f.Artifacts = untracked
			gittest.RunShell(t, f.agentGit, tc.script)
			gittest.Must(t, f.ResetHead(f.acceptedCommit, backupRef))
			snapshot, err := f.Stage(f.acceptedCommit)
			if actual := formatChanges(snapshot.Changes); err != nil || actual != tc.expected {
				t.Errorf("changes = %q, error = %v; expected %q", actual, err, tc.expected)
			}
			_, err = f.Shelve(f.acceptedCommit, shelfRef, "shelf")
			gittest.Must(t, err)
			f.assertOutput(t, "cat deps/lib 'lock[1]'", "x\nx")
		})
	}
}

func TestDiffAgainstTree_SeparatesGateOutputFromStagedChanges(t *testing.T) {
	f := newFixture(t)
	gittest.RunShell(t, f.agentGit, "echo work >new")
	snapshot, err := f.Stage(f.acceptedCommit)
	gittest.Must(t, err)
	if changed, hasUntracked, err := f.DiffAgainstTree(snapshot.Tree); len(changed) > 0 || hasUntracked || err != nil {
		t.Errorf("before the gates: changed %q, untracked %v, error %v; expected no difference", changed, hasUntracked, err)
	}
	gittest.RunShell(t, f.agentGit, "echo formatted >new; mkdir out; echo built >out/bin; git add -A")
	if changed, hasUntracked, err := f.DiffAgainstTree(snapshot.Tree); !slices.Equal(changed, []string{"new"}) || !hasUntracked || err != nil {
		t.Errorf("after the gates: changed %q, untracked %v, error %v; expected new and untracked files", changed, hasUntracked, err)
	}
	snapshot, err = f.StageTracked(f.acceptedCommit)
	if actual := formatChanges(snapshot.Changes); actual != "A new" {
		t.Errorf(`changes = %q, error = %v; expected "A new"`, actual, err)
	}
	gittest.Must(t, f.RemoveUntracked(f.acceptedCommit, shelfRef))
	f.assertOutput(t, "test ! -e out; git show :new "+shelfRef+":out/bin", "formatted\nbuilt")
	gittest.RunShell(t, f.agentGit, "touch scratch")
	gittest.Must(t, f.RemoveUntracked(f.acceptedCommit, ""))
	f.assertOutput(t, "git status --porcelain", "A  new")
}

func TestCountUncommitted_ExcludesArtifactsAndIgnoredFiles(t *testing.T) {
	f := newFixture(t)
	t.Setenv("HOME", t.TempDir())
	gittest.RunShell(t, f.agentGit, "echo x >a; mkdir deps new; touch deps/lib new/1 new/2 x.log")
	if actual := worktree.CountUncommitted(f.GitDir(), f.Dir, []string{"deps/"}); actual != 3 {
		t.Errorf("count = %d, expected 3", actual)
	}
}

func TestChildCommit_ReturnsOnlyDirectChild(t *testing.T) {
	f := newFixture(t)
	if commit := worktree.FindChildCommit(f.repo, branch, f.acceptedCommit); commit != (worktree.Commit{}) {
		t.Errorf("commit = %v before any commit, expected the zero value", commit)
	}
	gittest.RunShell(t, f.agentGit, "echo 1 >a; git commit -qam first; echo 2 >a; git commit -qam second")
	commit := worktree.FindChildCommit(f.repo, branch, f.acceptedCommit)
	f.assertOutput(t, "git rev-parse HEAD^ HEAD^^{tree}", commit.ID+"\n"+commit.Tree)
}
