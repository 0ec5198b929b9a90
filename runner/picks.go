package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/worktree"
)

// selection is a list of commits to pick, with the lanes that created them.
type selection struct {
	picks []landing.Pick
	lanes []status.Lane
}

// resolvePicks resolves names, each a git revision or LANE:N, to picks. The commits of each lane are sorted by iteration.
func resolvePicks(repo git.Repo, finder *Finder, names []string) (selected selection, err error) {
	lanes, err := finder.ListLanes()
	if err != nil {
		return selected, err
	}
	revisions, err := expandIterationNames(lanes, names)
	if err != nil {
		return selected, err
	}
	commitIDs := repo.ResolveCommits(revisions)
	commits, err := repo.ReadCommits(slices.DeleteFunc(slices.Clone(commitIDs), func(id string) bool { return id == "" }))
	if err != nil {
		return selected, err
	}
	origins := indexOrigins(lanes)
	getShelfRefs := sync.OnceValue(func() map[string]string { return indexShelfRefs(repo) })
	for i, id := range commitIDs {
		if commits[id].Parent() == "" {
			return selected, UsageErrorf("%q is not a commit that can be picked; give LANE:N for an iteration that nightlane show LANE lists, or land the whole lane with: nightlane land LANE", revisions[i])
		}
		origin, known := origins[id]
		if !known {
			origin, known = origins[getShelfRefs()[id]]
		}
		if !known {
			selected.addPick(landing.Pick{Commit: id, Subject: text.SingleLine(commits[id].Subject, 200)})
			continue
		}
		if err := selected.addIteration(origin, id); err != nil {
			return selected, err
		}
	}
	return selected, nil
}

// commitOrigin is the iteration that created a commit or a shelf.
type commitOrigin struct {
	lane      *status.Lane
	iteration int
}

// indexOrigins maps each commit id and shelf ref of lanes to its iteration. A fork shares commits with its source,
// and the older lane is the origin.
func indexOrigins(lanes []status.Lane) map[string]commitOrigin {
	origins := map[string]commitOrigin{}
	for i := len(lanes) - 1; i >= 0; i-- {
		for _, it := range lanes[i].Iterations {
			if name := cmp.Or(it.Commit, it.Shelf); name != "" {
				origins[name] = commitOrigin{lane: &lanes[i], iteration: it.N}
			}
		}
	}
	return origins
}

// indexShelfRefs maps the commit id of each shelf to the first ref that points at it.
func indexShelfRefs(repo git.Repo) map[string]string {
	refs := map[string]string{}
	for _, ref := range slices.Backward(repo.ListRefs(worktree.AllShelvesPrefix)) {
		refs[ref.Object] = ref.Name
	}
	return refs
}

func (s *selection) addIteration(origin commitOrigin, commitID string) error {
	lane := origin.lane
	it, err := lane.ReadIteration(origin.iteration)
	if err != nil {
		return err
	}
	pick := landing.Pick{Commit: commitID, Lane: lane.AuthorLane(&it.IterationSummary), N: it.N, Subject: cmp.Or(it.Result.Summary, "Unfinished work")}
	// The message of a shelf describes its failure, so a picked shelf gets the message that its commit would have had.
	if it.Commit == "" {
		pick.Message = lane.Settings.FormatSubject(lane.ID, it.N, it.Result.Type, pick.Subject) + "\n\n" + git.FormatTrailers(pick.Lane, it.N)
	}
	if !slices.ContainsFunc(s.lanes, func(other status.Lane) bool { return other.ID == lane.ID }) {
		s.lanes = append(s.lanes, *lane)
	}
	s.addPick(pick)
	return nil
}

// addPick inserts pick before any later iteration of the same lane. It ignores a duplicate.
func (s *selection) addPick(pick landing.Pick) {
	index := slices.IndexFunc(s.picks, func(other landing.Pick) bool {
		return other.Commit == pick.Commit || pick.Lane != "" && other.Lane == pick.Lane && other.N > pick.N
	})
	if index < 0 {
		s.picks = append(s.picks, pick)
	} else if s.picks[index].Commit != pick.Commit {
		s.picks = slices.Insert(s.picks, index, pick)
	}
}

// expandIterationNames replaces each LANE:N in names with the commit or the shelf of that iteration.
func expandIterationNames(lanes []status.Lane, names []string) ([]string, error) {
	ids := make([]string, len(lanes))
	for i := range lanes {
		ids[i] = lanes[i].ID
	}
	revisions := slices.Clone(names)
	for i, name := range names {
		laneName, number, isIteration := strings.Cut(name, ":")
		if !isIteration {
			continue
		}
		id, err := matchLaneID(ids, laneName)
		if err != nil {
			return nil, err
		}
		revisions[i], err = findIterationRevision(&lanes[slices.Index(ids, id)], number)
		if err != nil {
			return nil, err
		}
	}
	return revisions, nil
}

func findIterationRevision(lane *status.Lane, number string) (string, error) {
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(lane.Iterations) {
		if lane.LedgerErr != nil {
			return "", lane.LedgerErr
		}
		return "", UsageErrorf("%s has no finished iteration %q; see: nightlane show %[1]s", lane.ID, number)
	}
	it := lane.Iterations[n-1]
	revision := cmp.Or(it.Commit, it.Shelf)
	if revision == "" {
		return "", UsageErrorf("iteration %s of %s neither committed nor shelved anything; see which did with: nightlane show %[2]s", number, lane.ID)
	}
	return revision, nil
}

// restrictLandedTo returns a copy of lane in which only the commits on branch count as landed.
func restrictLandedTo(repo git.Repo, lane status.Lane, branch string) status.Lane {
	lane.LandedIterations = landing.ListLandedOn(repo, &lane.LaneState, branch)
	return lane
}
