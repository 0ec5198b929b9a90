package main_test

import (
	"path/filepath"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func addRemote(env *lanetest.Env) *lanetest.Env {
	path := filepath.Join(env.Home, "remote.git")
	env.Git("clone", "--bare", ".", path)
	env.Git("remote", "add", "origin", path)
	return env.WithDir(path)
}

func TestPush_IsOffByDefault(t *testing.T) {
	env := newParallelEnv(t, "")
	remote := addRemote(env)
	runLane(t, env, 0, "committed -> done:goal_met")
	assertEqual(t, "remote's refs", remote.Git("for-each-ref", "--format=%(refname)"), "refs/heads/main")
	assertEqual(t, "gh was called", env.FileExists(env.ScratchPath("gh")), false)
}

func TestPush_FollowsEachCommit(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	remote := addRemote(env)
	env.StartLane("Trim it", "--push")
	env.WaitForBarrier("second")
	lane := env.ShowLane("1")
	assertEqual(t, "remote after one commit", remote.Git("rev-parse", lane.Branch), lane.Commits[0])
	env.ReleaseBarrier("second")
	lane = waitForTrace(t, env, "committed committed committed -> done:goal_met")
	assertEqual(t, "remote at the end", remote.Git("rev-parse", lane.Branch), lane.Commits[2])
}

func TestPush_IsNeverForced(t *testing.T) {
	env := newParallelEnv(t, barrierScript)
	remote := addRemote(env)
	branch := "nightlane/" + env.StartLane("Trim it", "--push")
	env.WaitForBarrier("second")
	theirs := remote.Git("commit-tree", "-m", "Theirs", "-p", branch, branch+"^{tree}")
	remote.Git("update-ref", "refs/heads/"+branch, theirs)
	env.ReleaseBarrier("second")
	env.RunExpectingExit(1, "wait", "1")
	lane := env.ShowLane("1")
	assertEqual(t, "reason", lane.Reason, "push_failed")
	assertEqual(t, "remote", remote.Git("rev-parse", branch), theirs)
	assertContains(t, "local branch", listChangedFiles(env, branch), "step-2.txt")

	remote.Git("update-ref", "-d", "refs/heads/"+branch)
	env.RunExpectingExit(0, "resume", "1")
	lane = waitForTrace(t, env, "committed committed committed -> done:goal_met")
	assertEqual(t, "remote after resume", remote.Git("rev-parse", branch), lane.Commits[2])
}
