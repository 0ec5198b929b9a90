package landing

import (
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// FastForward moves the lane's base branch, and the checkout of that branch if there is one, to the lane's head commit.
// It succeeds without effect if the branch already has the lane's work. After an error, nothing was changed.
// A fast-forward is not a landing: it has no record in the journal, and cannot be undone.
func FastForward(repo git.Repo, lane *ledger.LaneState) error {
	// Read the branch under the lock, because the move script of a killed process may still be running.
	lock, err := store.New(repo.CommonDir).Lock(moveLockName)
	if err != nil {
		return err
	}
	defer lock.File.Close()
	branch := lane.BaseBranch
	tip := repo.ResolveCommit(git.HeadsPrefix + branch)
	switch {
	case tip == "":
		return fmt.Errorf("the branch %s no longer exists", branch)
	case tip == lane.Head:
		return nil
	case repo.IsAncestor(tip, lane.Head):
		if delivered := lane.DeliveredCommit(); tip != delivered && !repo.IsAncestor(delivered, tip) {
			return fmt.Errorf("%s was reset, and a fast-forward would restore the commits that the reset removed", branch)
		}
	case repo.IsAncestor(lane.Head, tip) || hasAllCommits(repo, lane, branch):
		return nil
	default:
		return fmt.Errorf("%s has commits that the lane lacks", branch)
	}
	checkout, err := checkTarget(repo, branch, tip, lane.Head)
	// If the checkout has the commit's content staged already, no file needs an update, and checkout is "".
	if err != nil && !isStagedInCheckout(repo, branch, lane.Head) {
		return err
	}
	return applyMove(repo, Record{Branch: branch, From: tip, To: lane.Head}, checkout, lock, "fast-forward to lane "+lane.ID)
}

// isStagedInCheckout reports whether branch is checked out, with no merge in progress, and the index there equals commit.
func isStagedInCheckout(repo git.Repo, branch, commit string) bool {
	checkout := git.New(repo.FindCheckout(branch)).WithoutHooks()
	return checkout.Dir != "" && !checkout.IsMerging() && checkout.Run("diff-index", "--cached", "--quiet", commit, "--") == nil
}

// hasAllCommits reports whether the local branch has a pick or a squash of every commit up to the lane's head commit.
func hasAllCommits(repo git.Repo, lane *ledger.LaneState, branch string) bool {
	commits := lane.Commits()
	if len(commits) == 0 || !lane.IsHead(commits[len(commits)-1]) {
		return false
	}
	landed, _ := findLanded(repo.WithoutHooks(), []string{git.HeadsPrefix + branch}, []*ledger.LaneState{lane})
	return !slices.ContainsFunc(lane.Iterations, func(it ledger.IterationSummary) bool {
		return it.IsOnBranch() && !slices.Contains(landed[lane.ID], it.N)
	})
}
