package lane

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/worktree"
)

// gatePipeline applies the gates to the staged work of an iteration. A failed gate sets the iteration's Failure and
// Detail, and is not an error.
type gatePipeline struct {
	state     *ledger.LaneState
	recorder  *recorder
	worktrees *worktreeManager
	cleaner   *cleaner
	verifier  *verifier
}

// runGates runs all gates on work. If their commands modify tracked files, as a formatter does, those changes are added
// to work and the gates run a second time, so that the tree that is committed is the tree that passed.
func (g *gatePipeline) runGates(it *ledger.Iteration, work *worktree.Snapshot) error {
	modified, err := g.runGatesOnce(it, *work)
	if err != nil || it.Failure != "" || len(modified) == 0 {
		return err
	}
	*work, err = g.worktrees.tree.StageTracked(g.state.Head)
	if err != nil {
		return err
	}
	modified, err = g.runGatesOnce(it, *work)
	if err != nil || it.Failure != "" || len(modified) == 0 {
		return err
	}
	setFailure(it, ledger.FailureVerify, "each run of the verify commands changes "+formatPaths(modified)+
		", so the verified tree differs from the tree that would be committed")
	return nil
}

// runGatesOnce runs each gate once, and returns the tracked files that the commands modified.
func (g *gatePipeline) runGatesOnce(it *ledger.Iteration, work worktree.Snapshot) (modified []string, err error) {
	it.Checks = nil
	it.Tree = work.Tree
	it.Size = git.SumChanges(work.Changes)
	if err := g.runStaticGates(it, work); err != nil || it.Failure != "" {
		return nil, err
	}
	if len(g.state.Settings.Verify) == 0 && g.state.Settings.Metric == "" {
		// No command runs, so no clean-up is needed. The call only flags the iteration as unverified.
		return nil, g.runCommandGates(it)
	}
	// Recording the tree lets recovery find the work even if a command deletes it and the process then crashes.
	if err := g.recorder.recordEvent(ledger.Event{Type: ledger.EventAgentExited, Iteration: it}); err != nil {
		return nil, err
	}
	startedAt := time.Now()
	runErr := g.runCommandGates(it)
	if isUnexpected(runErr) {
		return nil, runErr
	}
	modified, err = g.cleaner.cleanAfterGates(it, work, startedAt)
	return modified, cmp.Or(err, runErr)
}

// runStaticGates applies the gates that only read the changes. The first failure is the one that is reported.
func (g *gatePipeline) runStaticGates(it *ledger.Iteration, work worktree.Snapshot) error {
	tree := g.worktrees.tree
	violation, err := gate.CheckScope(tree.Git, g.state.Settings.Contract, g.state.BaseCommit, work.Tree, work.Changes)
	if err != nil {
		return err
	}
	if violation != "" {
		setFailure(it, ledger.FailureScopeViolation, violation)
		return nil
	}
	unsafeContent := gate.CheckUnsafeContent(tree.Git, g.state.Head, work.Changes, g.state.ListFalseMatches())
	it.SecretFingerprints = unsafeContent.Fingerprints
	// This runs even after a failure, because it protects submodule commits from the rollback.
	unpublished, err := tree.SaveUnpublishedSubmodules(work.Changes)
	if err != nil {
		return err
	}
	withMarkers := gate.FindConflictMarkers(tree.Git, g.state.Head, g.state.LandingConflict)
	switch {
	case unsafeContent.Problem != "":
		setFailure(it, ledger.FailureUnsafeContent, unsafeContent.Problem)
	case len(unpublished) > 0:
		setFailure(it, ledger.FailureUnsafeContent, "the submodule "+formatPaths(unpublished)+" is at a commit that is on none of its remotes; "+
			"the commit is saved under refs/nightlane in the submodule, so check out the submodule's previous commit")
	case len(withMarkers) > 0:
		setFailure(it, ledger.FailureMergeConflict, "conflict markers remain in "+formatPaths(withMarkers))
	default:
		it.Detail = ""
	}
	it.Flags = gate.DetectTampering(tree.Git, g.state.Settings, g.state.Head, work.Tree, work.Changes)
	return nil
}

// runCommandGates runs the verify commands, and then the metric command if they pass.
func (g *gatePipeline) runCommandGates(it *ledger.Iteration) error {
	result, err := g.verifier.verifyWork(it.N)
	it.Checks = result.Checks
	it.Flags = slices.Concat(result.Flags(), it.Flags)
	if result.BlockingFailure != "" {
		setFailure(it, ledger.FailureVerify, result.BlockingFailure)
	}
	if err != nil || it.Failure != "" || g.state.Settings.Metric == "" {
		return err
	}
	return g.runMetricGate(it)
}

// runMetricGate fails the iteration unless the metric improves on its best value so far.
func (g *gatePipeline) runMetricGate(it *ledger.Iteration) error {
	best := g.state.BestMetric()
	value, problem, err := g.verifier.measureMetric(it.N)
	it.Metric = value
	switch {
	case problem != "":
		setFailure(it, ledger.FailureMetricWorse, problem)
	case value != nil && best != nil && !g.state.Settings.IsBetterMetric(*value, *best):
		setFailure(it, ledger.FailureMetricWorse, fmt.Sprintf("the metric was %g, which does not improve on %g", *value, *best))
	}
	return err
}

// requestConfirmation asks the user to confirm changes to highRiskPaths. It returns a [stopError] that leaves the
// iteration unfinished and its work staged.
func (g *gatePipeline) requestConfirmation(it *ledger.Iteration, highRiskPaths []string) error {
	question := fmt.Sprintf("Iteration %d (%s) changes high-risk paths: %s. Commit the iteration? Otherwise it is shelved.",
		it.N, it.Result.Summary, formatPaths(highRiskPaths))
	if err := g.recorder.recordEvent(ledger.Event{Type: ledger.EventConfirmationRequested, Iteration: it, Text: question}); err != nil {
		return err
	}
	return newStopError(&policy.Stop{State: ledger.StateAsking, Detail: question})
}
