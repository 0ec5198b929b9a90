package policy

import (
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestIterationOutcome_ShelvesRepairThatKeepsSameSecrets(t *testing.T) {
	lane := &ledger.LaneState{
		Prepared:   true,
		Iterations: []ledger.IterationSummary{{N: 1, Outcome: ledger.OutcomeRepairing}},
		LastDetail: ledger.IterationDetail{SecretFingerprints: []string{"a"}},
	}
	for fingerprint, expected := range map[string]ledger.Outcome{"a": ledger.OutcomeShelved, "b": ledger.OutcomeRepairing} {
		it := &ledger.Iteration{
			IterationSummary: ledger.IterationSummary{N: 2, Failure: ledger.FailureUnsafeContent},
			IterationDetail:  ledger.IterationDetail{SecretFingerprints: []string{fingerprint}},
		}
		if actual := IterationOutcome(lane, it); actual != expected {
			t.Errorf("fingerprint %s: outcome %s, expected %s", fingerprint, actual, expected)
		}
	}
}
