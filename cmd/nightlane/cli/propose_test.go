package cli

import "testing"

func TestRunPropose_SuggestsOnlyExistingCandidates(t *testing.T) {
	app := newTestApp(t)
	writeStateFile(t, app.repoDir, "proposals.json", oneProposal)
	if err := runPropose(t.Context(), app.App, proposeOptions{}); err != nil {
		t.Fatal(err)
	}
	assertContains(t, "stdout", app.stdout.String(), "1  Add CSV export")
	assertContains(t, "stderr", app.stderr.String(), "nightlane propose --proposal p1 --ids 1\n")
}
