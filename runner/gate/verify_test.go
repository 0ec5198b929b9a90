package gate

import (
	"slices"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestVerify_StopsAtFirstBlockingFailure(t *testing.T) {
	for _, tc := range []struct {
		commands, baselineFailures []string
		runCount                   int
		blockingFailure            string
		flags                      []ledger.Flag
	}{
		{flags: []ledger.Flag{ledger.FlagUnverified}},
		{commands: []string{"pass", "pass"}, runCount: 2},
		{commands: []string{"fail", "pass"}, runCount: 1, blockingFailure: "`fail` failed with exit 1"},
		{commands: []string{"fail", "pass"}, baselineFailures: []string{"fail"}, runCount: 2, flags: []ledger.Flag{ledger.FlagFailsOnBase}},
	} {
		result, err := Verify(tc.commands, tc.baselineFailures, func(_ int, command string) (ledger.Check, error) {
			return ledger.Check{Command: command, Passed: command == "pass", ExitCode: 1}, nil
		})
		if err != nil || len(result.Checks) != tc.runCount || result.BlockingFailure != tc.blockingFailure || result.BlockingFailure == "" && !slices.Equal(result.Flags(), tc.flags) {
			t.Errorf("%+v: actual %+v with flags %v, %v", tc, result, result.Flags(), err)
		}
	}
}
