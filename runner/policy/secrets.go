package policy

import (
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// CanRestoreShelf reports whether the lane's next step is to commit work that was shelved for a confirmed false match.
// That needs a clean worktree, but no agent call, so no limit forbids it.
func CanRestoreShelf(lane *ledger.LaneState) bool {
	return lane.FindConfirmedShelf() > 0 && !lane.HasUnfinishedWork() && lane.InitialTree == "" && !lane.Stopping
}

// keepsSameSecrets reports whether it is a repair that left all secrets in place. The agent then
// considers them false matches, which only the user can decide, so another repair would be wasted.
func keepsSameSecrets(lane *ledger.LaneState, it *ledger.Iteration) bool {
	last := lane.LastFinished()
	return len(it.SecretFingerprints) > 0 && last.Outcome == ledger.OutcomeRepairing && slices.Equal(last.SecretFingerprints, it.SecretFingerprints)
}
