package gate

import (
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// VerifyResult is the result of one run of the verify commands.
type VerifyResult struct {
	Checks []ledger.Check
	// BlockingFailure describes the failed command that prevents a commit. It is empty if there is none.
	BlockingFailure string
}

// Verify calls run for each of commands, with a 1-based step number, and stops at the first blocking failure.
// A command in baselineFailures has never passed in this lane, so its failure does not block.
func Verify(commands, baselineFailures []string, run func(step int, command string) (ledger.Check, error)) (VerifyResult, error) {
	var result VerifyResult
	for i, command := range commands {
		check, err := run(i+1, command)
		if err != nil {
			return result, err
		}
		result.Checks = append(result.Checks, check)
		if !check.Passed && !slices.Contains(baselineFailures, command) {
			result.BlockingFailure = check.DescribeFailure()
			break
		}
	}
	return result, nil
}

// Flags returns the flags of a commit for which no command ran, or for which a non-blocking command failed.
func (r VerifyResult) Flags() []ledger.Flag {
	switch {
	case len(r.Checks) == 0:
		return []ledger.Flag{ledger.FlagUnverified}
	case len(ledger.FailedChecks(r.Checks)) > 0:
		return []ledger.Flag{ledger.FlagFailsOnBase}
	}
	return nil
}
