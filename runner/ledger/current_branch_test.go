package ledger_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestCurrentBranch_DerivedState(t *testing.T) {
	type derivedState struct {
		runsInCheckout, needsFastForward bool
		deliveryBranch, headBranch       string
	}
	const ownBranch = "nightlane/1-trim"
	for name, test := range map[string]struct {
		currentBranch               bool
		branch, head, fastForwarded string
		expected                    derivedState
	}{
		"ordinary lane":        {false, ownBranch, "one", "", derivedState{false, false, ownBranch, ownBranch}},
		"no commit":            {true, ownBranch, "base", "", derivedState{false, false, "main", "main"}},
		"first commit pending": {true, ownBranch, "one", "", derivedState{false, true, "main", ownBranch}},
		"commit delivered":     {true, ownBranch, "one", "one", derivedState{false, false, "main", "main"}},
		"later commit pending": {true, ownBranch, "two", "one", derivedState{false, true, "main", ownBranch}},
		"not migrated":         {true, "main", "one", "", derivedState{true, false, "main", "main"}},
	} {
		lane := ledger.LaneState{
			Spec: ledger.Spec{BaseBranch: "main", BaseCommit: "base", Branch: test.branch},
			Head: test.head, FastForwardedCommit: test.fastForwarded,
		}
		lane.Settings.CurrentBranch = test.currentBranch
		actual := derivedState{lane.RunsInCheckout(), lane.NeedsFastForward(), lane.DeliveryBranch(), lane.HeadBranch()}
		if actual != test.expected {
			t.Errorf("%s: actual %+v, expected %+v", name, actual, test.expected)
		}
	}
}
