package brief

import (
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestDeniedAccess_OmitsToolWithSingleRefusedCalls(t *testing.T) {
	lane := &ledger.LaneState{Denials: []ledger.DenialRecord{
		{Denial: ledger.Denial{Kind: ledger.DenialTool, Target: "Bash", Class: ledger.ClassCLIRule}, Status: ledger.DenialOpen},
		{Denial: ledger.Denial{Kind: ledger.DenialHost, Target: "a.invalid"}, Status: ledger.DenialOpen},
	}}
	var data iterationData
	data.Lane = lane
	if actual, expected := data.DeniedAccess(), "connections to a.invalid"; actual != expected {
		t.Errorf("DeniedAccess = %q, expected %q", actual, expected)
	}
}
