package host

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/git/gittest"
)

func newTestWatcher(t *testing.T, dir string) *fileWatcher {
	t.Helper()
	watcher := newFileWatcher()
	t.Cleanup(watcher.close)
	watcher.addDir(dir)
	if !watcher.watched[dir] {
		t.Skip("this machine has no file watch available")
	}
	return watcher
}

func requireChange(t *testing.T, watcher *fileWatcher) change {
	t.Helper()
	observed, err := watcher.waitForChange(t.Context(), 20*time.Second)
	if observed == changeNone || err != nil {
		t.Fatalf("waitForChange observed no change: %v", err)
	}
	return observed
}

func TestFileWatcher_WatchesRecreatedDirectory(t *testing.T) {
	dir := t.TempDir()
	watcher := newTestWatcher(t, dir)
	for range 2 {
		gittest.Must(t, os.Remove(dir))
		for watcher.watched[dir] {
			requireChange(t, watcher)
		}
		gittest.Must(t, os.Mkdir(dir, 0o700))
		watcher.addDir(dir)
		if !watcher.watched[dir] {
			t.Fatal("the recreated directory is not watched")
		}
	}
}

func TestFileWatcher_ClassifiesTranscriptWriteAsOutput(t *testing.T) {
	dir := t.TempDir()
	watcher := newTestWatcher(t, dir)
	gittest.Must(t, os.WriteFile(filepath.Join(dir, "iteration-1.jsonl"), nil, 0o600))
	if actual := requireChange(t, watcher); actual != changeOutput {
		t.Errorf("change after a transcript write = %d, expected changeOutput", actual)
	}
	gittest.Must(t, os.WriteFile(filepath.Join(dir, "ledger.jsonl"), nil, 0o600))
	for requireChange(t, watcher) != changeOther {
		t.Log("a further transcript event arrived before the ledger event")
	}
}

func TestFileWatcher_StopsWhenOutOfDescriptors(t *testing.T) {
	dir := t.TempDir()
	watcher := newTestWatcher(t, dir)
	// fsnotify closes its own error channel, so the test injects another.
	errs := make(chan error, 1)
	errs <- &os.PathError{Op: "open", Path: dir, Err: syscall.EMFILE}
	watcher.watcher.Errors = errs
	requireChange(t, watcher)
	watcher.addDir(dir)
	if watcher.watched[dir] || watcher.watcher != nil {
		t.Error("the directory is still watched")
	}
}

func TestReplaceUpdate_KeepsUnreceivedLaneChange(t *testing.T) {
	updates := make(chan Update, 1)
	replaceUpdate(updates, Update{OutputOnly: false})
	replaceUpdate(updates, Update{OutputOnly: true})
	if (<-updates).OutputOnly {
		t.Error("an output update hid a lane change that had not been received")
	}
}
