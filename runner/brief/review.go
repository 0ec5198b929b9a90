package brief

import (
	"fmt"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

// Limits on the changes that a brief shows. The reviewer can read the remainder in the worktree.
const (
	maxReviewDiffBytes   = 160 << 10
	maxProgressDiffBytes = 40 << 10
	maxDiffStatBytes     = 12 << 10
	maxListedCommits     = 200
)

// reviewData is the input of review.md.tmpl and progress.md.tmpl.
// It omits the working agent's description of its changes, so that the review is independent.
type reviewData struct {
	contractData
	Commits []ledger.IterationSummary
	// DiffStat covers the whole lane. Diff starts at the commit DiffBase.
	DiffBase, DiffStat, Diff string
	IsDiffTruncated          bool
}

// changeSelection selects the part of a lane's changes that a brief shows.
type changeSelection struct {
	diffBase     string
	maxCommits   int
	maxDiffBytes int
}

// RenderReview renders the brief of a review of all the lane's changes.
func RenderReview(repo git.Git, lane *ledger.LaneState, goal string) ([]byte, error) {
	return renderWithChanges("review", repo, lane, goal, changeSelection{
		diffBase:     findReviewBase(repo, lane),
		maxCommits:   maxListedCommits,
		maxDiffBytes: maxReviewDiffBytes,
	})
}

// RenderProgress renders the brief of a progress check on the lane's last commitCount commits.
func RenderProgress(repo git.Git, lane *ledger.LaneState, goal string, commitCount int) ([]byte, error) {
	return renderWithChanges("progress", repo, lane, goal, changeSelection{
		diffBase:     lastN(lane.Commits(), commitCount)[0] + "^",
		maxCommits:   min(4*commitCount, maxListedCommits),
		maxDiffBytes: maxProgressDiffBytes,
	})
}

// findReviewBase returns the commit from which the lane's changes are reviewed. If the user has merged
// the base branch into the lane, that is the merge base, so that the diff omits the merged commits.
func findReviewBase(repo git.Git, lane *ledger.LaneState) string {
	if lane.Settings.CurrentBranch {
		return lane.BaseCommit
	}
	mergeBase, _ := repo.Output("merge-base", git.HeadsPrefix+lane.BaseBranch, lane.Head)
	if mergeBase == "" || mergeBase == lane.Head || !repo.IsAncestor(lane.BaseCommit, mergeBase) {
		return lane.BaseCommit
	}
	return mergeBase
}

func renderWithChanges(name string, repo git.Git, lane *ledger.LaneState, goal string, selection changeSelection) ([]byte, error) {
	stat, err := repo.Output("diff-tree", "-r", "-M", "--stat=200", "--summary", lane.BaseCommit, lane.Head, "--")
	if err != nil {
		return nil, fmt.Errorf("read the diffstat of lane %s: %w", lane.ID, err)
	}
	diff, err := repo.Output("diff-tree", "-r", "-M", "-p", "--no-ext-diff", "--no-textconv", selection.diffBase, lane.Head, "--")
	if err != nil {
		return nil, fmt.Errorf("read the diff of lane %s: %w", lane.ID, err)
	}
	var commits []ledger.IterationSummary
	for _, iteration := range lane.Iterations {
		if iteration.IsOnBranch() {
			commits = append(commits, iteration)
		}
	}
	return render(name, reviewData{
		contractData:    contractData{Lane: lane, Goal: goal},
		Commits:         lastN(commits, selection.maxCommits),
		DiffBase:        selection.diffBase,
		DiffStat:        text.Head(stat, maxDiffStatBytes),
		Diff:            secrets.Redact(text.Clean(text.Head(diff, selection.maxDiffBytes))),
		IsDiffTruncated: len(diff) > selection.maxDiffBytes,
	})
}

// lastN returns the last n elements of items, or all of them if there are fewer.
func lastN[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }
