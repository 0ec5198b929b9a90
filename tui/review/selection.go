package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
)

// selection is the cursor and the picked iterations of every lane. Both maps are keyed by lane ID.
type selection struct {
	cursors map[string]int
	// picks contains iteration numbers in ascending order.
	picks map[string][]int
}

func newSelection() selection {
	return selection{cursors: map[string]int{}, picks: map[string][]int{}}
}

// listRows returns the iterations of lane that have a commit or a shelved attempt, and the index of the cursor among them.
func (s selection) listRows(lane *panes.LaneRow) (rows []*ledger.IterationSummary, cursorIndex int) {
	for i := range lane.Iterations {
		iteration := &lane.Iterations[i]
		if iteration.Commit == "" && iteration.Shelf == "" {
			continue
		}
		if iteration.N <= s.cursors[lane.ID] {
			cursorIndex = len(rows)
		}
		rows = append(rows, iteration)
	}
	return rows, cursorIndex
}

// cursorRow returns the iteration at the cursor, or nil if lane has nothing to review.
func (s selection) cursorRow(lane *panes.LaneRow) *ledger.IterationSummary {
	rows, cursorIndex := s.listRows(lane)
	if len(rows) == 0 {
		return nil
	}
	return rows[cursorIndex]
}

// unlandedPicks returns the picks of lane, except those that have landed since they were picked.
func (s selection) unlandedPicks(lane *panes.LaneRow) []int {
	return slices.DeleteFunc(slices.Clone(s.picks[lane.ID]), lane.HasLanded)
}

// listPickNames returns the unlanded picks as LANE:N, ordered by lane and then by iteration.
func (s selection) listPickNames(lanes []panes.LaneRow) (names []string) {
	for i := range lanes {
		for _, n := range s.unlandedPicks(&lanes[i]) {
			names = append(names, fmt.Sprintf("%s:%d", lanes[i].ID, n))
		}
	}
	return names
}

// listOtherPickedCommits returns the commits of the unlanded picks of every lane except excludedID.
func (s selection) listOtherPickedCommits(lanes []panes.LaneRow, excludedID string) (commits []string) {
	for i := range lanes {
		if lanes[i].ID == excludedID {
			continue
		}
		for _, n := range s.unlandedPicks(&lanes[i]) {
			iteration, _ := lanes[i].Iteration(n)
			commits = append(commits, cmp.Or(iteration.Commit, iteration.Shelf))
		}
	}
	return commits
}

func (s selection) togglePick(laneID string, n int) {
	picks := s.picks[laneID]
	if index, found := slices.BinarySearch(picks, n); found {
		s.picks[laneID] = slices.Delete(picks, index, index+1)
	} else {
		s.picks[laneID] = slices.Insert(picks, index, n)
	}
}

// toggleAllPicks picks the unlanded commits on the branch of lane. If exactly those are picked already, it unpicks them.
func (s selection) toggleAllPicks(lane *panes.LaneRow) {
	var unlanded []int
	rows, _ := s.listRows(lane)
	for _, iteration := range rows {
		if iteration.IsOnBranch() && !lane.HasLanded(iteration.N) {
			unlanded = append(unlanded, iteration.N)
		}
	}
	if slices.Equal(unlanded, s.unlandedPicks(lane)) {
		unlanded = nil
	}
	s.picks[lane.ID] = unlanded
}
