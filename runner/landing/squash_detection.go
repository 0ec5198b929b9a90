package landing

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

// findSquashedLanes returns the lanes whose whole change equals one of commits, which are ordered newest first.
// This detects a squash whose message has no trailers. It runs two git processes, regardless of the number of lanes.
func findSquashedLanes(g git.Git, lanes []*ledger.LaneState, commits []targetCommit) (squashed []*ledger.LaneState) {
	candidates := findSquashCandidates(g, lanes, commits)
	var specs []string
	for lane, commitIDs := range candidates {
		specs = append(specs, formatLaneDiffSpec(lane))
		specs = append(specs, commitIDs...)
	}
	patchIDs := map[string]string{}
	for commit, patch := range readDiffs(g, specs, "-p", "-U0", "--binary", "--no-ext-diff", "--no-textconv") {
		patchIDs[commit] = computePatchID(patch)
	}
	for _, lane := range lanes {
		lanePatchID := patchIDs[lane.Head]
		hasSamePatch := func(commit string) bool { return patchIDs[commit] == lanePatchID }
		if lanePatchID != "" && slices.ContainsFunc(candidates[lane], hasSamePatch) {
			squashed = append(squashed, lane)
		}
	}
	return squashed
}

// findSquashCandidates returns, for each lane, the commits that are newer than its base and change exactly the same paths.
func findSquashCandidates(g git.Git, lanes []*ledger.LaneState, commits []targetCommit) map[*ledger.LaneState][]string {
	indexByID := map[string]int{}
	indexesByPaths := map[string][]int{}
	for i, commit := range commits {
		indexByID[commit.id] = i
		paths := strings.Join(commit.paths, "\x00")
		indexesByPaths[paths] = append(indexesByPaths[paths], i)
	}
	countNewerCommits := func(lane *ledger.LaneState) int {
		if index, found := indexByID[lane.BaseCommit]; found {
			return index
		}
		return len(commits)
	}

	var specs []string
	for _, lane := range lanes {
		if countNewerCommits(lane) > 0 {
			specs = append(specs, formatLaneDiffSpec(lane))
		}
	}
	pathsByHead := readDiffs(g, specs, "-z", "--name-only")
	candidates := map[*ledger.LaneState][]string{}
	for _, lane := range lanes {
		paths := strings.Trim(pathsByHead[lane.Head], "\x00\n")
		if paths == "" {
			continue
		}
		for _, index := range indexesByPaths[paths] {
			if index < countNewerCommits(lane) {
				candidates[lane] = append(candidates[lane], commits[index].id)
			}
		}
	}
	return candidates
}

// formatLaneDiffSpec returns the input line with which readDiffs compares the lane's head with its base.
func formatLaneDiffSpec(lane *ledger.LaneState) string { return lane.Head + " " + lane.BaseCommit }

// readDiffs runs git diff-tree with options, and returns the output for each spec, keyed by its first commit.
// A spec is "COMMIT", to compare with the parent, or "COMMIT BASE".
func readDiffs(g git.Git, specs []string, options ...string) map[string]string {
	if len(specs) == 0 {
		return nil
	}
	input := strings.Join(slices.Compact(slices.Sorted(slices.Values(specs))), "\n") + "\n"
	args := append([]string{"diff-tree", "--stdin", "-r", "--no-renames", "--format=%x00%x01%H%x01"}, options...)
	output, _ := g.WithInput(input).RawOutput(args...)
	diffs := map[string]string{}
	for _, record := range strings.Split(output, recordSeparator)[1:] {
		commit, diff, _ := strings.Cut(record, "\x01")
		diffs[commit] = diff
	}
	return diffs
}

// computePatchID hashes patch without its line numbers and object IDs, so that the result does not depend on the base.
func computePatchID(patch string) string {
	hash := sha256.New()
	for line := range strings.Lines(strings.Trim(patch, "\n")) {
		if !strings.HasPrefix(line, "@@ ") && !strings.HasPrefix(line, "index ") {
			hash.Write([]byte(line))
		}
	}
	return string(hash.Sum(nil))
}
