package git_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
)

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v, expected it to contain %q", err, expected)
	}
}

func TestDiscover_FindsLinkedWorktreeDespiteGitDirVariable(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"sub/a": ""})
	gittest.RunShell(t, g, "git worktree add -q linked")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_DIR", t.TempDir())
	repo, err := git.Discover(filepath.Join(g.Dir, "linked", "sub"))
	gittest.Must(t, err)
	if repo.Dir != filepath.Join(g.Dir, "linked") || repo.CommonDir != filepath.Join(g.Dir, ".git") {
		t.Errorf("Dir = %s, CommonDir = %s; expected linked and .git in %s", repo.Dir, repo.CommonDir, g.Dir)
	}
}

func TestDiscover_FailsOutsideRepository(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	_, err := git.Discover(t.TempDir())
	assertErrorContains(t, err, "git init")
}

func TestDiscover_FailsWithoutGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := git.Discover(t.TempDir())
	assertErrorContains(t, err, "install git")
}

func TestVersionCheck_RejectsOnlyOldVersions(t *testing.T) {
	assertErrorContains(t, git.Version("git version 2.37.7").Check(), "install git 2.38")
	for _, version := range []git.Version{"git version 2.38.0", "git version 3.0.0", "", git.New(t.TempDir()).Version()} {
		gittest.Must(t, version.Check())
	}
}

func TestCheckIdentity_RequiresConfiguredUser(t *testing.T) {
	g := gittest.NewRepo(t, nil)
	gittest.Must(t, g.CheckIdentity())
	assertErrorContains(t, g.WithEnv("GIT_CONFIG_COUNT=0").CheckIdentity(), "user.name")
}

func TestCountDirtyPaths_CountsUntrackedDirectoryOnce(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"a": "a"})
	gittest.RunShell(t, g, "echo b >a; mkdir new; touch new/1 new/2")
	if count, err := g.CountDirtyPaths(); count != 2 {
		t.Errorf("count = %d, error = %v; expected 2", count, err)
	}
}

func TestResolve_RejectsOptionsAndRanges(t *testing.T) {
	g := gittest.NewRepo(t, nil)
	for _, revision := range []string{"", "--all", "^main", "missing", "main..main"} {
		if commit := g.ResolveCommit(revision); commit != "" {
			t.Errorf("ResolveCommit(%q) = %q, expected none", revision, commit)
		}
		if branch := g.ResolveBranch(revision); branch != "" {
			t.Errorf("ResolveBranch(%q) = %q, expected none", revision, branch)
		}
	}
	if g.ResolveCommit("main") != gittest.RunShell(t, g, "git rev-parse HEAD") || g.ResolveBranch("HEAD") != "main" {
		t.Error("branch main does not resolve")
	}
}

func TestCreateTemporaryCommits_MatchesCreateTemporaryCommit(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"a": "a"})
	tree := gittest.RunShell(t, g, "git rev-parse HEAD^{tree}")
	parent := g.ResolveCommit("HEAD")
	expected, err := g.CreateTemporaryCommit(tree, parent)
	gittest.Must(t, err)
	actual, err := g.CreateTemporaryCommits([][2]string{{tree, parent}})
	gittest.Must(t, err)
	if !slices.Equal(actual, []string{expected}) {
		t.Errorf("commits = %q, expected %s", actual, expected)
	}
}

func TestDiffTrees_ReportsStatusAndLineCounts(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"a": "1\n2\n", "deleted": "1\n"})
	gittest.WriteFile(t, filepath.Join(g.Dir, "中\t文\n"), "\x00")
	gittest.RunShell(t, g, "echo 3 >a; rm deleted; git add -A; git commit -qm next")
	changes, err := g.DiffTrees("HEAD^", "HEAD")
	gittest.Must(t, err)
	var actual string
	for _, change := range changes {
		actual += string(change.Status) + change.Path + " "
	}
	actual += git.SumChanges(changes).String()
	if expected := "Ma Ddeleted A中\t文\n 3 files +1 -3"; actual != expected {
		t.Errorf("changes = %q, expected %q", actual, expected)
	}
}

func TestListOverwrittenFiles_CaseOnlyRename(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"a": "a"})
	rename := []git.Change{{Path: "A", Status: 'A'}, {Path: "a", Status: 'D'}}
	// A hard link simulates a case-insensitive file system.
	isCaseInsensitive := gittest.RunShell(t, g, "test -e A && echo yes || ln a A") == "yes"
	if paths := git.ListOverwrittenFiles(g.Dir, rename); len(paths) > 0 {
		t.Errorf("A is the renamed file: paths = %q, expected none", paths)
	}
	if isCaseInsensitive {
		return
	}
	gittest.RunShell(t, g, "rm A; echo other >A")
	if paths := git.ListOverwrittenFiles(g.Dir, rename); !slices.Equal(paths, []string{"A"}) {
		t.Errorf("A is a different file: paths = %q, expected A", paths)
	}
}
