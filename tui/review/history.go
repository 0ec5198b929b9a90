package review

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
)

// historyCache keeps the iteration details of one lane. For all other lanes, only summaries are in memory.
type historyCache struct {
	loader  async.Loader[historyKey]
	lane    status.LaneRef
	history ledger.History
	err     error
}

type historyKey struct {
	lane status.LaneRef
	seq  int
}

// lookup returns the cached history of lane, or nil.
func (h *historyCache) lookup(lane *panes.LaneRow) ledger.History {
	if h.lane != lane.Ref {
		return nil
	}
	return h.history
}

func (h *historyCache) load(row *panes.LaneRow) tea.Cmd {
	key := historyKey{lane: row.Ref, seq: row.Seq}
	if !h.loader.IsDue(key) {
		return nil
	}
	lane := row.Lane
	cached := h.lookup(row)
	return h.loader.Start(key, func() func() {
		history := slices.Clone(cached)
		err := history.Update(&lane.LaneState)
		return func() {
			h.err = err
			if err == nil {
				h.lane = key.lane
				h.history = history
			}
		}
	})
}
