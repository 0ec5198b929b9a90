package landing

import (
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// fileListQuery computes a list of files for a pair of commits.
type fileListQuery struct {
	name string
	// runBatch returns the results for a prefix of pairs, from one git process.
	runBatch func(g git.Git, pairs []commitPair) [][]string
	// runSingle returns the result for the pair at which runBatch stopped.
	runSingle func(g git.Git, pair commitPair) []string
}

// fileListKey identifies a cached result of a fileListQuery.
type fileListKey struct {
	queryName string
	pair      commitPair
}

// ListChangedFiles returns, for each pair of commits, the files in which they differ.
func (p *Predictor) ListChangedFiles(pairs [][2]string) [][]string {
	return p.queryFileLists(fileListQuery{name: "changes", runBatch: listChangedFilesBatch, runSingle: listChangedFiles}, pairs)
}

// ListConflicts returns, for each pair of commits, the files in which merging them would conflict.
func (p *Predictor) ListConflicts(pairs [][2]string) [][]string {
	return p.queryFileLists(fileListQuery{name: "conflicts", runBatch: listConflictsBatch, runSingle: listConflicts}, pairs)
}

// EvictUnused removes the cached file lists that were not requested since its last call, such as those of a lane's earlier heads.
func (p *Predictor) EvictUnused() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.oldFileLists = p.fileLists
	p.fileLists = map[fileListKey][]string{}
}

// queryFileLists returns the result of query for each of pairs. It runs git only for the pairs that are not cached.
func (p *Predictor) queryFileLists(query fileListQuery, pairs []commitPair) [][]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.fileLists) > maxCacheEntries {
		clear(p.fileLists)
	}
	newKey := func(pair commitPair) fileListKey { return fileListKey{queryName: query.name, pair: pair} }

	var uncached []commitPair
	for _, pair := range pairs {
		key := newKey(pair)
		if files, found := p.oldFileLists[key]; found {
			p.fileLists[key] = files
		} else if _, found := p.fileLists[key]; !found {
			uncached = append(uncached, pair)
		}
	}
	for len(uncached) > 0 {
		lists := query.runBatch(p.git, uncached)
		if len(lists) < len(uncached) {
			lists = append(lists, query.runSingle(p.git, uncached[len(lists)]))
		}
		for i, files := range lists {
			p.fileLists[newKey(uncached[i])] = files
		}
		uncached = uncached[len(lists):]
	}

	lists := make([][]string, len(pairs))
	for i, pair := range pairs {
		lists[i] = p.fileLists[newKey(pair)]
	}
	return lists
}

func listChangedFilesBatch(g git.Git, pairs []commitPair) (lists [][]string) {
	// diff-tree --stdin takes a commit followed by the base to compare it with.
	reversed := make([]commitPair, len(pairs))
	for i, pair := range pairs {
		reversed[i] = commitPair{pair[1], pair[0]}
	}
	output, _ := g.WithInput(formatPairs(reversed)).RawOutput(
		"diff-tree", "--stdin", "--always", "-r", "-z", "--name-only", "--no-renames", "--format=%x00%x01%H")
	for i, record := range strings.Split(output, recordSeparator)[1:] {
		commit, paths, _ := strings.Cut(record, "\x00")
		if i == len(pairs) || commit != pairs[i][1] {
			break
		}
		lists = append(lists, strings.FieldsFunc(strings.TrimPrefix(paths, "\n"), func(r rune) bool { return r == 0 }))
	}
	return lists
}

func listChangedFiles(g git.Git, pair commitPair) []string {
	paths, _ := g.OutputFields("diff-tree", "-r", "-z", "--name-only", "--no-renames", pair[0], pair[1], "--")
	return paths
}

func listConflictsBatch(g git.Git, pairs []commitPair) (lists [][]string) {
	for _, merge := range mergeBatch(g, pairs) {
		lists = append(lists, merge.conflictFiles())
	}
	return lists
}

func listConflicts(g git.Git, pair commitPair) []string {
	merge, _ := mergeCommits(g, pair[0], pair[1])
	return merge.conflictFiles()
}
