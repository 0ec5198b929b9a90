package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// maxRebases is the number of times that a lane redoes its work on a changed base before the user must land it.
const maxRebases = 3

// WarningKind identifies a reason not to land a lane's work.
type WarningKind int

// The kinds of [Warning].
const (
	WarningGoalNotMet       WarningKind = iota + 1
	WarningShelved                      // sets Iteration and Failure
	WarningFlagged                      // sets Flag
	WarningNotReviewed                  // reviews are enabled, and the head commit has none
	WarningNotApproved                  // sets Verdict
	WarningBaseNotOnTarget              // sets Branch
	WarningManualCommits                // the user moved the lane's branch
	WarningUnverifiedResult             // the user skipped verification of the landing
)

// Warning is a reason not to land a lane's work. Kind determines which other fields are set.
type Warning struct {
	Kind      WarningKind
	Iteration int
	Failure   ledger.Failure
	Flag      ledger.Flag
	Verdict   ledger.Verdict
	Branch    string
}

// String returns the warning as a clause.
func (w Warning) String() string {
	switch w.Kind {
	case WarningGoalNotMet:
		return "the goal is not met"
	case WarningShelved:
		return fmt.Sprintf("iteration %d was shelved (%s)", w.Iteration, w.Failure)
	case WarningFlagged:
		return fmt.Sprintf("the work is flagged %q", w.Flag.Label())
	case WarningNotReviewed:
		return "the last commit was not reviewed"
	case WarningNotApproved:
		return fmt.Sprintf("the reviewer's verdict is %q", w.Verdict.Label())
	case WarningBaseNotOnTarget:
		return "the lane is based on commits that are not on " + w.Branch
	case WarningManualCommits:
		return "the lane's branch has commits that passed no gate"
	case WarningUnverifiedResult:
		return "the result was not verified"
	}
	return ""
}

// JoinWarnings formats warnings with separator between them.
func JoinWarnings(warnings []Warning, separator string) string {
	clauses := make([]string, len(warnings))
	for i, warning := range warnings {
		clauses[i] = warning.String()
	}
	return strings.Join(clauses, separator)
}

// LandingWarnings returns the reasons not to land the given iterations, or the whole lane if none is given.
func LandingWarnings(lane *ledger.LaneState, iterations ...int) []Warning {
	var warnings []Warning
	var flags []ledger.Flag
	if len(iterations) == 0 {
		flags = lane.Flags()
		if evidence, found := lane.HeadEvidence(); !found || len(evidence.Missing) > 0 {
			warnings = append(warnings, Warning{Kind: WarningGoalNotMet})
		}
	}
	for _, n := range iterations {
		it, _ := lane.Iteration(n)
		flags = append(flags, it.Flags...)
		if it.Outcome == ledger.OutcomeShelved {
			warnings = append(warnings, Warning{Kind: WarningShelved, Iteration: n, Failure: it.Failure})
		}
	}
	slices.Sort(flags)
	for _, flag := range slices.Compact(flags) {
		warnings = append(warnings, Warning{Kind: WarningFlagged, Flag: flag})
	}

	verdict := lane.HeadVerdict()
	switch {
	case lane.Settings.Review == config.ReviewOff || verdict.IsApproval():
		return warnings
	case verdict == "":
		return append(warnings, Warning{Kind: WarningNotReviewed})
	default:
		return append(warnings, Warning{Kind: WarningNotApproved, Verdict: verdict})
	}
}

// AutoLandingWarnings returns the reasons why a lane must not merge itself into its base branch. It is stricter than
// [LandingWarnings] because no user confirms the merge. baseIsOnTarget is set if that branch contains lane.BaseCommit.
func AutoLandingWarnings(lane *ledger.LaneState, baseIsOnTarget bool) []Warning {
	warnings := LandingWarnings(lane)
	if !baseIsOnTarget {
		warnings = append(warnings, Warning{Kind: WarningBaseNotOnTarget, Branch: lane.BaseBranch})
	}
	if lane.HasManualCommits {
		warnings = append(warnings, Warning{Kind: WarningManualCommits})
	}
	return warnings
}

// HasWorkToLand reports whether a lane that ends with stop has met its goal with at least one commit.
func HasWorkToLand(lane *ledger.LaneState, stop *Stop) bool {
	return stop.Reason == ledger.ReasonGoalMet && lane.Head != lane.BaseCommit
}

// RebaseStopCondition returns nil if the lane may redo its work on the new base to fix conflict, and otherwise its stop.
func RebaseStopCondition(lane *ledger.LaneState, conflict ledger.LandingConflict) *Stop {
	if lane.RebaseCount < maxRebases && lane.LimitReached() == "" && !lane.Stopping {
		return nil
	}
	// The detail remains after the user lands the lane, so it names no command. The lane's next actions suggest that.
	detail := fmt.Sprintf("the goal is met, but %s, so the lane was not landed automatically", conflict.Problem)
	return NewFailureStop(ledger.FailureMergeConflict, detail)
}
