package status

import (
	"testing"
	"testing/fstest"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestListGateRuns_MarksOneOfTwoIdenticalCommandsAsRunning(t *testing.T) {
	lane := newEndedLane(ledger.StateRunning, "", 0)
	lane.Files = fstest.MapFS{"iteration-0.verify-1.log": {Data: []byte("ok\n")}}
	lane.Settings.Verify = []string{"make test", "make test", "make lint"}
	lane.CurrentStep = ledger.Step{Kind: ledger.StepVerify, Index: 2}
	runs := lane.ListGateRuns(0)
	if len(runs) != 2 || runs[0].Running || runs[0].Size != 3 || !runs[1].Running {
		t.Fatalf("runs = %+v, expected the first finished and the second running", runs)
	}
	if actual := lane.ReadLog(runs[0]); actual != "ok\n" {
		t.Errorf("log = %q, expected %q", actual, "ok\n")
	}
}
