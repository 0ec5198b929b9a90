package policy

import "github.com/nightlane/nightlane/runner/ledger"

// Dependency is the status of a lane from the perspective of work that must start after it.
type Dependency int

// The values of [Dependency].
const (
	// DependencyMet means that the lane met its goal, so dependent work can start from its head commit.
	DependencyMet Dependency = iota + 1
	// DependencyActive means that the lane has a process.
	DependencyActive
	// DependencyAsking means that the lane continues once the user answers its question.
	DependencyAsking
	// DependencyBlocked means that the lane ended or crashed without meeting its goal.
	DependencyBlocked
)

// DependencyStatus returns whether work that comes after predecessor can start.
func DependencyStatus(predecessor *ledger.LaneState) Dependency {
	switch {
	case predecessor.IsGoalMet():
		return DependencyMet
	case predecessor.State.IsActive():
		return DependencyActive
	case predecessor.State == ledger.StateAsking:
		return DependencyAsking
	default:
		return DependencyBlocked
	}
}
