package policy_test

import (
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

func TestDenialStop_RequiresFailureWithOpenDenial(t *testing.T) {
	denials := []ledger.Denial{{Kind: ledger.DenialHost, Target: "localhost:5432"}}
	for name, tc := range map[string]struct {
		check    ledger.Check
		status   ledger.DenialStatus
		expected bool
	}{
		"open":              {ledger.Check{Denials: denials}, ledger.DenialOpen, true},
		"dismissed":         {ledger.Check{Denials: denials}, ledger.DenialDismissed, false},
		"allowed":           {ledger.Check{Denials: denials}, ledger.DenialAllowed, false},
		"passed":            {ledger.Check{Denials: denials, Passed: true}, ledger.DenialOpen, false},
		"unrelated failure": {ledger.Check{}, ledger.DenialOpen, false},
	} {
		lane := &ledger.LaneState{Denials: []ledger.DenialRecord{{Denial: denials[0], Status: tc.status}}}
		if stop := policy.DenialStop(lane, []ledger.Check{tc.check}); (stop != nil) != tc.expected {
			t.Errorf("%s: stop = %v, expected a stop: %v", name, stop, tc.expected)
		}
	}
}
