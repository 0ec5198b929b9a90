// Package status has the read models that the commands, the workstation and the crew display:
// a lane, the inbox, the totals, the report and the audit. Nothing in it changes a lane.
package status

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// LaneRef identifies a lane. It is comparable, and unique across repositories.
type LaneRef struct {
	// Host is the name of the host that stores the lane. A host is one repository on one machine.
	Host string
	ID   string
}

// Lane is a snapshot of a lane: its ledger state, and what git reports about its commits.
type Lane struct {
	ledger.LaneState
	Ref LaneRef
	// Files reads the lane's record files through its host.
	Files fs.FS
	// RecordsDir is the directory of those files on the host. It is for display only.
	RecordsDir string
	// LedgerErr is set if the ledger could not be read to its end. State is then failed.
	LedgerErr error
	// LandedIterations are the numbers of the iterations whose changes are on a target branch, in ascending order.
	LandedIterations []int
	// RefsVersion changes whenever a target branch may have moved.
	RefsVersion string
	// BaseTip is the current commit of the base branch. It is set only in lists of lanes.
	BaseTip string
}

// StatusDetail returns why the lane ended, waits or is paused, or else its current step.
// The result is empty while the agent runs.
func (l Lane) StatusDetail() string {
	switch {
	case l.State == ledger.StateWaiting:
		return fmt.Sprintf("until %s: %s", l.WakeAt.Local().Format("Mon 15:04:05"), l.Detail)
	case l.Detail != "":
		return l.Detail
	case l.Stopping && l.CurrentStep.IsZero():
		return "stops after this iteration"
	}
	return l.StepText
}

// HasLanded reports whether the changes of iteration n are on a target branch.
func (l *Lane) HasLanded(n int) bool {
	if _, found := slices.BinarySearch(l.LandedIterations, n); found {
		return true
	}
	if n < 1 || n > len(l.Iterations) || !l.Iterations[n-1].IsOnBranch() {
		return false
	}
	// A branch expires only after all of its commits have landed.
	if l.Expired {
		return true
	}
	// A merged pull request contains every commit up to MergedCommit.
	return l.MergedCommit != "" && slices.ContainsFunc(l.Iterations[n-1:], func(it ledger.IterationSummary) bool {
		return it.Commit == l.MergedCommit
	})
}

// UnlandedCount returns the number of the lane's commits that are on no target branch.
func (l *Lane) UnlandedCount() (count int) {
	for i := range l.Iterations {
		if it := &l.Iterations[i]; it.IsOnBranch() && !l.HasLanded(it.N) {
			count++
		}
	}
	return count
}

// LandedCountAfter returns the number of landed commits that a rewind to iteration n would remove from the lane's branch.
func (l *Lane) LandedCountAfter(n int) (count int) {
	for i := n; i < len(l.Iterations); i++ {
		if it := &l.Iterations[i]; it.IsOnBranch() && l.HasLanded(it.N) {
			count++
		}
	}
	return count
}

// AllCommitsLanded reports whether the lane has at least one commit, and no unlanded commit.
func (l *Lane) AllCommitsLanded() bool { return l.UnlandedCount() == 0 && len(l.Commits()) > 0 }

// IsFullyLanded reports whether the lane completed its work and every commit has landed.
// The lane's backlog item can then be checked off.
func (l Lane) IsFullyLanded() bool {
	completed := l.State == ledger.StateDone ||
		l.Reason == ledger.Reason(ledger.FailureMergeConflict) ||
		l.Reason == ledger.Reason(ledger.FailureReviewRejected)
	return completed && l.AllCommitsLanded()
}

// CommitRange is a pair of commits to compare.
type CommitRange struct{ From, To string }

// CommitRange returns the range of all of the lane's commits.
func (l Lane) CommitRange() CommitRange { return CommitRange{From: l.BaseCommit, To: l.Head} }

// IterationRange returns the range of the commit or the shelf of an iteration.
func IterationRange(it *ledger.IterationSummary) CommitRange {
	to := it.Commit
	if to == "" {
		to = it.Shelf
	}
	return CommitRange{From: to + "^", To: to}
}
