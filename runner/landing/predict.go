package landing

import (
	"context"
	"strings"
	"sync"

	"github.com/nightlane/nightlane/runner/git"
)

// maxCacheEntries is the number of entries above which a cache of a [Predictor] is cleared.
const maxCacheEntries = 10_000

// ApplyStatus is how a commit would apply to a target.
type ApplyStatus string

// The values of [ApplyStatus].
const (
	ApplyClean        ApplyStatus = "clean"
	ApplyPresent      ApplyStatus = "present" // the target already contains the change
	ApplyConflict     ApplyStatus = "conflict"
	ApplyNeedsCommits ApplyStatus = "needs" // the commit conflicts only because earlier commits are not picked
)

// Prediction is how one commit would apply to a target.
type Prediction struct {
	Commit string
	Status ApplyStatus
	// Files are the conflicting files.
	Files []string
	// RequiredCommits are the earlier commits that change Files and are not picked. It is set only for [ApplyNeedsCommits].
	RequiredCommits []string
}

func (p Prediction) String() string {
	switch p.Status {
	case ApplyConflict:
		return "conflicts in " + strings.Join(p.Files, ", ")
	case ApplyNeedsCommits:
		shortIDs := make([]string, len(p.RequiredCommits))
		for i, commit := range p.RequiredCommits {
			shortIDs[i] = git.ShortID(commit)
		}
		return "needs " + strings.Join(shortIDs, ", ")
	case ApplyPresent:
		return "already there"
	default:
		return string(p.Status)
	}
}

// Candidate is a commit that the user can pick.
type Candidate struct {
	Commit string
	Picked bool
	// Shelved is set for a shelved iteration. No later commit depends on one.
	Shelved bool
}

// Predictor predicts cherry-picks and merges without a checkout. It caches its results,
// so that changing the selection of commits is cheap. It is safe for concurrent use.
type Predictor struct {
	git git.Git

	// mu guards the caches below.
	mu          sync.Mutex
	pickResults map[pickKey]pickResult
	// fileLists are the results requested since the last call of EvictUnused, and oldFileLists are those of the period before.
	fileLists    map[fileListKey][]string
	oldFileLists map[fileListKey][]string
}

// NewPredictor returns a predictor for the repository in which g runs.
func NewPredictor(g git.Git) *Predictor {
	return &Predictor{git: g, pickResults: map[pickKey]pickResult{}, fileLists: map[fileListKey][]string{}}
}

// Predict calls report for each of candidates, which are ordered oldest first. It predicts how
// the candidate would apply to the commit onto, after all picked candidates before it.
func (p *Predictor) Predict(ctx context.Context, onto string, candidates []Candidate, report func(Prediction)) error {
	tree, err := resolveTree(p.git, onto)
	if err != nil {
		return err
	}
	series, err := newPickSeries(p, candidates)
	if err != nil {
		return err
	}
	withAllPicked := seriesCursor{series: series.withAllPicked(), tree: tree}
	for i, candidate := range candidates {
		if err := ctx.Err(); err != nil {
			return err
		}
		result, err := series.applyCandidate(i, tree, candidate.Picked)
		if err != nil {
			return err
		}
		prediction := Prediction{Commit: candidate.Commit, Status: ApplyClean}
		if !result.clean {
			prediction, err = predictConflict(series, &withAllPicked, i, result.conflictFiles())
			if err != nil {
				return err
			}
		} else if result.tree == tree {
			prediction.Status = ApplyPresent
		}
		report(prediction)
		if candidate.Picked {
			tree = result.resolvedTree
		}
	}
	return ctx.Err()
}

// predictConflict returns the prediction for the candidate at index, which conflicts in files.
// The status is [ApplyNeedsCommits] if the candidate would apply cleanly with all earlier candidates picked.
func predictConflict(series *pickSeries, withAllPicked *seriesCursor, index int, files []string) (Prediction, error) {
	prediction := Prediction{Commit: series.candidates[index].Commit, Status: ApplyConflict, Files: files}
	unpicked := series.listUnpickedChanging(index, files)
	if len(unpicked) == 0 {
		return prediction, nil
	}
	clean, err := withAllPicked.applyThrough(index)
	if clean {
		prediction.Status = ApplyNeedsCommits
		prediction.RequiredCommits = unpicked
	}
	return prediction, err
}

// seriesCursor applies a series incrementally, and only as far as a caller needs.
type seriesCursor struct {
	series *pickSeries
	// tree is the result of the picked candidates before nextIndex.
	tree      string
	nextIndex int
}

// applyThrough applies the candidates up to and including index, and reports whether that one applied cleanly.
// index must increase from call to call.
func (c *seriesCursor) applyThrough(index int) (clean bool, err error) {
	for ; c.nextIndex <= index; c.nextIndex++ {
		result, err := c.series.applyCandidate(c.nextIndex, c.tree, true)
		if err != nil {
			return false, err
		}
		if c.series.candidates[c.nextIndex].Picked {
			c.tree = result.resolvedTree
		}
		clean = result.clean
	}
	return clean, nil
}
