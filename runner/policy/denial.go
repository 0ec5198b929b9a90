package policy

import (
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// DenialStop returns the stop that asks the user about the first of checks that failed with an open denial, or nil.
// checks are results on the base commit, where such a failure says nothing about the code.
func DenialStop(lane *ledger.LaneState, checks []ledger.Check) *Stop {
	for _, check := range ledger.FailedChecks(checks) {
		open := slices.DeleteFunc(slices.Clone(check.Denials), func(denial ledger.Denial) bool {
			record, _ := lane.FindDenial(denial)
			return record.Status != ledger.DenialOpen
		})
		if len(open) > 0 {
			detail := fmt.Sprintf("the sandbox denies %s, and %s on the base", ledger.DescribeDenials(open), check.DescribeFailure())
			return &Stop{State: ledger.StateAsking, Reason: ledger.ReasonDenied, Detail: detail}
		}
	}
	return nil
}
