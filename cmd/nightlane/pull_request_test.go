package main_test

import (
	"strings"
	"testing"
)

func TestPullRequest_IsOpenedAndMergeIsDetected(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("gh", ghStubScript)
	env.Git("clone", "--quiet", "--bare", ".", env.ScratchPath("origin.git"))
	env.Git("remote", "add", "origin", env.ScratchPath("origin.git"))
	env.RunExpectingExit(0, "run", "docs")
	assertEqual(t, "branches pushed without --pr", strings.Count(env.Git("ls-remote", "--heads", "origin"), "nightlane"), 0)
	assertContains(t, "output", env.RunExpectingExit(0, "land", "1", "--pr").Stdout, "https://forge.test/pull/docs")
	assertEqual(t, "landed", env.ShowLane("1").Landed, false)
	assertContains(t, "output", env.RunExpectingExit(0, "land", "1", "--pr").Stdout, "was merged")
	assertEqual(t, "landed", env.ShowLane("1").Landed, true)
}

func TestPullRequest_TargetsPushRemote(t *testing.T) {
	env := newParallelEnv(t, "")
	env.StubProgram("gh", `echo "https://forge.test/${GH_REPO##*/}"`)
	for _, remote := range []string{"origin", "upstream"} {
		env.Git("clone", "--quiet", "--bare", ".", env.ScratchPath(remote+".git"))
		env.Git("remote", "add", remote, env.ScratchPath(remote+".git"))
	}
	env.RunExpectingExit(0, "run", "docs")
	assertContains(t, "output", env.RunExpectingExit(0, "land", "1", "--pr").Stdout, "https://forge.test/origin.git")
}
