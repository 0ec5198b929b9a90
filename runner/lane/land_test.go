package lane

import (
	"errors"
	"testing"

	"github.com/nightlane/nightlane/runner/policy"
)

func TestLandingResult_ExtendsStop(t *testing.T) {
	warning := policy.Warning{Kind: policy.WarningManualCommits}
	tests := []struct {
		result         landingResult
		expectedDetail string
		expectedLanded bool
	}{
		{landingResult{outcome: landingNotRequested}, "done", false},
		{landingResult{outcome: landingMerged, branch: "main"}, "done; landed on main", true},
		{landingResult{outcome: landingMerged, branch: "main", commit: "abc"}, "done; landed on main as abc", true},
		{landingResult{outcome: landingBlocked, warnings: []policy.Warning{warning}}, "done; not landed automatically, because " + warning.String(), false},
		{landingResult{outcome: landingFailed, cause: errors.New("landed on nothing")}, "done; not landed automatically: landed on nothing", false},
	}
	for _, test := range tests {
		actual := test.result.extendStop(&policy.Stop{Detail: "done"})
		if actual.Detail != test.expectedDetail || actual.landed != test.expectedLanded {
			t.Errorf("detail = %q and landed = %t, expected %q and %t", actual.Detail, actual.landed, test.expectedDetail, test.expectedLanded)
		}
	}
}
