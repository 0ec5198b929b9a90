package main_test

import (
	"os/exec"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func TestSetup_RunsAfterCopyAndRetriesAfterFailure(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile(".gitignore", ".env\n")
	env.WriteFile(".env", "secret\n")
	env.CommitConfig("copy: [.env]\nsetup: ['cat .env >>$SCRATCH/seen; echo x >>README.md; touch made; test -e $SCRATCH/fixed']\n")
	runLane(t, env, 1, "-> failed:setup_failed")
	env.WriteFile(env.ScratchPath("fixed"), "")
	env.RunExpectingExit(0, "resume", "1")
	assertEqual(t, "files", listChangedFiles(env, waitForTrace(t, env, goalMetTrace).Branch), "step-1.txt")
	assertEqual(t, "setup input", env.ReadFile(env.ScratchPath("seen")), "secret\nsecret\n")
}

func TestWorktree_CreationRunsNoHooks(t *testing.T) {
	env := newParallelEnv(t, "report_done Nothing")
	for _, hook := range []string{"post-checkout", "reference-transaction", "post-index-change", "monitor"} {
		env.WriteFile(".git/hooks/"+hook, lanetest.BuildScript(`echo "$0" >>"$SCRATCH/ran"`))
	}
	env.Git("config", "core.fsmonitor", env.Repo+"/.git/hooks/monitor")
	lane := runLane(t, env, 0, "unchanged -> done:goal_met")
	assertEqual(t, "an empty lane keeps its worktree", env.FileExists(lane.Worktree), false)
	for _, verb := range []string{"restore", "archive", "restore"} {
		env.RunExpectingExit(0, verb, "1")
	}
	assertEqual(t, "hooks that ran", env.ReadFile(env.ScratchPath("ran")), "")
}

func addSubmodule(env *lanetest.Env) {
	env.Git("init", "--quiet", "../library")
	library := env.WithDir("../library")
	library.WriteFile("code", "library\n")
	library.CommitAll("Start")
	env.Git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library.Repo, "deps/lib")
	env.CommitAll("Add a library")
}

func TestWorktree_SupportsSubmodulesAndPreservesTheirChanges(t *testing.T) {
	env := newParallelEnv(t, "")
	addSubmodule(env)
	env.WriteFile(".gitignore", ".env\n")
	env.WriteFile("deps/lib/.env", "")
	env.WriteFile("web/.env", "")
	env.CommitConfig("copy: ['**/.env']\nverify: ['grep library deps/lib/code && test -e web/.env']\n")
	tree := env.WithDir(runLane(t, env, 0, goalMetTrace).Worktree)
	env.RunExpectingExit(0, "land", "1")
	env.RunExpectingExit(0, "archive", "1")
	env.RunExpectingExit(0, "restore", "1")
	library := tree.WithDir("deps/lib")
	library.WriteFile("code", "edited\n")
	assertContains(t, "with an edit", env.RunExpectingExit(1, "archive", "1").Stderr, "submodule deps/lib")
	library.CommitAll("Edit")
	library.Git("tag", "mine")
	library.Git("checkout", "HEAD^")
	assertContains(t, "with a tagged commit", env.RunExpectingExit(1, "archive", "1").Stderr, "submodule lib")
	tree.Git("rm", "--quiet", "deps/lib")
	assertContains(t, "once it is removed", env.RunExpectingExit(1, "archive", "1").Stderr, "submodule lib")
}

func TestWorktree_SupportsLFSFiles(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	env := newParallelEnv(t, `echo more >new.bin; report_done Add`)
	env.LinkPrograms("git-lfs")
	env.Git("lfs", "install")
	env.Git("lfs", "track", "*.bin")
	env.WriteFile("data.bin", "payload\n")
	env.CommitConfig("verify: ['grep payload data.bin && ! grep oid *.bin']\n")
	lane := runLane(t, env, 0, goalMetTrace)
	assertContains(t, "commit", env.Git("show", lane.Branch+":new.bin"), "oid sha256")
	env.RunExpectingExit(0, "land", "1")
	assertEqual(t, "landed file", env.ReadFile("new.bin"), "more\n")
	tree := env.WithDir(lane.Worktree)
	tree.WriteFile("data.bin", "edited\n")
	env.RunExpectingExit(0, "archive", "1")
	env.RunExpectingExit(0, "restore", "1")
	assertEqual(t, "restored files", tree.ReadFile("data.bin")+tree.ReadFile("new.bin"), "edited\nmore\n")
}
