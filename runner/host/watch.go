package host

import (
	"context"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/budget"
)

// crashPollInterval bounds the delay until a crash is detected. A crash writes no file, so no watch reports it.
const crashPollInterval = time.Second

// ProposalsFile is the file in a repository's store that contains the open proposals.
const ProposalsFile = "proposals.json"

// Watch implements [Host]. It also sends an update when the proposals or the standalone calls change.
func (h *Local) Watch(ctx context.Context) <-chan Update {
	updates := make(chan Update, 1)
	go func() {
		defer close(updates)
		h.sendUpdates(ctx, updates)
	}()
	return updates
}

func (h *Local) sendUpdates(ctx context.Context, updates chan Update) {
	cache := h.NewLaneCache()
	cache.watcher = newFileWatcher()
	defer cache.watcher.close()

	var lastRefresh time.Time
	var lastVersion int64
	var listErr error
	observed := changeOther
	for {
		// Output changes no lane, so a flood of output is forwarded without a refresh.
		if observed != changeOutput || time.Since(lastRefresh) >= crashPollInterval {
			cache.watcher.addDir(h.store.LanesDir())
			changed, err := cache.refresh()
			version := h.readRepositoryStateVersion()
			if changed || version != lastVersion || (err == nil) != (listErr == nil) {
				observed = changeOther
			}
			listErr = err
			lastVersion = version
			lastRefresh = time.Now()
		}
		if observed != changeNone {
			replaceUpdate(updates, Update{Lanes: cache.lanes, OutputOnly: observed == changeOutput, Err: listErr})
		}
		var err error
		observed, err = cache.watcher.waitForChange(ctx, crashPollInterval)
		if err != nil {
			return
		}
	}
}

// replaceUpdate sends update, merged with any update that has not been received yet. The caller is the only sender.
func replaceUpdate(updates chan Update, update Update) {
	select {
	case unreceived := <-updates:
		update.OutputOnly = update.OutputOnly && unreceived.OutputOnly
	default:
	}
	updates <- update
}

// readRepositoryStateVersion returns a number that changes with the proposals and the standalone calls.
func (h *Local) readRepositoryStateVersion() (version int64) {
	for _, name := range []string{ProposalsFile, budget.CallsFile} {
		if info, err := os.Stat(h.store.Path(name)); err == nil {
			version += info.ModTime().UnixMicro() + info.Size()
		}
	}
	return version
}
