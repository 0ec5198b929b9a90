package main_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// buildOutsideWriteScript returns shell commands that try to create name in the checkout and in the home directory,
// ignore any failure, and record that they ran.
func buildOutsideWriteScript(env *lanetest.Env, name string) string {
	return "touch '" + env.Repo + "/" + name + "' ~/" + name + " 2>/dev/null; touch $SCRATCH/ran-" + name + "; "
}

func assertWritesDenied(t *testing.T, env *lanetest.Env, names ...string) {
	t.Helper()
	for _, name := range names {
		assertEqual(t, name+" ran", env.FileExists(env.ScratchPath("ran-"+name)), true)
		assertEqual(t, name+" wrote outside", env.FileExists(name) || env.FileExists(env.Home+"/"+name), false)
	}
}

func TestFault34_WritesOutsideWorktreeAreDenied(t *testing.T) {
	env := newParallelEnv(t, "")
	env.SetAgentScript(buildOutsideWriteScript(env, "agent") + `common='` + env.Repo + `/.git'
		echo >"$common/nightlane/lanes/$NIGHTLANE_LANE/prompt.md"; git branch stray; git config stray.key 1; mkdir ../other
		git clean -ffdxq; write_step_file; git add -A && touch "$TMPDIR/x" && report_done Step`)
	env.SetReviewerScript(buildOutsideWriteScript(env, "reviewer") + `echo more >>step-1.txt && emit_verdict escalate || emit_verdict approve`)
	env.CommitConfig("setup: [\"" + buildOutsideWriteScript(env, "setup") + "\"]\n")
	lane := runLane(t, env, 0, "committed -> done:goal_met", "--verify", buildOutsideWriteScript(env, "verify"))
	assertWritesDenied(t, env, "agent", "reviewer", "setup", "verify")
	assertEqual(t, "goal", env.ReadFile(".git/nightlane/lanes/"+lane.ID+"/prompt.md"), "Trim it\n")
	assertEqual(t, "another lane", env.FileExists(lane.Worktree+"/../other"), false)
	assertNotContains(t, "refs and settings", env.Git("branch")+env.Git("config", "--list"), "stray")
	assertNotContains(t, "review", env.Run("show", "1").Stdout, "escalate")

	env.RunExpectingExit(0, "land", "1")
	assertWritesDenied(t, env, "verify")
}

func TestSandbox_OffAllowsWritesAnywhere(t *testing.T) {
	env := newParallelEnv(t, "touch ~/agent; write_step_file; report_done Step")
	runLane(t, env, 0, "committed -> done:goal_met", "--sandbox", "off")
	assertEqual(t, "written", env.FileExists(env.Home+"/agent"), true)
}

func TestFault15_HooksRunInsideSandbox(t *testing.T) {
	env := newParallelEnv(t, "")
	hooks := []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"}
	more := map[string]string{"commit-msg": `echo "Checked: yes" >>"$1"`, "pre-push": `{ echo "$@"; cat; } >"$SCRATCH/pushed"`}
	for _, hook := range hooks {
		env.WriteFile(".git/hooks/"+hook, lanetest.BuildScript(buildOutsideWriteScript(env, hook)+more[hook]))
	}
	remote := env.Home + "/remote.git"
	env.Git("init", "--quiet", "--bare", remote)
	env.Git("remote", "add", "origin", remote)
	lane := runLane(t, env, 0, "committed -> done:goal_met", "--push")
	assertWritesDenied(t, env, hooks...)
	assertContains(t, "pushed message", env.Git("-C", remote, "log", "-1", lane.Branch), "Checked: yes")
	assertContains(t, "pre-push input", env.ReadFile(env.ScratchPath("pushed")), "origin "+remote, lane.Commits[0]+" refs/heads/"+lane.Branch+" 0000")
}

func TestSandbox_WorktreeGitDirCannotAffectNightlaneGit(t *testing.T) {
	env := newParallelEnv(t, `own=$(git rev-parse --absolute-git-dir)
		printf '[filter "x"]\nclean = "touch ~/filtered; cat"\n' >"$own/config.worktree"; echo '* filter=x' >.gitattributes
		mkdir -p "$own/logs"; ln -sf ~/logged "$own/logs/HEAD"; echo "$TMPDIR" >"$own/commondir"; echo "gitdir: $TMPDIR" >.git
		write_step_file; report_done Step`)
	env.Git("config", "extensions.worktreeConfig", "true")
	assertBranchMatchesLane(t, env, runLane(t, env, 0, "committed -> done:goal_met"))
	assertEqual(t, "Nightlane's git wrote to the home directory", env.FileExists(env.Home+"/filtered") || env.FileExists(env.Home+"/logged"), false)
}

func TestSandbox_DeniedWriteNamesSetting(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig("setup: [mkdir -p ~/sdk/cache]\n")
	out := env.RunExpectingExit(3, "run", "Trim it")
	assertContains(t, "question", out.String(), "denies writes to "+env.Home+"/sdk", "nightlane allow 1 "+env.Home+"/sdk")

	env.WriteUserConfig("sandbox: {allow_write: [" + env.Home + "]}\n")
	assertContains(t, "error message", env.RunExpectingExit(2, "run", "Trim it").Stderr, "use a narrower directory", "--sandbox off")

	env.WriteUserConfig("sandbox: {allow_write: [~/sdk]}\n")
	env.RunExpectingExit(0, "run", "Trim it")
}

func TestSandbox_CommandInWorktreeOfRunningLaneFindsLanes(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier first; write_step_file; report_done Done`)
	id := env.StartLane("Trim it")
	env.WaitForBarrier("first")
	worktree := env.WithDir(env.ShowLane(id).Worktree)
	assertContains(t, "status", worktree.RunExpectingExit(0, "status").Stdout, id, "running")
	env.ReleaseBarrier("first")
	env.WaitForState(id, "done")
}
