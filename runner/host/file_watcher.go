package host

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/nightlane/nightlane/runner/store"
)

// debounceInterval is the minimum time between two wake-ups, so that a burst of writes causes one.
const debounceInterval = 10 * time.Millisecond

// change is what a [fileWatcher] observed during one wait.
type change int

const (
	// changeNone means that the wait timed out.
	changeNone change = iota
	// changeOutput means that only iteration files changed: transcripts and command logs.
	changeOutput
	changeOther
)

// fileWatcher wakes a reader when files may have changed. Readers must also poll: a process that dies
// writes no file, and a machine can run out of watches. The zero value watches nothing.
type fileWatcher struct {
	// watcher is nil if watching is unavailable.
	watcher  *fsnotify.Watcher
	watched  map[string]bool
	lastWake time.Time
}

func newFileWatcher() *fileWatcher {
	watcher, _ := fsnotify.NewWatcher()
	return &fileWatcher{watcher: watcher, watched: map[string]bool{}}
}

// addDir starts watching dir, if possible.
func (w *fileWatcher) addDir(dir string) {
	if w.watched[dir] || w.watcher == nil {
		return
	}
	if err := w.watcher.Add(dir); err != nil {
		// kqueue keeps the descriptors that it opened before the failure.
		_ = w.watcher.Remove(dir)
		w.handleError(err)
		return
	}
	w.watched[dir] = true
}

func (w *fileWatcher) removeDir(dir string) {
	if w.watched[dir] {
		_ = w.watcher.Remove(dir)
		delete(w.watched, dir)
	}
}

// handleError disables watching if the process is out of descriptors. kqueue uses one descriptor for
// each file in a watched directory, and would leave none for reading ledgers.
func (w *fileWatcher) handleError(err error) {
	if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		_ = w.watcher.Close()
		w.watcher = nil
		clear(w.watched)
	}
}

// waitForChange returns after a change or after timeout. It returns ctx.Err() if ctx is done first.
func (w *fileWatcher) waitForChange(ctx context.Context, timeout time.Duration) (change, error) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	observed := changeNone
	for {
		var events <-chan fsnotify.Event
		var errs <-chan error
		if w.watcher != nil {
			events, errs = w.watcher.Events, w.watcher.Errors
		}
		latest := changeOther
		select {
		case <-ctx.Done():
			return observed, ctx.Err()
		case <-timer.C:
			w.lastWake = time.Now()
			return observed, nil
		case event := <-events:
			// A watch ends when its directory is removed, and the directory may be created again.
			if event.Has(fsnotify.Remove | fsnotify.Rename) {
				delete(w.watched, event.Name)
			}
			if _, isOutput := store.ParseIterationFileName(filepath.Base(event.Name)); isOutput {
				latest = changeOutput
			}
		case err := <-errs:
			w.handleError(err)
		}
		if observed == changeNone {
			timer.Reset(debounceInterval - time.Since(w.lastWake))
		}
		observed = max(observed, latest)
	}
}

// close does not block: the kernel takes milliseconds to remove watches.
func (w *fileWatcher) close() {
	if w.watcher != nil {
		go w.watcher.Close()
	}
}
