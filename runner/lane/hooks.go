package lane

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/forge"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

// gitRunner runs the git commands that invoke the repository's hooks.
//
// Git must update refs, so it cannot run in the sandbox. Hooks execute files that the agent can edit, so they must.
// A sandboxed lane therefore runs the hooks itself, around a git that runs none.
// In the methods, logName is the file in the lane's directory that receives the output.
type gitRunner struct {
	state     *ledger.LaneState
	dir       store.LaneDir
	recorder  *recorder
	worktrees *worktreeManager
	programs  *programRunner

	// hooksDir and supportsConfigHooks are determined by the first findHooks.
	hooksDir            string
	supportsConfigHooks bool
}

// hookSet is a snapshot of the repository's hooks.
type hookSet struct {
	dir string
	// configuredEvents are the events that have a hook in git's config.
	configuredEvents []string
}

// buildArgv returns the command line that runs the hooks of event with stdin as input, or nil if event has no hook.
func (h hookSet) buildArgv(event, stdin string) []string {
	if slices.Contains(h.configuredEvents, event) {
		// git hook run also runs the hook in h.dir. Each hook reads the input from the start, so it must be a file.
		const script = `printf %s "$1" >"$TMPDIR/$0.input" && shift && ` +
			`dir=$1 && shift && exec git -c core.hooksPath="$dir" hook run --ignore-missing --to-stdin="$TMPDIR/$0.input" "$0" -- "$@"`
		return []string{"/bin/sh", "-c", script, event, stdin, h.dir}
	}
	path := filepath.Join(h.dir, event)
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode()&0o111 == 0 {
		return nil
	}
	return []string{"/bin/sh", "-c", `input=$1; shift; printf %s "$input" | "$0" "$@"`, path, stdin}
}

// newGitEnvironment returns the environment in which git finds the lane's worktree and has its hooks enabled.
func (g *gitRunner) newGitEnvironment() executor.Environment {
	return g.programs.newWorktreeEnvironment().WithVariables(g.worktrees.tree.GitEnv()...)
}

func (g *gitRunner) findHooks() (hookSet, error) {
	repo := git.Git{Dir: g.state.Worktree, Env: g.worktrees.repo.Env}.WithEnv(g.worktrees.tree.GitEnv()...)
	if g.hooksDir == "" {
		hooksDir, err := repo.Output("rev-parse", "--path-format=absolute", "--git-path", "hooks")
		if err != nil {
			return hookSet{}, err
		}
		g.hooksDir = hooksDir
		g.supportsConfigHooks = repo.Version().SupportsConfigHooks()
		if err := g.warnIfHooksDirMissing(); err != nil {
			return hookSet{}, err
		}
	}
	hooks := hookSet{dir: g.hooksDir}
	if g.supportsConfigHooks {
		hooks.configuredEvents = repo.ListConfigHooks()
	}
	return hooks, nil
}

// warnIfHooksDirMissing records a notice if core.hooksPath names a directory in the worktree that does not exist.
func (g *gitRunner) warnIfHooksDirMissing() error {
	isInWorktree := strings.HasPrefix(g.hooksDir, g.state.Worktree+"/")
	isDefault := g.hooksDir == filepath.Join(g.worktrees.repo.Dir, "hooks")
	if _, err := os.Stat(g.hooksDir); err == nil || !isInWorktree || isDefault {
		return nil
	}
	return g.recorder.recordNoticeOnce("no git hooks run, because " + g.hooksDir + " does not exist; " +
		"if git ignores that directory, list it under copy in your config")
}

// runHook runs argv from [hookSet.buildArgv] in the sandbox, with the variables that git would set. A nil argv passes.
func (g *gitRunner) runHook(logName string, argv []string, args ...string) (ledger.Check, error) {
	if argv == nil {
		return ledger.Check{Passed: true}, nil
	}
	gitDir := g.worktrees.buildLayout(g.worktrees.tree.GitDir()).PrivateGitDir()
	// Git LFS cannot reach the remote from the sandbox, so pushLFSObjects does the work of its hook.
	env := g.newGitEnvironment().WithVariables(
		"GIT_DIR="+gitDir, "GIT_INDEX_FILE="+filepath.Join(gitDir, "index"), "GIT_EDITOR=:", "GIT_LFS_SKIP_PUSH=1")
	return g.programs.runCommand(env, slices.Concat(argv, args), logName)
}

// runGit runs git outside the sandbox. Git runs the hooks only if the lane has no sandbox.
func (g *gitRunner) runGit(logName string, args ...string) (ledger.Check, error) {
	env := g.newGitEnvironment()
	if g.programs.isSandboxed() {
		env.Sandbox = nil
		env.Env = g.worktrees.tree.Env // disables hooks
	}
	return g.programs.runCommand(env, append([]string{"git"}, args...), logName)
}

// commitIndex commits the index with message. If a hook or git rejects the commit,
// the commit is the zero value, and the check describes the failure.
func (g *gitRunner) commitIndex(logName, message string) (worktree.Commit, ledger.Check, error) {
	if !g.programs.isSandboxed() {
		return g.commitUnconfined(logName, message)
	}
	hooks, err := g.findHooks()
	if err != nil {
		return worktree.Commit{}, ledger.Check{}, err
	}
	privateGit := g.programs.newWorktreeEnvironment().OpenPrivateGit(newProcessTag(g.dir))
	messagePath, err := privateGit.WriteMessage(message)
	if err != nil {
		return worktree.Commit{}, ledger.Check{}, err
	}
	for _, hook := range []struct {
		event string
		args  []string
	}{
		{event: "pre-commit"},
		{event: "prepare-commit-msg", args: []string{messagePath, "message"}},
		{event: "commit-msg", args: []string{messagePath}},
	} {
		if check, err := g.runHook(logName, hooks.buildArgv(hook.event, ""), hook.args...); err != nil || !check.Passed {
			return worktree.Commit{}, check, err
		}
	}
	// A failure to create the commit is reported as a rejection, as git commit would report it.
	commit, commitErr := g.commitWithoutHooks(privateGit, message)
	if commitErr != nil {
		log := store.NewLog(g.dir.Path(logName))
		fmt.Fprintln(log, commitErr)
		return worktree.Commit{}, ledger.Check{ExitCode: 1, Log: logName}, log.Close()
	}
	_, err = g.runHook(logName, hooks.buildArgv("post-commit", ""))
	return commit, ledger.Check{Passed: true}, err
}

// commitUnconfined is commitIndex for a lane without a sandbox, in which git runs the hooks.
func (g *gitRunner) commitUnconfined(logName, message string) (worktree.Commit, ledger.Check, error) {
	messagePath := filepath.Join(g.worktrees.tree.GitDir(), "COMMIT_EDITMSG")
	// Overwriting a file makes ext4 flush it to disk, and creating one does not.
	_ = os.Remove(messagePath)
	if err := os.WriteFile(messagePath, []byte(message), 0o644); err != nil { //nolint:gosec // git's own mode for this file
		return worktree.Commit{}, ledger.Check{}, err
	}
	check, err := g.runGit(logName, "commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file", messagePath)
	// The branch shows whether a commit was made. The exit code does not, because a hook may fail or time out afterwards.
	return worktree.FindChildCommit(g.worktrees.repo, g.state.Branch, g.state.Head), check, err
}

// commitWithoutHooks commits the index with the message in privateGit, which was originalMessage before the
// hooks ran. It does not use git commit, which would run the hooks in git's config outside the sandbox.
func (g *gitRunner) commitWithoutHooks(privateGit *privategit.Dir, originalMessage string) (worktree.Commit, error) {
	message, err := privateGit.ReadMessage()
	if err != nil {
		return worktree.Commit{}, err
	}
	if message != originalMessage {
		message, err = g.worktrees.tree.WithInput(message).RawOutput("stripspace")
		if err != nil {
			return worktree.Commit{}, err
		}
	}
	if message == "" {
		return worktree.Commit{}, errors.New("a hook left the commit message empty")
	}
	return g.worktrees.tree.Commit(g.state.Head, message)
}

// runPrePushHook runs the pre-push hook in the sandbox with stdin as its input.
func (g *gitRunner) runPrePushHook(logName, stdin string) (ledger.Check, error) {
	hooks, err := g.findHooks()
	if err != nil {
		return ledger.Check{}, err
	}
	url, _ := g.worktrees.tree.Output("remote", "get-url", "--push", "--", g.state.Remote)
	argv := hooks.buildArgv("pre-push", stdin)
	check, err := g.runHook(logName, argv, g.state.Remote, privategit.RemoveURLCredentials(url))
	if err != nil || !check.Passed || argv == nil {
		return check, err
	}
	return g.pushLFSObjects(logName)
}

// pushLFSObjects uploads the Git LFS objects of the head commit, if the repository uses LFS.
// It runs in the user's checkout, so that the agent's .lfsconfig cannot choose the server.
func (g *gitRunner) pushLFSObjects(logName string) (ledger.Check, error) {
	objectDirs, _ := os.ReadDir(filepath.Join(g.worktrees.repo.Dir, "lfs", "objects"))
	if program, _ := exec.LookPath("git-lfs"); program == "" || len(objectDirs) == 0 {
		return ledger.Check{Passed: true}, nil
	}
	env := executor.Environment{Dir: g.state.Checkout, Env: g.worktrees.repo.Env}
	return g.programs.runCommand(env, []string{"git", "lfs", "push", "--", g.state.Remote, g.state.Head}, logName)
}

// newForgePusher returns a pusher that runs git and the hook as a lane must. If either fails, it returns errPushRejected.
func (g *gitRunner) newForgePusher(logName string) forge.Pusher {
	pusher := forge.Pusher{
		Remote:       g.state.Remote,
		SkipIfPushed: true,
		RunGit:       func(args ...string) error { return convertPushResult(g.runGit(logName, args...)) },
	}
	if g.programs.isSandboxed() {
		pusher.RunPrePushHook = func(stdin string) error { return convertPushResult(g.runPrePushHook(logName, stdin)) }
	}
	return pusher
}

// errPushRejected means that git push or the pre-push hook failed. The cause is in the log.
var errPushRejected = errors.New("git push failed")

func convertPushResult(check ledger.Check, err error) error {
	if err == nil && !check.Passed {
		return errPushRejected
	}
	return err
}
