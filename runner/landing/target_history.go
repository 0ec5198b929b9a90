package landing

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// recordSeparator starts each record in the output of a git command whose format starts with "%x00%x01".
const recordSeparator = "\x00\x01"

var (
	// trailerPattern allows indentation and list markers, because a squash by git or by a forge quotes the original messages.
	trailerPattern = text.LazyRegexp(`(?m)^[\s*>-]*(` + git.LaneTrailer + `|` + git.IterationTrailer + `): (\S+)\s*$`)
	// revertPattern captures the reverted commit and, for a merge, its mainline parent.
	revertPattern = text.LazyRegexp(`This reverts commit ([0-9a-f]{40,})(?:, reversing\s+changes made to ([0-9a-f]{40,}))?`)
)

// targetCommit is a commit on a target branch.
type targetCommit struct {
	id      string
	message string
	paths   []string
}

// iterationTrailers are the values of the trailers that identify an iteration in a commit message.
type iterationTrailers struct{ lane, iteration string }

// findLanded returns the iterations of lanes whose work is on one of refs and has not been reverted.
// It identifies work by commit ID, by trailers, or by a squash commit with the same patch as the whole lane.
func findLanded(g git.Git, refs []string, lanes []*ledger.LaneState) (LandedIterations, error) {
	lanes = slices.DeleteFunc(slices.Clone(lanes), func(lane *ledger.LaneState) bool { return len(lane.Iterations) == 0 || lane.Expired })
	if len(lanes) == 0 || len(refs) == 0 {
		return nil, nil
	}
	commits, err := listTargetCommits(g, refs, lanes)
	if err != nil {
		return nil, err
	}
	commits = removeReverted(g, commits)
	landed, incomplete := matchIterations(lanes, commits)
	for _, lane := range findSquashedLanes(g, incomplete, commits) {
		for i := range lane.Iterations {
			if it := &lane.Iterations[i]; it.IsOnBranch() && !slices.Contains(landed[lane.ID], it.N) {
				landed[lane.ID] = append(landed[lane.ID], it.N)
			}
		}
		slices.Sort(landed[lane.ID])
	}
	return landed, nil
}

// listTargetCommits returns the commits on refs since the common ancestor of the lanes' base commits, newest first.
func listTargetCommits(g git.Git, refs []string, lanes []*ledger.LaneState) (commits []targetCommit, err error) {
	args := []string{
		"log", "-z", "--ignore-missing", "--topo-order", "--no-show-signature",
		"--no-renames", "--no-relative", "--name-only", "--format=%x00%x01%H%x00%B",
	}
	args = append(args, refs...)
	if ancestor := findCommonBase(g, lanes); ancestor != "" {
		args = append(args, "^"+ancestor)
	}
	output, err := g.Output(append(args, "--")...)
	for _, record := range strings.Split(output, recordSeparator)[1:] {
		fields := strings.Split(strings.TrimSuffix(record, "\x00"), "\x00")
		if len(fields) < 2 {
			continue
		}
		paths := fields[2:]
		if len(paths) > 0 {
			paths[0] = strings.TrimPrefix(paths[0], "\n")
		}
		commits = append(commits, targetCommit{id: fields[0], message: fields[1], paths: paths})
	}
	return commits, err
}

// findCommonBase returns the common ancestor of the base commits of lanes, or "" if there is none.
func findCommonBase(g git.Git, lanes []*ledger.LaneState) string {
	var bases []string
	for _, lane := range lanes {
		if !slices.Contains(bases, lane.BaseCommit) {
			bases = append(bases, lane.BaseCommit)
		}
	}
	if len(bases) == 1 {
		return bases[0]
	}
	ancestor, _ := g.Output(append([]string{"merge-base", "--octopus"}, bases...)...)
	return ancestor
}

// removeReverted returns commits, which are ordered newest first, without those that a later commit reverts.
// A revert that was itself reverted has no effect.
func removeReverted(g git.Git, commits []targetCommit) (remaining []targetCommit) {
	reverted := map[string]bool{}
	for _, commit := range commits {
		if reverted[commit.id] {
			continue
		}
		remaining = append(remaining, commit)
		for _, match := range revertPattern().FindAllStringSubmatch(commit.message, -1) {
			revertedID, mainline := match[1], match[2]
			reverted[revertedID] = true
			if mainline == "" {
				continue
			}
			// Reverting a merge also reverts every commit that it merged.
			mergedIDs, _ := g.Output("rev-list", mainline+".."+revertedID, "--")
			for id := range strings.FieldsSeq(mergedIDs) {
				reverted[id] = true
			}
		}
	}
	return remaining
}

// matchIterations returns the iterations that commits contain by ID or by trailers,
// and the lanes that have at least one commit for which there is no such match.
func matchIterations(lanes []*ledger.LaneState, commits []targetCommit) (landed LandedIterations, incomplete []*ledger.LaneState) {
	hasCommit := map[string]bool{}
	hasTrailers := map[iterationTrailers]bool{}
	for _, commit := range commits {
		hasCommit[commit.id] = true
		for _, trailers := range parseTrailers(commit.message) {
			hasTrailers[trailers] = true
		}
	}
	landed = LandedIterations{}
	for _, lane := range lanes {
		hasUnmatchedCommit := false
		for i := range lane.Iterations {
			it := &lane.Iterations[i]
			trailers := iterationTrailers{lane: lane.AuthorLane(it), iteration: strconv.Itoa(it.N)}
			if hasCommit[it.Commit] || hasTrailers[trailers] {
				landed[lane.ID] = append(landed[lane.ID], it.N)
			} else if it.IsOnBranch() {
				hasUnmatchedCommit = true
			}
		}
		if hasUnmatchedCommit {
			incomplete = append(incomplete, lane)
		}
	}
	return landed, incomplete
}

// parseTrailers returns each iteration trailer in message, paired with the closest lane trailer before it.
func parseTrailers(message string) (trailers []iterationTrailers) {
	lane := ""
	for _, match := range trailerPattern().FindAllStringSubmatch(message, -1) {
		key, value := match[1], match[2]
		if key == git.LaneTrailer {
			lane = value
		} else {
			trailers = append(trailers, iterationTrailers{lane: lane, iteration: value})
		}
	}
	return trailers
}
