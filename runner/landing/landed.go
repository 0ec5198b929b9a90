package landing

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// landedCacheFileName is the file that caches a [LandedIndex] between processes.
const landedCacheFileName = "landed.cache"

// LandedIterations maps a lane's ID to the sorted numbers of its iterations whose work is on a target branch.
type LandedIterations map[string][]int

// LandedIndex records which work has landed, for one state of the repository.
type LandedIndex struct {
	// Key changes whenever Landed may have changed.
	Key    string
	Landed LandedIterations
	// Tips maps each lane's base branch to its commit.
	Tips map[string]string
}

// Update recomputes the index from git history, so it also finds work that was landed with other tools.
// It starts no git process if no target branch has moved.
func (index *LandedIndex) Update(repo git.Repo, lanes []*ledger.LaneState) {
	refs := listTargetRefs(repo, lanes)
	key := computeIndexKey(repo, refs, lanes)
	if key == index.Key {
		return
	}
	cachePath := store.New(repo.CommonDir).Path(landedCacheFileName)
	if cached, err := store.ReadJSON[LandedIndex](cachePath); err == nil && cached.Key == key {
		*index = cached
		return
	}
	landed, err := findLanded(repo.WithoutHooks(), refs, lanes)
	*index = LandedIndex{Key: key, Landed: landed, Tips: map[string]string{}}
	for _, lane := range lanes {
		if _, known := index.Tips[lane.BaseBranch]; !known && lane.BaseBranch != "" {
			index.Tips[lane.BaseBranch] = repo.ResolveCommit(git.HeadsPrefix + lane.BaseBranch)
		}
	}
	if err == nil && len(lanes) > 0 {
		_ = store.WriteCacheJSON(cachePath, index)
	}
}

// ListLanded returns the numbers of the lane's iterations that have landed on any target branch.
func ListLanded(repo git.Repo, lane *ledger.LaneState) []int {
	lanes := []*ledger.LaneState{lane}
	landed, _ := findLanded(repo.WithoutHooks(), listTargetRefs(repo, lanes), lanes)
	return landed[lane.ID]
}

// ListLandedOn returns the numbers of the lane's iterations that have landed on branch, locally or on origin.
func ListLandedOn(repo git.Repo, lane *ledger.LaneState, branch string) []int {
	landed, _ := findLanded(repo.WithoutHooks(), listBranchRefs(branch), []*ledger.LaneState{lane})
	return landed[lane.ID]
}

func listBranchRefs(branch string) []string {
	return []string{git.HeadsPrefix + branch, "refs/remotes/origin/" + branch}
}

// listTargetRefs returns the local and origin refs of the lanes' base branches and of the branches in the journal.
func listTargetRefs(repo git.Repo, lanes []*ledger.LaneState) (refs []string) {
	var branches []string
	for _, lane := range lanes {
		branches = append(branches, lane.BaseBranch)
	}
	// An unreadable journal must not hide the lanes. Work on other branches then counts as
	// not landed, so nothing is deleted, and the next landing or undo reports the error.
	records, _ := readJournal(repo)
	for _, record := range records {
		branches = append(branches, record.Branch)
	}
	slices.Sort(branches)
	for _, branch := range slices.Compact(branches) {
		if branch != "" && !strings.HasPrefix(branch, git.LaneBranchPrefix) {
			refs = append(refs, listBranchRefs(branch)...)
		}
	}
	return refs
}

// computeIndexKey hashes the inputs of findLanded without running git.
func computeIndexKey(repo git.Repo, refs []string, lanes []*ledger.LaneState) string {
	hash := sha256.New()
	for _, ref := range refs {
		fmt.Fprintln(hash, ref, git.ReadLooseRef(repo.CommonDir, ref))
	}
	for _, name := range []string{"packed-refs", "reftable/tables.list"} {
		if info, err := os.Stat(filepath.Join(repo.CommonDir, name)); err == nil {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, lane := range lanes {
		fmt.Fprintln(hash, lane.ID)
		// A new commit of an active lane cannot be on a target branch unless that branch has moved too.
		if !lane.State.IsActive() || lane.Settings.CurrentBranch {
			fmt.Fprintln(hash, lane.Head)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
