package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// planningWindow is how long before a lane's creation a standalone call is attributed to that lane's planning.
const planningWindow = time.Hour

// These sort keys of a [LaneReport] follow every [Item.priority].
const (
	priorityActive = 10
	priorityEnded  = 11
)

// PredictedConflict is a merge conflict that landing a lane would cause.
type PredictedConflict struct {
	Lane string
	// With is the lane's base branch, or the id of another lane.
	With  string
	Files []string
}

func (c PredictedConflict) String() string {
	return fmt.Sprintf("conflicts with %s in %s", c.With, text.SingleLine(strings.Join(c.Files, ", "), 200))
}

// Report summarizes the activity in one repository.
type Report struct {
	Repository string
	// Since is zero if the report covers each lane from its creation.
	Since time.Time
	// Questions are all open questions, whatever their age, most urgent first.
	Questions []Item
	Proposals []Proposal
	// Lanes are sorted most urgent first.
	Lanes []LaneReport
	// Calls belong to no lane. Usage includes them.
	Calls []ledger.AuxiliaryCall
	Usage ledger.Usage
	// StateErr is set if a file of the [RepositoryState] could not be read, so that the report is incomplete.
	StateErr error
}

// LaneReport is one lane's activity in the period of a [Report].
type LaneReport struct {
	Lane Lane
	// CommitCount counts the iterations with a commit on the lane's branch. LandedCount counts those that have landed.
	CommitCount, LandedCount int
	FailureCount             int
	// Committed and Failed are the latest iterations of each kind, oldest first.
	Committed, Failed []ledger.Iteration
	// FlagCounts is the number of commits with each flag.
	FlagCounts  map[ledger.Flag]int
	Usage       ledger.Usage
	Conflicts   []PredictedConflict
	NextActions []NextAction

	priority int
}

// ReportInput is the data from which [BuildReport] builds a report.
type ReportInput struct {
	RepositoryState
	Repository string
	Lanes      []Lane
	// Since starts the period. If it is zero, the report covers every lane that is not archived
	// or that ended after the workstation was last closed.
	Since time.Time
	// MaxListed is the maximum length of [LaneReport.Committed] and of [LaneReport.Failed].
	MaxListed int
	// PredictConflicts is called once, with the lanes that the report covers.
	PredictConflicts func([]Lane) []PredictedConflict
}

// BuildReport returns the report for input.
func BuildReport(input ReportInput) Report {
	report := Report{Repository: input.Repository, Since: input.Since, Proposals: input.Proposals}
	priorities := map[string]int{}
	for _, item := range BuildInbox(input.Lanes, nil) {
		// The inbox is sorted, so a lane's first item is its most urgent.
		if _, found := priorities[item.Lane]; !found {
			priorities[item.Lane] = item.priority()
		}
		if item.NeedsAnswer() {
			report.Questions = append(report.Questions, item)
		}
	}

	lanes := slices.DeleteFunc(slices.Clone(input.Lanes), func(lane Lane) bool { return !input.covers(&lane) })
	conflicts := map[string][]PredictedConflict{}
	for _, conflict := range input.PredictConflicts(lanes) {
		conflicts[conflict.Lane] = append(conflicts[conflict.Lane], conflict)
	}
	report.Lanes = MapParallel(lanes, func(lane Lane) LaneReport {
		laneReport := buildLaneReport(lane, input.Since, input.MaxListed)
		laneReport.Conflicts = conflicts[lane.ID]
		laneReport.NextActions = lane.ListNextActions(laneReport.Conflicts)
		if priority, inInbox := priorities[lane.ID]; inInbox {
			laneReport.priority = priority
		}
		return laneReport
	})
	slices.SortStableFunc(report.Lanes, func(a, b LaneReport) int { return cmp.Compare(a.priority, b.priority) })
	for i := range report.Lanes {
		report.Usage = report.Usage.Add(report.Lanes[i].Usage)
	}

	callsStart := input.findCallsStart(lanes)
	for _, call := range input.Calls {
		if !call.At.Before(callsStart) {
			report.Calls = append(report.Calls, call)
			report.Usage = report.Usage.Add(call.Usage)
		}
	}
	return report
}

func (input ReportInput) covers(lane *Lane) bool {
	if input.Since.IsZero() {
		closedAt := input.Seen.LastClosedAt
		return !lane.IsArchived() || !closedAt.IsZero() && lane.EndedAt.After(closedAt)
	}
	return lane.State.IsActive() || lane.LedgerErr != nil || !lane.UpdatedAt.Before(input.Since)
}

// findCallsStart returns the time from which standalone calls are reported. Without input.Since, that is when the
// workstation was last closed or when the oldest of lanes was planned, whichever is earlier.
func (input ReportInput) findCallsStart(lanes []Lane) time.Time {
	if !input.Since.IsZero() {
		return input.Since
	}
	start := input.Seen.LastClosedAt
	for i := range lanes {
		if plannedAt := lanes[i].CreatedAt.Add(-planningWindow); plannedAt.Before(start) {
			start = plannedAt
		}
	}
	return start
}

func buildLaneReport(lane Lane, since time.Time, maxListed int) LaneReport {
	report := LaneReport{Lane: lane, Usage: lane.UsageSince(since), FlagCounts: map[ledger.Flag]int{}, priority: priorityEnded}
	if lane.State.IsActive() {
		report.priority = priorityActive
	}
	var committed, failed []ledger.IterationSummary
	for _, it := range lane.Iterations {
		switch {
		case it.EndedAt.Before(since):
		case it.IsOnBranch():
			committed = append(committed, it)
			if lane.HasLanded(it.N) {
				report.LandedCount++
			}
			for _, flag := range it.Flags {
				report.FlagCounts[flag]++
			}
		case it.Failure != "" && !it.Rewound:
			failed = append(failed, it)
		}
	}
	report.CommitCount = len(committed)
	report.FailureCount = len(failed)
	committed = committed[max(len(committed)-maxListed, 0):]
	failed = failed[max(len(failed)-maxListed, 0):]
	iterations, err := lane.ReadIterations(slices.Concat(committed, failed)...)
	if err != nil {
		// One unreadable ledger must not fail the report of the other lanes.
		report.Lane.Detail = err.Error()
	}
	report.Committed = iterations[:len(committed)]
	report.Failed = iterations[len(committed):]
	return report
}
