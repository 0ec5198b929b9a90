package crew

import (
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

const testBacklogPath = "/repo/PLAN.md"

// laneOption modifies a lane from [newLane].
type laneOption func(*status.Lane)

// newLane returns a lane of the backlog item title. The lane's ID is title too.
func newLane(title string, state ledger.State, options ...laneOption) status.Lane {
	var lane status.Lane
	lane.ID = title
	lane.Item = backlog.Parse("- [ ] " + title).Items[0].Key
	lane.Backlog = testBacklogPath
	lane.State = state
	for _, option := range options {
		option(&lane)
	}
	return lane
}

func withScope(globs ...string) laneOption {
	return func(lane *status.Lane) { lane.Settings.Scope = globs }
}

func withFailure(failure ledger.Failure, endedAt time.Time) laneOption {
	return func(lane *status.Lane) {
		lane.Reason = ledger.Reason(failure)
		lane.EndedAt = endedAt
	}
}

func withGoalMet(lane *status.Lane) { lane.Reason = ledger.ReasonGoalMet }

func withLandedCommit(lane *status.Lane) {
	lane.Reason = ledger.ReasonGoalMet
	lane.Iterations = []ledger.IterationSummary{{N: 1, Outcome: ledger.OutcomeCommitted, Commit: "abc"}}
	lane.LandedIterations = []int{1}
}

// formatChecklist returns a backlog with one unchecked item for each of items.
func formatChecklist(items ...string) string {
	return "- [ ] " + strings.Join(items, "\n- [ ] ") + "\n"
}

func parseEntries(markdown string, lanes []status.Lane, rejections map[string]string) []Entry {
	return buildEntries(backlog.Parse(markdown), indexLanesByItem(lanes, testBacklogPath), rejections)
}

// parseEntry returns the entry of an item that has no lane.
func parseEntry(item string) *Entry { return &parseEntries(formatChecklist(item), nil, nil)[0] }

func assertEqual[T comparable](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s = %+v, expected %+v", label, actual, expected)
	}
}
