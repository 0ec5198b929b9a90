package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/status"
)

// trialMerge is a merge that [Predictor.PredictConflicts] tries.
type trialMerge struct {
	laneID string
	// with is the lane's base branch, or the id of an earlier lane if betweenLanes is set.
	with         string
	betweenLanes bool
}

// PredictConflicts returns the conflicts of lanes with unlanded work: with their base branch, and between
// an active lane and any other.
func (p *Predictor) PredictConflicts(ctx context.Context, lanes []status.Lane) (conflicts []status.PredictedConflict) {
	lanes = slices.DeleteFunc(slices.Clone(lanes), func(lane status.Lane) bool {
		return lane.Head == lane.BaseCommit || len(lane.LandedIterations) > 0 || lane.IsArchived() || lane.LedgerErr != nil
	})
	p.merges.EvictUnused()
	overlapping := p.findOverlappingLanes(lanes)
	baseTips := p.resolveBaseTips(lanes)
	var trials []trialMerge
	var commitPairs [][2]string
	for i := range lanes {
		lane := &lanes[i]
		if tip := cmp.Or(baseTips[lane.BaseBranch], lane.BaseCommit); tip != lane.BaseCommit {
			trials = append(trials, trialMerge{laneID: lane.ID, with: lane.BaseBranch})
			commitPairs = append(commitPairs, [2]string{tip, lane.Head})
		}
		for _, other := range overlapping[i] {
			trials = append(trials, trialMerge{laneID: lane.ID, with: lanes[other].ID, betweenLanes: true})
			commitPairs = append(commitPairs, [2]string{lanes[other].Head, lane.Head})
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	for i, files := range p.merges.ListConflicts(commitPairs) {
		if len(files) == 0 {
			continue
		}
		trial := trials[i]
		conflicts = append(conflicts, status.PredictedConflict{Lane: trial.laneID, With: trial.with, Files: files})
		if trial.betweenLanes {
			conflicts = append(conflicts, status.PredictedConflict{Lane: trial.with, With: trial.laneID, Files: files})
		}
	}
	return conflicts
}

// resolveBaseTips maps the base branch of each of lanes to its current commit.
func (p *Predictor) resolveBaseTips(lanes []status.Lane) map[string]string {
	tips := map[string]string{}
	for i := range lanes {
		branch := lanes[i].BaseBranch
		if _, resolved := tips[branch]; resolved || branch == "" {
			continue
		}
		tips[branch] = lanes[i].BaseTip
		if tips[branch] == "" {
			tips[branch] = p.repo.git.ResolveCommit(git.HeadsPrefix + branch)
		}
	}
	return tips
}

// findOverlappingLanes returns, for each of lanes, the indexes of the earlier lanes that change one of its files and
// satisfy [canConflict]. Only those pairs need a trial merge.
func (p *Predictor) findOverlappingLanes(lanes []status.Lane) [][]int {
	overlapping := make([][]int, len(lanes))
	if !slices.ContainsFunc(lanes, func(lane status.Lane) bool { return lane.State.IsActive() }) {
		return overlapping
	}
	ranges := make([][2]string, len(lanes))
	for i := range lanes {
		ranges[i] = [2]string{lanes[i].BaseCommit, lanes[i].Head}
	}
	lanesByPath := map[string][]int{}
	activeLanesByPath := map[string][]int{}
	for i, paths := range p.merges.ListChangedFiles(ranges) {
		var indexes []int
		for _, path := range paths {
			if lanes[i].State.IsActive() {
				indexes = append(indexes, lanesByPath[path]...)
				activeLanesByPath[path] = append(activeLanesByPath[path], i)
			} else {
				indexes = append(indexes, activeLanesByPath[path]...)
			}
			lanesByPath[path] = append(lanesByPath[path], i)
		}
		slices.Sort(indexes)
		overlapping[i] = slices.DeleteFunc(slices.Compact(indexes), func(other int) bool { return !canConflict(&lanes[i], &lanes[other]) })
	}
	return overlapping
}

// canConflict reports whether both lanes may land on the same branch, and one can still be steered.
// Only one lane of a race lands.
func canConflict(a, b *status.Lane) bool {
	sameRace := a.Race != "" && a.Race == b.Race
	return a.BaseBranch == b.BaseBranch && (a.State.IsActive() || b.State.IsActive()) && !sameRace
}
