package lane

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

// restoreConfirmedShelves passes the work that was shelved for a confirmed false match through the gates again.
func (r *iterationRunner) restoreConfirmedShelves() error {
	for policy.CanRestoreShelf(r.state) {
		shelved, err := r.state.ReadIteration(r.state.FindConfirmedShelf())
		if err != nil {
			return err
		}
		if err := r.restoreIteration(shelved); err != nil {
			return err
		}
	}
	return nil
}

// restoreIteration runs an iteration in which the changes of shelved take the place of the agent's call.
func (r *iterationRunner) restoreIteration(shelved ledger.Iteration) error {
	it := &ledger.Iteration{
		IterationSummary: ledger.IterationSummary{
			N: len(r.state.Iterations) + 1, Role: ledger.RoleWork, Agent: shelved.Agent, StartedAt: time.Now().UTC(), Uncounted: true,
		},
		IterationDetail: ledger.IterationDetail{Model: shelved.Model, StartCommit: r.state.Head, Result: shelved.Result, RestoredFrom: shelved.N},
	}
	it.Result.Question = ledger.Question{}
	// Whether the goal is met is the latest iteration's claim.
	it.Result.Done = r.state.LastFinished().Result.Done
	if err := r.recorder.recordEvent(ledger.Event{Type: ledger.EventIterationStarted, Iteration: it}); err != nil {
		return err
	}
	return r.runWithShelveOnStop(it, func() error {
		if err := r.checkoutShelvedChanges(shelved); err != nil {
			setFailure(it, ledger.FailureMergeConflict, fmt.Sprintf("the user confirmed the false match of iteration %d, but its work "+
				"cannot be applied and must be redone: %v; the work is at %s", shelved.N, err, shelved.Shelf))
		}
		if err := r.recorder.recordEvent(ledger.Event{Type: ledger.EventAgentExited, Iteration: it}); err != nil {
			return err
		}
		return r.handleAgentResult(it)
	})
}

// checkoutShelvedChanges merges the changes of shelved into the worktree, which keeps any changes from outside the lane.
func (r *iterationRunner) checkoutShelvedChanges(shelved ledger.Iteration) error {
	tree := r.worktrees.tree
	current, err := tree.Stage(r.state.Head)
	if err != nil {
		return err
	}
	merged, err := landing.MergeTrees(r.worktrees.repo, shelved.StartCommit, current.Tree, shelved.Tree)
	if err != nil {
		return err
	}
	if err := tree.CheckIgnoredOverwrite(current.Tree, merged); err != nil {
		return err
	}
	return tree.CheckoutTree(merged)
}
