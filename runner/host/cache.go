package host

import (
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner/status"
)

// LaneCache lists the lanes of a [Local] host repeatedly, and reads only the ledgers that changed.
type LaneCache struct {
	host    *Local
	watcher *fileWatcher

	mu      sync.Mutex
	readers map[string]*laneReader
	// lanes is replaced by each refresh, and never modified.
	lanes []status.Lane
}

// NewLaneCache returns an empty cache of the lanes of h.
func (h *Local) NewLaneCache() *LaneCache {
	return &LaneCache{host: h, watcher: &fileWatcher{}, readers: map[string]*laneReader{}}
}

// ListLanes is like [Host.ListLanes].
func (c *LaneCache) ListLanes() ([]status.Lane, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.refresh()
	return slices.Clone(c.lanes), err
}

// refresh updates c.lanes, and reports whether a lane may have changed. After an error, c.lanes is unchanged.
func (c *LaneCache) refresh() (changed bool, err error) {
	ids, err := c.host.ListLaneIDs()
	if err != nil {
		return false, err
	}
	lanes := make([]status.Lane, len(ids))
	var staleIndexes []int
	for i, id := range ids {
		if c.readers[id] == nil {
			c.readers[id] = c.host.newLaneReader(id)
		}
		if i < len(c.lanes) && c.lanes[i].ID == id && c.isCurrent(&c.lanes[i]) {
			lanes[i] = c.lanes[i]
		} else {
			staleIndexes = append(staleIndexes, i)
		}
	}
	refreshed := status.MapParallel(staleIndexes, func(i int) status.Lane { return c.readers[ids[i]].refresh(nil) })
	for i, lane := range refreshed {
		lanes[staleIndexes[i]] = lane
		// Only active lanes are watched: kqueue needs a descriptor for each file in a directory.
		if !lane.State.IsActive() {
			c.watcher.removeDir(lane.RecordsDir)
			continue
		}
		// Without a watch, the output of an active lane can change unobserved.
		changed = changed || !c.watcher.watched[lane.RecordsDir]
		c.watcher.addDir(lane.RecordsDir)
	}
	landedChanged := c.host.markLanded(lanes)
	changed = changed || landedChanged || !slices.EqualFunc(lanes, c.lanes, isSameVersion)
	c.lanes = lanes
	return changed, nil
}

// isCurrent reports whether a cached lane needs no refresh.
func (c *LaneCache) isCurrent(lane *status.Lane) bool {
	reader := c.readers[lane.ID]
	if reader.ledger.HasUnread() {
		return false
	}
	return !lane.State.IsActive() || c.watcher.watched[lane.RecordsDir] && reader.dir.IsLocked()
}

func isSameVersion(a, b status.Lane) bool {
	return a.ID == b.ID && a.Seq == b.Seq && a.State == b.State && a.RefsVersion == b.RefsVersion
}
