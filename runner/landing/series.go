package landing

import (
	"slices"

	"github.com/nightlane/nightlane/runner/git"
)

const (
	// minBatchSize is the break-even point: a batch takes four git processes, and a single commit takes two.
	minBatchSize = 3
	// maxBatchSize bounds the latency of the first result and of cancellation.
	maxBatchSize = 48
)

// pickKey identifies the application of a commit to a tree.
type pickKey struct{ tree, commit string }

// pickResult is the result of applying a commit to a tree.
type pickResult struct {
	mergeResult
	// resolvedTree is the tree with all conflicts resolved in favor of the commit. It is computed on demand.
	resolvedTree string
}

// pickSeries applies candidates in order, using the cache of its predictor.
type pickSeries struct {
	predictor  *Predictor
	candidates []Candidate
	commits    map[string]git.Commit
	// batchEnd is the index of the first candidate that no batch has covered.
	batchEnd int
	// changedFiles are the files that each candidate changes. They are loaded at the first conflict.
	changedFiles [][]string
}

func newPickSeries(predictor *Predictor, candidates []Candidate) (*pickSeries, error) {
	ids := make([]string, len(candidates))
	for i, candidate := range candidates {
		ids[i] = candidate.Commit
	}
	commits, err := predictor.git.ReadCommits(ids)
	if err != nil {
		return nil, err
	}
	return &pickSeries{predictor: predictor, candidates: candidates, commits: commits}, nil
}

// withAllPicked returns a copy of s in which every candidate that is not shelved is also picked.
func (s *pickSeries) withAllPicked() *pickSeries {
	candidates := slices.Clone(s.candidates)
	for i, candidate := range candidates {
		candidates[i].Picked = candidate.Picked || !candidate.Shelved
	}
	return &pickSeries{predictor: s.predictor, candidates: candidates, commits: s.commits}
}

// applyCandidate applies the candidate at index to tree. The result's resolvedTree is guaranteed only if needResolvedTree is set.
func (s *pickSeries) applyCandidate(index int, tree string, needResolvedTree bool) (pickResult, error) {
	p := s.predictor
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.pickResults) > maxCacheEntries {
		clear(p.pickResults)
	}
	key := pickKey{tree: tree, commit: s.candidates[index].Commit}
	if _, cached := p.pickResults[key]; !cached && index >= s.batchEnd {
		batch := s.selectBatch(index)
		s.batchEnd = index + len(batch)
		if len(batch) >= minBatchSize {
			s.precomputeBatch(tree, batch)
		}
	}

	result, cached := p.pickResults[key]
	var err error
	if !cached {
		result.mergeResult, err = applyCommit(p.git, tree, key.commit)
		if err != nil {
			return pickResult{}, err
		}
	}
	if needResolvedTree && result.resolvedTree == "" {
		result.resolvedTree, err = resolveAllWithSide(p.git, result.mergeResult, SideTheirs)
		if err != nil {
			return pickResult{}, err
		}
	}
	p.pickResults[key] = result
	return result, nil
}

// selectBatch returns the candidates from start on, for as long as each picked one is a child of the previous picked one.
func (s *pickSeries) selectBatch(start int) []Candidate {
	batch := s.candidates[start:min(start+maxBatchSize, len(s.candidates))]
	lastPicked := ""
	for i, candidate := range batch {
		parent := s.commits[candidate.Commit].Parent()
		if parent == "" || candidate.Picked && lastPicked != "" && parent != lastPicked {
			return batch[:i]
		}
		if candidate.Picked {
			lastPicked = candidate.Commit
		}
	}
	return batch
}

// precomputeBatch applies all of batch with a fixed number of git processes, and caches the results.
// The caller must hold the predictor's mutex.
//
// Each commit applies to the result of the picks before it, so precomputeBatch speculates on those trees.
// A wrong speculation is harmless: each cache entry is git's exact result for its tree and commit,
// and an entry for a tree that never occurs is never read.
func (s *pickSeries) precomputeBatch(tree string, batch []Candidate) {
	g := s.predictor.git
	speculations, err := speculatePicks(g, tree, batch[:len(batch)-1])
	if err != nil {
		return
	}
	var keys []pickKey
	var treesAndParents [][2]string
	for _, candidate := range batch {
		keys = append(keys, pickKey{tree: tree, commit: candidate.Commit})
		treesAndParents = append(treesAndParents, [2]string{tree, s.commits[candidate.Commit].Parent()})
		if !candidate.Picked {
			continue
		}
		if len(speculations) == 0 || !speculations[0].clean {
			break
		}
		tree = speculations[0].tree
		speculations = speculations[1:]
	}
	ours, err := g.CreateTemporaryCommits(treesAndParents)
	if err != nil || len(ours) != len(keys) {
		return
	}
	pairs := make([]commitPair, len(keys))
	for i, key := range keys {
		pairs[i] = commitPair{ours[i], key.commit}
	}
	for i, merge := range mergeBatch(g, pairs) {
		s.predictor.pickResults[keys[i]] = pickResult{mergeResult: merge}
	}
}

// speculatePicks estimates the result after each picked candidate, by applying it and the picks before it to tree as one change.
func speculatePicks(g git.Git, tree string, candidates []Candidate) ([]mergeResult, error) {
	picked := slices.DeleteFunc(slices.Clone(candidates), func(candidate Candidate) bool { return !candidate.Picked })
	if len(picked) == 0 {
		return nil, nil
	}
	ours, err := g.CreateTemporaryCommit(tree, picked[0].Commit+"^")
	if err != nil {
		return nil, err
	}
	pairs := make([]commitPair, len(picked))
	for i, candidate := range picked {
		pairs[i] = commitPair{ours, candidate.Commit}
	}
	return mergeBatch(g, pairs), nil
}

// listUnpickedChanging returns the candidates before index that are neither picked nor shelved, and that change one of files.
func (s *pickSeries) listUnpickedChanging(index int, files []string) (commits []string) {
	if s.changedFiles == nil {
		pairs := make([]commitPair, len(s.candidates))
		for i, candidate := range s.candidates {
			pairs[i] = commitPair{s.commits[candidate.Commit].Parent(), candidate.Commit}
		}
		s.changedFiles = s.predictor.ListChangedFiles(pairs)
	}
	isInFiles := func(path string) bool { return slices.Contains(files, path) }
	for i, candidate := range s.candidates[:index] {
		if !candidate.Picked && !candidate.Shelved && slices.ContainsFunc(s.changedFiles[i], isInFiles) {
			commits = append(commits, candidate.Commit)
		}
	}
	return commits
}
