package landing

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

// ResolveDependentBase returns the base commit for a lane that starts after predecessors. That is the
// tip of branch, or base if branch does not exist, combined with the unlanded work of each predecessor.
func ResolveDependentBase(repo git.Repo, branch, base string, predecessors ...*ledger.LaneState) (string, error) {
	tip := cmp.Or(repo.ResolveCommit(git.HeadsPrefix+branch), base)
	for _, lane := range predecessors {
		if containsLaneWork(repo, tip, lane) {
			continue
		}
		if len(predecessors) == 1 || repo.IsAncestor(tip, lane.Head) {
			tip = lane.Head
			continue
		}
		var err error
		tip, err = mergePredecessor(repo, tip, lane)
		if err != nil {
			return "", err
		}
	}
	return tip, nil
}

// containsLaneWork reports whether tip contains the lane's commits, or the lane was landed by cherry-pick or squash.
// A merged pull request does not count, because the local branch may not have been updated since.
func containsLaneWork(repo git.Repo, tip string, lane *ledger.LaneState) bool {
	if lane.Expired || repo.IsAncestor(lane.Head, tip) {
		return true
	}
	return lane.MergedCommit == "" && len(ListLanded(repo, lane)) >= len(lane.Commits())
}

func mergePredecessor(repo git.Repo, tip string, lane *ledger.LaneState) (string, error) {
	merge, err := mergeCommits(repo.WithoutHooks(), tip, lane.Head)
	if err != nil {
		return "", err
	}
	if !merge.clean {
		return "", fmt.Errorf("%s conflicts with the base or with another dependency in %s; land %[1]s first",
			lane.ID, strings.Join(merge.conflictFiles(), ", "))
	}
	return repo.WithInput("Merge lane "+lane.ID+"\n").Output("commit-tree", "--no-gpg-sign", "-p", tip, "-p", lane.Head, merge.tree)
}
