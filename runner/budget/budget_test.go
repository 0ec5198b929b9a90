package budget

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertReadError(t *testing.T, err error, expectedPath string) {
	t.Helper()
	if readErr, ok := errors.AsType[*store.ReadError](err); !ok || readErr.Path != expectedPath {
		t.Errorf("error = %v, expected a ReadError for %s", err, expectedPath)
	}
}

func newStore(t *testing.T) store.Store {
	t.Helper()
	s := store.New(t.TempDir())
	must(t, os.MkdirAll(s.LanesDir(), 0o700))
	return s
}

func TestNightStart_IsPreviousNoon(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.Local) }
	for now, expected := range map[time.Time]time.Time{at(2, 11): at(1, 12), at(2, 12): at(2, 12), at(2, 23): at(2, 12)} {
		if actual := NightStart(now); !actual.Equal(expected) {
			t.Errorf("NightStart(%v) = %v, expected %v", now, actual, expected)
		}
	}
}

func TestHasReached_CountsOnlyCurrentNight(t *testing.T) {
	meter := Meter{Store: newStore(t)}
	for _, offset := range []time.Duration{-48 * time.Hour, time.Hour} {
		call := ledger.AuxiliaryCall{At: time.Now().Add(offset), Usage: ledger.Usage{Cost: ledger.KnownCost(2)}}
		must(t, store.AppendJSONRecord(meter.Store.Path(CallsFile), call))
	}
	for limit, expected := range map[config.Dollars]bool{0: false, 2: true, 3: false} {
		if actual, err := meter.HasReached(limit); actual != expected || err != nil {
			t.Errorf("HasReached(%v) = %v, %v; expected %v", limit, actual, err, expected)
		}
	}
}

func TestHasReached_ReportsUnreadableFile(t *testing.T) {
	for name, getPath := range map[string]func(store.Store) string{
		"calls":  func(s store.Store) string { return s.Path(CallsFile) },
		"ledger": func(s store.Store) string { return s.LaneDir("1-a").LedgerPath() },
	} {
		t.Run(name, func(t *testing.T) {
			meter := Meter{Store: newStore(t)}
			path := getPath(meter.Store)
			must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			// A symlink loop is unreadable for every user, including root.
			must(t, os.Symlink(path, path))
			_, err := meter.HasReached(1)
			assertReadError(t, err, path)
		})
	}
}

func TestRecordUsageLimit_CountsConcurrentRejectionsOnce(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	resetAt := time.Now().Add(time.Hour)
	must(t, RecordUsageLimit("claude", "first", resetAt))
	must(t, RecordUsageLimit("claude", "second", time.Time{}))
	actual, err := LoadUsageLimit("claude")
	if err != nil || actual.Attempts != 1 || actual.Detail != "first" || !actual.Until.Equal(resetAt.Add(resetMargin)) {
		t.Errorf("LoadUsageLimit = %+v, %v; expected the first record", actual, err)
	}
}

func TestUsageLimit_UnreadableRecordIsReportedAndPreserved(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	path := usageLimitPath("claude")
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte("{"), 0o600))

	_, err := LoadUsageLimit("claude")
	assertReadError(t, err, path)
	assertReadError(t, RecordUsageLimit("claude", "", time.Time{}), path)
	if content, _ := os.ReadFile(path); string(content) != "{" {
		t.Errorf("the record was overwritten with %q", content)
	}
}
