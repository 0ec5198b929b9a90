package brief

import (
	"io"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
)

// maxCheckOutputBytes limits the total output of failed commands in one brief.
const maxCheckOutputBytes = 12 << 10

// iterationData is the input of work.md.tmpl.
type iterationData struct {
	contractData
	N int
	// MissingEvidence lists why the previous iteration's completion claim was rejected.
	MissingEvidence []string
	// RequestedChanges is the notes of a review that blocks landing.
	RequestedChanges string
	// Repair is the iteration that failed a gate and whose changes are still in the worktree.
	Repair       *ledger.Iteration
	IsLastRepair bool
	// Interrupted and Shelved are the previous iteration, if it had that outcome.
	Interrupted, Shelved *ledger.Iteration
	CheckOutputs         []checkOutput
	// Next and State are the fields of the latest result that the agent reported.
	Next, State      string
	Notes, NotesPath string
}

// checkOutput is an excerpt from the log of a failed command.
type checkOutput struct{ Title, Text string }

// FailsOnBase reports whether command already failed on the lane's base commit.
func (d iterationData) FailsOnBase(command string) bool {
	return slices.Contains(d.Lane.BaselineFailures, command)
}

// DeniedAccess lists what the sandbox has denied to the lane and still denies.
// It omits a tool of which the CLI refused only single calls, because the agent must continue to use that tool.
func (d iterationData) DeniedAccess() string {
	denials := d.Lane.ListDenials(ledger.DenialOpen, ledger.DenialDismissed)
	return ledger.DescribeDenials(slices.DeleteFunc(denials, func(denial ledger.Denial) bool { return denial.Class == ledger.ClassCLIRule }))
}

// AllowedAccess lists what the user has allowed after the sandbox denied it to the lane.
func (d iterationData) AllowedAccess() string {
	return ledger.DescribeDenials(d.Lane.ListDenials(ledger.DenialAllowed))
}

// SharesLoopback reports whether the lane's servers compete for ports with those of other lanes and of the user.
func (d iterationData) SharesLoopback() bool {
	return !d.Lane.Settings.Sandbox.Enabled || !slices.Contains(d.Lane.Sandbox.Layers, sandbox.NetworkLayer)
}

// CommitTypes lists the Conventional Commits types, separated by commas.
func (iterationData) CommitTypes() string { return strings.Join(config.CommitTypes(), ", ") }

// WriteIteration writes the brief of the lane's next iteration to w.
// history has the lane's finished iterations, and dir has the logs of their checks.
func WriteIteration(w io.Writer, lane *ledger.LaneState, history ledger.History, dir store.LaneDir, goal string) error {
	output, err := render("work", newIterationData(lane, history, dir, goal))
	if err != nil {
		return err
	}
	_, err = w.Write(output)
	return err
}

func newIterationData(lane *ledger.LaneState, history ledger.History, dir store.LaneDir, goal string) iterationData {
	previous := lane.LastFinished()
	result := findLatestResult(history)
	data := iterationData{
		contractData:     contractData{Lane: lane, Goal: goal},
		N:                previous.N + 1,
		RequestedChanges: findRequestedChanges(lane),
		Next:             result.Next,
		State:            result.State,
		Notes:            RenderDigest(history),
		NotesPath:        dir.NotesPath(),
	}

	repairs := lane.PendingRepairs()
	// An initial tree supersedes the iterations that precede it.
	previousApplies := previous.N > lane.InitialTreeIteration
	var failedChecks []ledger.Check
	switch {
	case len(repairs) > 0:
		data.Repair = &history[repairs[len(repairs)-1].N-1]
		data.IsLastRepair = len(repairs) == ledger.MaxRepairs
		failedChecks = ledger.FailedChecks(data.Repair.Checks)
	case previousApplies && lane.Evidence.AfterIteration == previous.N && len(lane.Evidence.Missing) > 0:
		data.MissingEvidence = lane.Evidence.Missing
		failedChecks = ledger.FailedChecks(slices.Concat(lane.Checks, lane.Evidence.Checks))
	case lane.LandingConflict != nil:
		failedChecks = lane.LandingConflict.Checks
	case previous.N == 0:
		failedChecks = ledger.FailedChecks(lane.Checks)
	}
	for _, check := range failedChecks {
		excerpt := store.ReadExcerpt(dir.Path(check.Log), maxCheckOutputBytes/len(failedChecks))
		data.CheckOutputs = append(data.CheckOutputs, checkOutput{Title: check.DescribeFailure(), Text: excerpt})
	}

	switch {
	case previous.Outcome == ledger.OutcomeRetrying && previous.Size.Files > 0:
		data.Interrupted = &previous
	case previous.Outcome == ledger.OutcomeShelved && previousApplies:
		data.Shelved = &previous
	}
	return data
}

// findRequestedChanges returns the notes of the last review if that review blocks landing, and "" otherwise.
func findRequestedChanges(lane *ledger.LaneState) string {
	call := lane.LastReview()
	blocksLanding := lane.Settings.Review == config.ReviewGate && call.Review.Verdict == ledger.VerdictRequestChanges
	if !blocksLanding || call.AfterIteration <= lane.InitialTreeIteration {
		return ""
	}
	return call.Review.Notes
}

// findLatestResult returns the result of the latest iteration that reported one and was not rewound.
func findLatestResult(history ledger.History) ledger.Result {
	for i := len(history) - 1; i >= 0; i-- {
		if history[i].Result.Summary != "" && !history[i].Rewound {
			return history[i].Result
		}
	}
	return ledger.Result{}
}
