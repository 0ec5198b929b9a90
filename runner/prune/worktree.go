package prune

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/worktree"
)

// pruneLane decides on the worktree or the archives of lane, and applies the decision unless this is a dry run.
// The decision is empty if the lane has nothing to prune.
func (p pruner) pruneLane(ctx context.Context, lane *status.Lane) Result {
	result := Result{Lane: lane.ID, Path: lane.Worktree}
	apply := func() error { return p.runner.Archive(ctx, lane.ID) }
	_, statErr := os.Lstat(lane.Worktree)
	switch {
	case lane.LedgerErr != nil:
		result.Decision, result.Reason = DecisionKeep, "the ledger cannot be read"
	case statErr == nil && !lane.RunsInCheckout():
		var modifiedAt time.Time
		result.Size, modifiedAt = measureDir(lane.Worktree)
		result.Decision, result.Reason = p.decideWorktree(lane, modifiedAt)
	case lane.IsArchived():
		var deletion refDeletion
		result, deletion = p.decideArchives(lane)
		apply = func() error { return p.deleteRefs(lane, deletion) }
	case lane.State.IsTerminal() && lane.UnlandedCount() == 0 && time.Since(lane.UpdatedAt) > minIdleDuration:
		result.Decision, result.Reason = DecisionRemove, "the lane has no worktree, and nothing to land"
	}
	if p.DryRun || result.Decision == "" || result.Decision == DecisionKeep {
		return result
	}
	if err := apply(); err != nil {
		result.markFailed(err)
	}
	return result
}

// decideWorktree decides on the existing worktree of lane, whose latest file changed at modifiedAt.
func (p pruner) decideWorktree(lane *status.Lane, modifiedAt time.Time) (decision Decision, reason string) {
	idleDuration := min(time.Since(modifiedAt), time.Since(lane.UpdatedAt))
	switch {
	case lane.State.IsActive() || lane.State == ledger.StateAsking:
		return DecisionKeep, "the lane is " + string(lane.State)
	case !worktree.IsOwnedBy(p.repo.CommonDir, lane.Worktree, lane.Branch):
		return DecisionKeep, "the directory is not this lane's worktree"
	case p.workingDirs.AnyUnder(lane.Worktree):
		return DecisionKeep, "a process is using the worktree"
	case idleDuration < minIdleDuration:
		return DecisionKeep, fmt.Sprintf("modified %s ago", text.FormatDuration(idleDuration))
	}
	// After a crash, the worktree's .git file may still name the private git directory.
	gitDir := worktree.FindGitDir(p.repo.CommonDir, lane.Worktree)
	tree := worktree.New(git.New(lane.Worktree), gitDir, lane.Branch, p.runner.Store().LaneDir(lane.ID))
	tree.Artifacts = lane.Artifacts
	if err := tree.CheckArchivable(p.rules.MaxFileBytes()); err != nil {
		return DecisionKeep, text.SingleLine(err.Error(), 300)
	}
	uncommittedCount := worktree.CountUncommitted(p.repo.CommonDir, lane.Worktree, lane.Artifacts)
	switch {
	case uncommittedCount > 0 && !p.rules.ArchiveDirty:
		return DecisionKeep, "the worktree has uncommitted work, and worktrees.archive_dirty is off"
	case uncommittedCount > 0:
		return DecisionArchive, "the worktree has " + text.Pluralize(uncommittedCount, "uncommitted file")
	case p.hasUnlandedCommits(lane, tree.ResolveCommit("HEAD")):
		return DecisionArchive, "the branch has commits that have not landed"
	}
	return DecisionRemove, "the worktree is clean, with nothing to land"
}

// hasUnlandedCommits reports whether tip contains a commit, of the lane or of the user, that is on no target branch.
// It reports true if git fails.
func (p pruner) hasUnlandedCommits(lane *status.Lane, tip string) bool {
	args := []string{"rev-list", "--ignore-missing", tip, "^" + lane.BaseCommit}
	if lane.BaseBranch != "" {
		args = append(args, "^"+git.HeadsPrefix+lane.BaseBranch)
	}
	output, err := p.repo.Output(append(args, "--")...)
	if err != nil {
		return true
	}
	unlanded := map[string]bool{}
	for commit := range strings.FieldsSeq(output) {
		unlanded[commit] = true
	}
	for _, it := range lane.Iterations {
		if lane.HasLanded(it.N) {
			delete(unlanded, it.Commit)
		}
	}
	return len(unlanded) > 0
}
