package ledger

import "cmp"

// RunsInCheckout reports whether Branch and Worktree are the user's own branch and checkout, which must never be reset
// or removed. Only earlier versions created such lanes. [EventMigrated] gives one its own branch and worktree.
func (s *Spec) RunsInCheckout() bool { return s.Settings.CurrentBranch && s.Branch == s.BaseBranch }

// DeliveryBranch returns the branch on which the user expects the lane's commits, and which the lane pushes.
func (s *Spec) DeliveryBranch() string {
	if s.Settings.CurrentBranch {
		return s.BaseBranch
	}
	return s.Branch
}

// DeliveredCommit returns the latest head commit that is known to have been on the base branch.
func (l *LaneState) DeliveredCommit() string { return cmp.Or(l.FastForwardedCommit, l.BaseCommit) }

// NeedsFastForward reports whether the lane commits to the user's branch, and its head commit has not reached that branch.
// The event that changes Head is therefore also the recorded intent to fast-forward.
func (l *LaneState) NeedsFastForward() bool {
	return l.Settings.CurrentBranch && !l.RunsInCheckout() && l.Head != l.DeliveredCommit()
}

// HeadBranch returns the branch to display for the head commit: [Spec.DeliveryBranch], unless a fast-forward is pending.
func (l *LaneState) HeadBranch() string {
	if l.NeedsFastForward() {
		return l.Branch
	}
	return l.DeliveryBranch()
}

func (l *LaneState) applyMigrated(e Event) {
	l.Spec = *e.Spec
	l.FastForwardedCommit = e.Commit
	l.Prepared = false
	l.Artifacts = nil
	l.MigratedAtIteration = l.LatestIteration().N
}
