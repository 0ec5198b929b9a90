package runner

import (
	"context"
	"slices"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
)

// Predictor predicts how commits would apply to a branch. It changes no ref, and caches its merges.
type Predictor struct {
	repo   *Repository
	finder *Finder
	merges *landing.Predictor
}

// Predict calls onPrediction for each commit and shelf of lane with how it would apply to the branch onto. It assumes
// that otherPicks, which are revisions of other lanes, and the iterations in pickedIterations are applied before it.
func (p *Predictor) Predict(
	ctx context.Context, otherPicks []string, lane status.Lane, onto string, pickedIterations []int,
	onPrediction func(iteration int, prediction landing.Prediction),
) error {
	revisions := slices.Clone(otherPicks)
	for i := range lane.Iterations {
		if it := &lane.Iterations[i]; it.Commit == "" && it.Shelf != "" {
			revisions = append(revisions, it.Shelf)
		}
	}
	resolved := p.repo.git.ResolveCommits(revisions)
	var candidates []landing.Candidate
	for _, commit := range resolved[:len(otherPicks)] {
		candidates = append(candidates, landing.Candidate{Commit: commit, Picked: true})
	}

	lane = restrictLandedTo(p.repo.git, lane, onto)
	shelfCommits := resolved[len(otherPicks):]
	iterationByCommit := map[string]int{}
	for _, it := range lane.Iterations {
		commit := it.Commit
		if commit == "" && it.Shelf != "" {
			commit = shelfCommits[0]
			shelfCommits = shelfCommits[1:]
		}
		switch {
		case commit == "":
		case lane.HasLanded(it.N):
			onPrediction(it.N, landing.Prediction{Commit: commit, Status: landing.ApplyPresent})
		default:
			iterationByCommit[commit] = it.N
			candidates = append(candidates, landing.Candidate{Commit: commit, Picked: slices.Contains(pickedIterations, it.N), Shelved: !it.IsOnBranch()})
		}
	}
	remainingOtherPicks := len(otherPicks)
	return p.merges.Predict(ctx, git.HeadsPrefix+onto, candidates, func(prediction landing.Prediction) {
		if remainingOtherPicks > 0 {
			remainingOtherPicks--
			return
		}
		onPrediction(iterationByCommit[prediction.Commit], prediction)
	})
}

// PredictPicks predicts how the commits that names identify would apply, in the order in which [Lander.BeginPick] applies them.
func (p *Predictor) PredictPicks(ctx context.Context, names []string, onto string) (target string, picks []landing.Pick, predictions []landing.Prediction, err error) {
	selected, err := resolvePicks(p.repo.git, p.finder, names)
	if err != nil {
		return "", nil, nil, err
	}
	target, err = p.repo.ResolveTarget(selected.lanes, onto)
	if err != nil {
		return "", nil, nil, err
	}
	for i, lane := range selected.lanes {
		selected.lanes[i] = restrictLandedTo(p.repo.git, lane, target)
	}
	// isPicked has a key for every candidate.
	isPicked := map[string]bool{}
	for _, pick := range selected.picks {
		isPicked[pick.Commit] = true
	}
	var candidates []landing.Candidate
	for _, pick := range selected.picks {
		// The omitted earlier commits are candidates too, so that a prediction can name those that a pick needs.
		for _, commit := range listEarlierUnlandedCommits(selected.lanes, pick) {
			if _, isCandidate := isPicked[commit]; !isCandidate {
				isPicked[commit] = false
				candidates = append(candidates, landing.Candidate{Commit: commit})
			}
		}
		candidates = append(candidates, landing.Candidate{Commit: pick.Commit, Picked: true})
	}
	err = p.merges.Predict(ctx, git.HeadsPrefix+target, candidates, func(prediction landing.Prediction) {
		if isPicked[prediction.Commit] {
			predictions = append(predictions, prediction)
		}
	})
	return target, selected.picks, predictions, err
}

// listEarlierUnlandedCommits returns the unlanded commits that the lane of pick created before pick.
func listEarlierUnlandedCommits(lanes []status.Lane, pick landing.Pick) (commits []string) {
	for i := range lanes {
		lane := &lanes[i]
		for j := range lane.Iterations {
			it := &lane.Iterations[j]
			if it.N < pick.N && lane.AuthorLane(it) == pick.Lane && it.IsOnBranch() && !lane.HasLanded(it.N) {
				commits = append(commits, it.Commit)
			}
		}
	}
	return commits
}
