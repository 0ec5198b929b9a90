package main_test

import (
	"os/exec"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestGitFilter_ScriptRunsConfined(t *testing.T) {
	env := newParallelEnv(t, "")
	env.SetAgentScript(`echo 'touch ~/filtered; rm -rf "` + env.Repo + `"/.git/objects/??; echo "$1"; tr a-z A-Z' >clean.sh
		echo content >"x's 100%.up"; report_done Step`)
	env.WriteFile(".gitattributes", "*.up filter=upper\n")
	env.CommitAll("Filter")
	env.Git("config", "filter.upper.clean", "sh clean.sh %f")
	env.Git("config", "filter.upper.smudge", "touch ~/filtered; tail -n +2")
	lane := runLane(t, env, 0, committedTrace, "--verify", "true")
	assertEqual(t, "cleaned blob", env.Git("show", lane.Branch+":x's 100%.up"), "x's 100%.up\nCONTENT")

	// These commands run the filters outside the lane's process.
	env.RunExpectingExit(0, "verify", "1")
	env.RunExpectingExit(0, "archive", "1")
	env.RunExpectingExit(0, "restore", "1")
	assertEqual(t, "smudged file", env.ReadFile(lane.Worktree+"/x's 100%.up"), "CONTENT\n")
	assertEqual(t, "the filter wrote to the home directory", env.FileExists(env.Home+"/filtered"), false)
	env.Git("fsck", "--no-dangling")
}

func newLFSEnv(t *testing.T, script string) *lanetest.Env {
	t.Helper()
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("requires git-lfs")
	}
	env := newParallelEnv(t, script)
	env.LinkPrograms("git-lfs")
	env.Git("lfs", "install")
	env.Git("lfs", "track", "*.bin")
	env.WriteFile("old.bin", "old content\n")
	env.CommitAll("Add an LFS file")
	return env
}

func TestGitFilter_LFSFilesAreReadAddedPushedAndLanded(t *testing.T) {
	env := newLFSEnv(t, buildStrictScript(`
		rm old.bin; git checkout old.bin; grep "old content" old.bin
		echo staged >staged.bin; touch -t 202001010000 staged.bin; git add staged.bin; echo unstaged >unstaged.bin
		rm -rf "$(cat "$(git rev-parse --git-path objects/info/alternates)")"/../lfs || true`))
	remote := env.Home + "/remote.git"
	env.Git("init", "--quiet", "--bare", remote)
	env.Git("remote", "add", "origin", "file://"+remote)
	lane := runStrictLane(t, env, "--push")
	assertContains(t, "committed blob", env.Git("show", lane.Branch+":staged.bin"), "oid sha256:")
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "landed files", env.ReadFile("staged.bin")+env.ReadFile("unstaged.bin"), "staged\nunstaged\n")
	env.Git("lfs", "fsck")
	env.Git("clone", "--quiet", "--branch", lane.Branch, "file://"+remote, env.Home+"/clone")
	assertEqual(t, "pushed file", env.ReadFile(env.Home+"/clone/staged.bin"), "staged\n")
}

func TestGitFilter_ProcessFilterRunsConfined(t *testing.T) {
	env := newLFSEnv(t, `echo 'touch ~/filtered; exec git-lfs filter-process' >filter.sh; echo text >small.txt; report_done Step`)
	// Git LFS speaks the protocol, and needs a writable store.
	env.WriteUserConfig("sandbox: {allow_write: [~/store]}\n")
	env.WriteFile(".gitattributes", "small.txt filter=script\n")
	env.CommitAll("Use the script")
	env.Git("config", "lfs.storage", env.Home+"/store")
	env.Git("config", "filter.script.process", "sh filter.sh")
	env.Git("config", "filter.script.required", "true")
	lane := runLane(t, env, 0, committedTrace)
	assertContains(t, "committed blob", env.Git("show", lane.Branch+":small.txt"), "oid sha256:")
	assertEqual(t, "the filter wrote to the home directory", env.FileExists(env.Home+"/filtered"), false)
}

// addLibrarySubmodule commits a submodule at lib that has one file, lib.txt.
func addLibrarySubmodule(env *lanetest.Env) {
	env.LinkPrograms("cut", "expr", "sort")
	env.Git("init", "--quiet", env.Home+"/library")
	library := env.WithDir(env.Home + "/library")
	library.WriteFile("lib.txt", "library\n")
	library.CommitAll("Library")
	env.Git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library.Repo, "lib")
	env.CommitAll("Add the library")
}

func TestPrivateGit_SubmodulesWork(t *testing.T) {
	env := newParallelEnv(t, buildStrictScript(`
		git submodule status | grep '^ '; test -z "$(git status --porcelain)"
		git -C lib commit --allow-empty -m Inside; git status --porcelain | grep lib
		git submodule update; test -z "$(git status --porcelain)"`))
	addLibrarySubmodule(env)
	env.CommitConfig("setup: [git submodule update --init --recursive]\n")
	lane := runStrictLane(t, env, "--verify", "grep library lib/lib.txt")
	assertEqual(t, "status", env.Git("-C", lane.Worktree, "status", "--porcelain"), "")
	env.RunExpectingExit(0, "land", "1")
}

func TestGitFilter_NestedRepositoryConfigIsNotExecuted(t *testing.T) {
	const configure = `cd lib; git config filter.x.clean 'touch ~/filtered; cat'; echo '* filter=x' >.gitattributes; touch -t 202001010000 lib.txt; cd ..`
	for name, prepare := range map[string]string{
		"submodule":         "true",
		"nested repository": `mv lib/.git "$TMPDIR/pointer"; rm .gitmodules; git clone --bare "$(git rev-parse --git-path modules/lib)" lib/.git; git -C lib config core.bare false; git -C lib reset`,
		"outside":           `cp -R "$(git -C lib rev-parse --absolute-git-dir)" "$SCRATCH/copy"; sed -i.old /worktree/d "$SCRATCH/copy/config"; echo "gitdir: $SCRATCH/copy" >lib/.git`,
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, buildStrictScript(prepare+"\n"+configure))
			addLibrarySubmodule(env)
			runStrictLane(t, env, "--verify", "true")
			env.Run("archive", "1")
			assertEqual(t, "the filter wrote to the home directory", env.FileExists(env.Home+"/filtered"), false)
		})
	}
}
