package privategit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// fixture is a repository with one linked worktree.
type fixture struct {
	*privategit.Dir
	repo, worktree git.Git
	layout         sandbox.Layout
	// tracePath receives a line for each git process that Dir starts.
	tracePath string
}

func newFixture(t testing.TB, tagCount int) fixture {
	t.Helper()
	f := fixture{repo: gittest.NewRepo(t, map[string]string{"a.txt": "a\n"}), tracePath: filepath.Join(t.TempDir(), "trace")}
	f.worktree = f.repo
	f.worktree.Dir = filepath.Join(f.repo.Dir, "lane")
	head := f.repo.ResolveCommit("HEAD")
	var packedRefs strings.Builder
	for i := range tagCount {
		fmt.Fprintf(&packedRefs, "%s refs/tags/v%06d\n", head, i)
	}
	gittest.WriteFile(t, f.repo.Dir+"/.git/packed-refs", packedRefs.String())
	gittest.RunShell(t, f.repo, "git worktree add -q -b nightlane/1 lane")
	f.layout = sandbox.Layout{Worktree: f.worktree.Dir, GitDir: f.repo.Dir + "/.git/worktrees/lane", Checkout: f.repo.Dir, CommonDir: f.repo.Dir + "/.git"}
	f.Dir = privategit.New(f.layout, f.repo.WithEnv("GIT_TRACE="+f.tracePath).Env)
	return f
}

// runProgram runs script in the worktree with the private directory, and returns its output.
func (f fixture) runProgram(t testing.TB, script string) string {
	t.Helper()
	gittest.Must(t, f.Activate())
	output := gittest.RunShell(t, f.worktree, script)
	gittest.Must(t, f.Deactivate())
	return output
}

func (f fixture) takeWork(t *testing.T) (work privategit.Work) {
	t.Helper()
	gittest.Must(t, privategit.SaveWork(f.layout.GitDir, func(imported privategit.Work) error {
		work = imported
		return nil
	}))
	return work
}

func TestActivate_CommonIterationStartsNoGitProcess(t *testing.T) {
	f := newFixture(t, 50000)
	f.runProgram(t, "git rev-parse v049999")
	packedRefs, err := os.Stat(f.layout.PrivateGitDir() + "/packed-refs")
	gittest.Must(t, err)
	gittest.Must(t, os.Remove(f.tracePath))

	gittest.RunShell(t, f.worktree, "echo b >b.txt; git add b.txt; git commit -qm Accepted")
	if actual := f.runProgram(t, "git status --porcelain; git log -1 --format=%s"); actual != "Accepted" {
		t.Errorf("the program saw %q, expected a clean worktree at the new commit", actual)
	}
	if trace, err := os.ReadFile(f.tracePath); err == nil {
		t.Errorf("git was started:\n%s", trace)
	}
	if current, _ := os.Stat(f.layout.PrivateGitDir() + "/packed-refs"); !os.SameFile(current, packedRefs) {
		t.Error("packed-refs was written again")
	}
}

func TestActivate_ReflectsUserChanges(t *testing.T) {
	f := newFixture(t, 0)
	f.runProgram(t, "git config agent.key value; git tag agent")
	gittest.RunShell(t, f.repo, "git commit -q --allow-empty -m Later; git branch topic/new; git config user.key value")
	actual := f.runProgram(t, "git log -1 --format=%s topic/new; git config user.key; git config agent.key || true; git tag")
	if actual != "Later\nvalue" {
		t.Errorf("the program saw %q, expected the user's changes and none of the previous program's", actual)
	}
}

func TestDeactivate_DistrustsPrivateFiles(t *testing.T) {
	const commit = `own=$(git rev-parse --git-dir); echo b >b.txt; git add b.txt; git commit -qm Mine; `
	for name, test := range map[string]struct {
		script       string
		corruptCount int
	}{
		"linked objects":     {`mv "$own/objects" ../moved; ln -s "$PWD/../moved" "$own/objects"`, 1},
		"foreign alternates": {`mkdir ../moved; mv "$own"/objects/?? ../moved; echo "$PWD/../moved" >>"$own/objects/info/alternates"`, 1},
		"wrong content": {`path() { echo "$own/objects/$(echo "$1" | sed 's|..|&/|')"; }
			mv -f "$(path "$(echo other | git hash-object -w --stdin)")" "$(path "$(git rev-parse :b.txt)")"`, 1},
		"special files":        {`rm "$own/index" "$own/HEAD" "$own/config"; mkfifo "$own/index" "$own/HEAD"; ln -s "$PWD/a.txt" "$own/config"`, 0},
		"inaccessible entries": {`chmod 0 "$own/index" "$own/objects" "$own/refs" "$own"`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 0)
			f.runProgram(t, commit+test.script)
			if work := f.takeWork(t); len(work.Corrupt) != test.corruptCount || len(work.Commits) != 1-test.corruptCount {
				t.Errorf("imported %+v, expected %d corrupt commits of 1", work, test.corruptCount)
			}
			if actual := f.runProgram(t, "git log --format=%s; cat a.txt b.txt; git status >/dev/null"); actual != "base\na\nb" {
				t.Errorf("the next program saw %q", actual)
			}
			gittest.RunShell(t, f.worktree, "git add -A; git write-tree")
		})
	}
}

func TestDeactivate_ImportsOtherBranchesAndSplitIndex(t *testing.T) {
	f := newFixture(t, 0)
	gittest.RunShell(t, f.worktree, "git config core.splitIndex true; git update-index --split-index")
	commit := f.runProgram(t, `git switch -qc topic; git commit -q --allow-empty -m Topic; git rev-parse HEAD
		git switch -q main; git gc -q; echo b >b.txt; git add b.txt`)
	if work := f.takeWork(t); len(work.Commits) != 1 || f.repo.ResolveCommit(work.Commits[0]) != commit {
		t.Errorf("imported %+v, expected only %s", work, commit)
	}
	if actual := gittest.RunShell(t, f.worktree, "git branch --show-current; git status --porcelain"); actual != "nightlane/1\nA  b.txt" {
		t.Errorf("the real state is %q", actual)
	}
}

func BenchmarkActivate_UnchangedDirectory(b *testing.B) {
	f := newFixture(b, 50000)
	f.runProgram(b, "true")
	for b.Loop() {
		gittest.Must(b, f.Activate())
		gittest.Must(b, f.Deactivate())
	}
}
