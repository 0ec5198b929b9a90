package host

import (
	"os"
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/lane"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// Local is the [Host] of a repository on this machine.
type Local struct {
	repo  git.Repo
	store store.Store

	landedMu sync.Mutex
	landed   landing.LandedIndex
}

// NewLocal returns the host of repo. It creates no file.
func NewLocal(repo git.Repo) *Local { return &Local{repo: repo, store: store.New(repo.CommonDir)} }

// WorktreesDir returns the directory that contains the repository's lane worktrees under settings.
func (h *Local) WorktreesDir(settings config.Settings) string {
	return lane.WorktreesDir(h.repo.CommonDir, settings)
}

// OpenFile implements [Host].
func (h *Local) OpenFile(id, name string) (status.File, error) {
	file, err := os.Open(h.store.LaneDir(id).Path(name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ListLaneIDs implements [Host].
func (h *Local) ListLaneIDs() ([]string, error) { return h.store.ListLaneIDs() }

// ReadLane implements [Host].
func (h *Local) ReadLane(id string) status.Lane { return h.newLaneReader(id).refresh(nil) }

// ListLanes implements [Host].
func (h *Local) ListLanes() ([]status.Lane, error) {
	ids, err := h.ListLaneIDs()
	lanes := status.MapParallel(ids, h.ReadLane)
	h.markLanded(lanes)
	return lanes, err
}

// markLanded sets the fields of lanes that come from git. lanes must be all of the repository's lanes.
// It reports whether any LandedIterations changed.
func (h *Local) markLanded(lanes []status.Lane) (changed bool) {
	states := make([]*ledger.LaneState, len(lanes))
	for i := range lanes {
		states[i] = &lanes[i].LaneState
	}
	h.landedMu.Lock()
	defer h.landedMu.Unlock()
	h.landed.Update(h.repo, states)
	for i := range lanes {
		lane := &lanes[i]
		landed := h.landed.Landed[lane.ID]
		changed = changed || !slices.Equal(landed, lane.LandedIterations)
		lane.LandedIterations = landed
		lane.RefsVersion = h.landed.Key
		lane.BaseTip = h.landed.Tips[lane.BaseBranch]
	}
	return changed
}
