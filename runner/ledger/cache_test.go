package ledger

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// populateFields sets every exported field under v to a non-zero value. Pointers to numbers point to zero.
func populateFields(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(-1 << 40)
	case reflect.Float64:
		v.SetFloat(0.1)
	case reflect.String:
		v.SetString("夜\x00" + v.Type().Name())
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		if v.Elem().Kind() == reflect.Struct {
			populateFields(v.Elem())
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		populateFields(v.Index(1))
	case reflect.Map:
		key := reflect.New(v.Type().Key()).Elem()
		value := reflect.New(v.Type().Elem()).Elem()
		populateFields(key)
		populateFields(value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)))
			return
		}
		for _, field := range v.Fields() {
			if field.CanSet() {
				populateFields(field)
			}
		}
	}
}

// newReaderWithoutEvents returns a reader at the end of a file of zeros, so that only the cache can provide a state.
func newReaderWithoutEvents(t *testing.T) *Reader {
	t.Helper()
	r := NewReader(filepath.Join(t.TempDir(), "ledger.jsonl"))
	r.offset = minCachedLedgerBytes
	requireNoError(t, os.WriteFile(r.State.file.path, make([]byte, minCachedLedgerBytes), 0o600))
	return r
}

func TestCache_PreservesEveryField(t *testing.T) {
	saved := newReaderWithoutEvents(t)
	populateFields(reflect.ValueOf(&saved.State).Elem())
	saved.saveCache()
	if loaded, err := Load(saved.State.file.path); err != nil || !reflect.DeepEqual(saved.State, loaded.State) {
		t.Errorf("saved:  %+v\nloaded: %+v\nerror: %v", saved.State, loaded.State, err)
	}
}

func TestCache_IgnoredIfInvalid(t *testing.T) {
	for name, invalidate := range map[string]func(r *Reader, cache []byte) error{
		"cache truncated": func(r *Reader, cache []byte) error {
			return os.WriteFile(r.cachePath(), cache[:len(cache)-1], 0o600)
		},
		"cache modified": func(r *Reader, cache []byte) error {
			return os.WriteFile(r.cachePath(), bytes.Replace(cache, []byte("cached"), []byte("edited"), 1), 0o600)
		},
		"ledger extended": func(r *Reader, _ []byte) error { return os.Truncate(r.State.file.path, minCachedLedgerBytes+1) },
		"ledger modified": func(r *Reader, _ []byte) error { return os.Chtimes(r.State.file.path, time.Time{}, time.Unix(1, 0)) },
	} {
		r := newReaderWithoutEvents(t)
		r.State.Head = "cached"
		r.saveCache()
		cache, err := os.ReadFile(r.cachePath())
		requireNoError(t, err)
		requireNoError(t, invalidate(r, cache))
		if loaded, _ := Load(r.State.file.path); loaded.State.Head != "" {
			t.Errorf("%s: Load used the cache", name)
		}
	}
}

func TestLoad_ResultIsIndependentOfCache(t *testing.T) {
	w := createLedger(t, newIterationEvents(1, OutcomeCommitted)...)
	appendEvents(t, w, Event{Type: EventNotice, Text: strings.Repeat("x", minCachedLedgerBytes)}, Event{Type: EventEnded, State: StateDone})
	requireNoError(t, w.Close())
	assertLoadMatchesWriter := func(cacheCondition string) {
		t.Helper()
		if r, err := Load(w.State.file.path); err != nil || r.HasUnread() || !reflect.DeepEqual(r.State, w.State) {
			t.Fatalf("%s cache: state differs from the writer's; error = %v", cacheCondition, err)
		}
	}
	_, err := os.Stat(w.cachePath())
	requireNoError(t, err)
	assertLoadMatchesWriter("valid")

	requireNoError(t, os.Truncate(w.cachePath(), 100))
	assertLoadMatchesWriter("truncated")

	w, err = OpenWriter(w.State.file.path)
	requireNoError(t, err)
	defer w.Close()
	appendEvents(t, w, Event{Type: EventStarted})
	assertLoadMatchesWriter("stale")
}
