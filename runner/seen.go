package runner

import (
	"time"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

const seenFile = "seen.json"

func readSeen(records store.Store) (status.SeenState, error) {
	return store.ReadJSON[status.SeenState](records.Path(seenFile))
}

// MarkSeen records that the workstation has displayed items, and that it was open until now.
// It writes nothing in a repository without lanes.
func (i *Inbox) MarkSeen(items []status.Item) error {
	records := i.repo.store
	if ids, err := records.ListLaneIDs(); err != nil || len(ids) == 0 {
		return err
	}
	lock, err := records.Lock("seen")
	if err != nil {
		return err
	}
	defer lock.Release()
	seen, err := readSeen(records)
	if err != nil {
		return err
	}
	seen.LastClosedAt = time.Now().UTC()
	if seen.Items == nil {
		seen.Items = map[string]time.Time{}
	}
	for _, item := range items {
		seen.Items[item.ID] = item.At
	}
	return store.WriteJSON(records.Path(seenFile), seen)
}
