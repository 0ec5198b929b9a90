package worktree_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git/gittest"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

// dumpState returns a description of HEAD, the index and every file.
func (f fixture) dumpState(t *testing.T) string {
	t.Helper()
	state := gittest.RunShell(t, f.agentGit, "git rev-parse HEAD --symbolic-full-name HEAD; git ls-files --stage; "+
		"git diff --cached --name-status; git diff --name-status 2>/dev/null; git ls-files --others")
	gittest.Must(t, filepath.WalkDir(f.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".git" {
			return err
		}
		info, err := entry.Info()
		content, readlinkErr := os.Readlink(path)
		if readlinkErr != nil {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		state += fmt.Sprintf("\n%q %v %q", path, info.Mode(), content)
		return err
	}))
	return state
}

func TestRestore_ReproducesArchivedState(t *testing.T) {
	names := []string{"a", "dir/b", "dir", "n/e/w", "-rf", ":(top)x", "*", "中 文", "l\n\"m"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin\xe9")
	}
	buildWriteScript := func(content string) string {
		return `rm -rf "./$F"; mkdir -p "$(dirname "./$F")"; printf '` + content + `' $I >"./$F"`
	}
	steps := []string{
		buildWriteScript(`%s\n`), buildWriteScript(`%s\r\nb\r\n`), buildWriteScript(`%s\r\nb\n`), buildWriteScript(`\0%s`),
		buildWriteScript(`%s\r\n`) + `; git add -- "$F"`, buildWriteScript(`%s\n`) + `; git add -N -- "$F"`, buildWriteScript(`%s\n`) + `; chmod 600 "./$F"`,
		buildWriteScript(`%s\n`) + `; git add -- "$F"; echo more >>"./$F"; chmod +x "./$F"`,
		`rm -rf "./$F"; ln -s nowhere "./$F"`, `rm -rf "./$F"`, `git rm -rqf --cached -- "$F"`,
	}
	headScripts := []string{"true", "git checkout -q --detach", "git checkout -qb other", "git commit -q --allow-empty -m own"}
	configScripts := []string{"true", "git config core.autocrlf true", "git config core.autocrlf input", "echo '* text=auto' >.gitattributes"}
	for seed := range 8 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			gittest.RunShell(t, f.agentGit, headScripts[seed%4]+"; "+configScripts[seed/2]+"; rm -r a dir .gitignore; git checkout -q .")
			for i := range 10 {
				// A step may fail, for example when a parent directory of its path is a file.
				g := f.agentGit.WithEnv("GIT_LITERAL_PATHSPECS=1", "F="+names[random.IntN(len(names))], fmt.Sprint("I=", i))
				gittest.RunShell(t, g, "("+steps[random.IntN(len(steps))]+") || true")
			}
			before := f.dumpState(t)
			gittest.Must(t, f.CheckArchivable(0))
			archive, err := f.Archive(worktree.ArchiveRefPrefix("1-test") + "1")
			gittest.Must(t, err)
			repoStore := store.New(filepath.Join(f.repo.Dir, ".git"))
			gittest.Must(t, worktree.Remove(f.repo, repoStore, f.Dir))
			gittest.Must(t, worktree.Add(f.repo, repoStore, f.Dir, branch, f.acceptedCommit))
			f.Worktree, err = worktree.Open(f.agentGit, branch, f.laneDir)
			gittest.Must(t, err)
			isComplete, err := f.Restore(archive)
			gittest.Must(t, err)
			if after := f.dumpState(t); !isComplete || after != before {
				t.Errorf("complete: %v\nbefore Archive:\n%s\nafter Restore:\n%s", isComplete, before, after)
			}
		})
	}
}

func TestArchive_CleanWorktreePassesFsck(t *testing.T) {
	f := newFixture(t)
	_, err := f.Archive("refs/nightlane/archive/clean")
	gittest.Must(t, err)
	gittest.RunShell(t, f.agentGit, "git fsck")
}

func TestCheckArchivable_NamesUnsupportedState(t *testing.T) {
	for script, expected := range map[string]string{
		"git init -q in":                                   "in/ is a nested repository",
		"head -c 11 /dev/zero >big":                        "big exceeds",
		"git worktree lock .":                              "locked",
		"git update-index --assume-unchanged a; echo 1 >a": "a is marked",
		"git update-index --skip-worktree a; echo 1 >a":    "a is marked",
		"git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; mkdir sub; echo 1 >sub/f": "submodule sub",
	} {
		f := newFixture(t)
		gittest.RunShell(t, f.agentGit, script)
		if err := f.CheckArchivable(10); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("after %s: error = %v, expected it to contain %q", script, err, expected)
		}
	}
}
