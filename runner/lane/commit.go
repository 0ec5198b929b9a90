package lane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

// committer commits the work of an iteration that has passed the gates.
type committer struct {
	state     *ledger.LaneState
	dir       store.LaneDir
	recorder  *recorder
	worktrees *worktreeManager
	gates     *gatePipeline
	git       *gitRunner
}

// commitIteration commits work with the repository's hooks. It sets it.Commit, or else it.Failure.
func (c *committer) commitIteration(it *ledger.Iteration, work worktree.Snapshot) error {
	if err := c.recorder.recordEvent(ledger.Event{Type: ledger.EventCommitStarted, Iteration: it}); err != nil {
		return err
	}
	commit, check, err := c.git.commitIndex(store.CommitLogName(it.N), formatCommitMessage(c.state, it))
	if err != nil {
		return err
	}
	killpoint.After("git commit")
	if err := c.worktrees.saveConfinedWork(it.N); err != nil {
		return err
	}
	if commit.Tree == work.Tree {
		it.Commit = commit.ID
		return nil
	}
	if commit.ID != "" {
		return c.verifyRewrittenCommit(it, commit.ID, commit.Tree)
	}
	if output := store.ReadExcerpt(c.dir.Path(check.Log), logExcerptBytes); store.IsDiskFullMessage(output) {
		return fmt.Errorf("git commit: %s", output)
	}
	check.Command = "git commit"
	check.Passed = false
	it.Checks = append(it.Checks, check)
	setFailure(it, ledger.FailureCommitRejected, check.DescribeFailure())
	return c.worktrees.resetHead(it.N)
}

// verifyRewrittenCommit handles a commit whose tree a hook has changed. It removes commit from the branch,
// and restores it only if tree also passes the gates.
func (c *committer) verifyRewrittenCommit(it *ledger.Iteration, commit, tree string) error {
	branchRef := git.HeadsPrefix + c.state.Branch
	if err := c.worktrees.tree.Run("update-ref", branchRef, c.state.Head, commit); err != nil {
		return err
	}
	originalTree := it.Tree
	work, err := c.worktrees.tree.StageTracked(c.state.Head)
	if err != nil {
		return err
	}
	if err := c.gates.runGates(it, &work); err != nil || it.Failure != "" {
		return err
	}
	if work.Tree != tree {
		setFailure(it, ledger.FailureCommitRejected, "a commit hook rewrote files, and the resulting commit differs from the tree that passed the gates")
		return nil
	}
	hookChanges, err := c.worktrees.repo.DiffTrees(originalTree, tree)
	if err != nil {
		return err
	}
	if highRiskPaths := gate.HighRiskPaths(c.state.Settings.Contract, hookChanges); len(highRiskPaths) > 0 {
		return c.gates.requestConfirmation(it, highRiskPaths)
	}
	if err := c.recorder.recordEvent(ledger.Event{Type: ledger.EventCommitStarted, Iteration: it}); err != nil {
		return err
	}
	it.Commit = commit
	return c.worktrees.tree.Run("update-ref", branchRef, commit, c.state.Head)
}

// formatCommitMessage returns the subject, the list of changes that do not repeat the subject, and the trailers.
func formatCommitMessage(state *ledger.LaneState, it *ledger.Iteration) string {
	result := it.Result
	paragraphs := []string{state.Settings.FormatSubject(state.ID, it.N, result.Type, result.Summary)}
	changes := slices.DeleteFunc(slices.Clone(result.Changes), func(change string) bool { return change == result.Summary })
	if len(changes) > 0 {
		paragraphs = append(paragraphs, "- "+strings.Join(changes, "\n- "))
	}
	paragraphs = append(paragraphs, git.FormatTrailers(state.ID, it.N))
	return strings.Join(paragraphs, "\n\n") + "\n"
}
