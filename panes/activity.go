package panes

import (
	"maps"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// FormatActivitySince summarises the lanes that ended, the commits and the cost after leftAt,
// which is when the user last quit the workstation. A zero leftAt covers the whole history.
func FormatActivitySince(lanes []status.Lane, leftAt, now time.Time) string {
	summary := newEmptySummary()
	commitCount := 0
	for i := range lanes {
		lane := &lanes[i]
		crashedSince := lane.State == ledger.StateCrashed && lane.UpdatedAt.After(leftAt)
		if !lane.State.IsActive() && (lane.EndedAt.After(leftAt) || crashedSince) {
			summary.Count[lane.State]++
		}
		summary.Usage = summary.Usage.Add(lane.UsageSince(leftAt))
		for j := range lane.Iterations {
			it := &lane.Iterations[j]
			if !it.EndedAt.After(leftAt) || it.SourceLane != "" {
				continue
			}
			summary.Partial = summary.Partial || !lane.Usage.Cost.Known
			if it.IsOnBranch() {
				commitCount++
			}
		}
	}
	period := "Since you left at " + leftAt.Local().Format("15:04")
	if leftAt.IsZero() {
		period = "So far"
	} else if now.Sub(leftAt) > 20*time.Hour {
		period = "Since you left on " + leftAt.Local().Format("Jan 2")
	}
	return period + ": " + JoinPhrases(
		joinNonEmpty(", ", summary.FormatStateCounts()...),
		text.Pluralize(commitCount, "commit"),
		summary.formatCost(),
		formatBaseBranches(lanes, leftAt),
	)
}

// formatBaseBranches states, for the lanes updated after since, whether each base branch has moved from the lanes' base commit.
func formatBaseBranches(lanes []status.Lane, since time.Time) string {
	moved := map[string]bool{}
	for i := range lanes {
		if lane := &lanes[i]; lane.BaseTip != "" && lane.UpdatedAt.After(since) {
			moved[lane.BaseBranch] = moved[lane.BaseBranch] || lane.BaseTip != lane.BaseCommit
		}
	}
	var phrases []string
	for _, branch := range slices.Sorted(maps.Keys(moved)) {
		state := " untouched"
		if moved[branch] {
			state = " has moved"
		}
		phrases = append(phrases, text.SingleLine(branch, 40)+state)
	}
	return joinNonEmpty(", ", phrases...)
}
