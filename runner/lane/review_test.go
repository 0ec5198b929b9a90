package lane

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestDescribeSkippedReview_DoesNotSuggestResume(t *testing.T) {
	review := ledger.AuxiliaryCall{Detail: "signed out"}
	for failure, expected := range map[ledger.Failure]string{ledger.FailureBudget: "budget", ledger.FailureAuth: "signed out"} {
		actual := describeSkippedReview(review, newFailureError(failure, "fix the cause, then resume"))
		if !strings.Contains(actual, expected) || strings.Contains(actual, "resume") {
			t.Errorf("description of %s = %q, expected %q and no advice to resume", failure, actual, expected)
		}
	}
}
