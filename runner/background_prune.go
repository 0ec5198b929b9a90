package runner

import (
	"os"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/store"
)

// PruneInterval is the minimum time between two automatic prunes, by the crew or at the start of a lane.
const PruneInterval = 6 * time.Hour

// pruneStampFile has the time of the last background prune as its modification time.
const pruneStampFile = "swept"

// startPruneIfDue runs the prune command in a detached process, at most once in [PruneInterval],
// and only if some lane has been inactive for that long.
func startPruneIfDue(repo *Repository) {
	isStale := func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || time.Since(info.ModTime()) > PruneInterval
	}
	stamp := repo.store.Path(pruneStampFile)
	if !isStale(stamp) {
		return
	}
	ids, _ := repo.store.ListLaneIDs()
	if !slices.ContainsFunc(ids, func(id string) bool { return isStale(repo.store.LaneDir(id).LedgerPath()) }) {
		return
	}
	if store.WriteCacheFile(stamp, nil) == nil {
		_, _, _ = proc.Detach(repo.Root(), os.DevNull, nil, "prune")
	}
}
