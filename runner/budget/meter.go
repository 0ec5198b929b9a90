// Package budget tracks what lanes share: a repository's spending in one night, and the usage limits of agents.
package budget

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// CallsFile is the file in a repository's store that records the agent calls that belong to no lane.
const CallsFile = "calls.jsonl"

// costTolerance compensates for rounding errors in a sum of dollar amounts.
const costTolerance = 1e-9

// NightStart returns the start of the night that contains t. A night lasts from noon to noon, in local time.
func NightStart(t time.Time) time.Time {
	t = t.Local()
	noon := time.Date(t.Year(), t.Month(), t.Day(), 12, 0, 0, 0, t.Location())
	if t.Before(noon) {
		return noon.AddDate(0, 0, -1)
	}
	return noon
}

// LoadCalls returns the calls in [CallsFile], oldest first. It returns a [store.ReadError] if the file is unreadable.
func LoadCalls(s store.Store) ([]ledger.AuxiliaryCall, error) {
	return store.ReadJSONRecords[ledger.AuxiliaryCall](s.Path(CallsFile))
}

// Meter sums a repository's spending from its ledgers and [CallsFile].
// It reads each ledger incrementally, and is not safe for concurrent use.
type Meter struct {
	Store store.Store
	// readers has a reader for each lane ID whose ledger changed in the current night.
	readers map[string]*ledger.Reader
}

// HasReached reports whether the current night's cost has reached limit. A limit of 0 is never reached.
// If it returns an error, the cost is unknown and the caller must not start an agent call.
func (m *Meter) HasReached(limit config.Dollars) (bool, error) {
	if limit <= 0 {
		return false, nil
	}
	usage, err := m.sumUsageSince(NightStart(time.Now()))
	if err != nil {
		return false, fmt.Errorf("check budget.cost: %w", err)
	}
	return usage.Cost.USD >= float64(limit)-costTolerance, nil
}

// sumUsageSince returns the usage of the calls, in all lanes and roles, that have ended since start.
func (m *Meter) sumUsageSince(start time.Time) (ledger.Usage, error) {
	calls, err := LoadCalls(m.Store)
	if err != nil {
		return ledger.Usage{}, err
	}
	laneIDs, err := m.Store.ListLaneIDs()
	if err != nil {
		return ledger.Usage{}, fmt.Errorf("list lanes: %w", err)
	}
	total := ledger.SumUsageSince(calls, start)
	readers := map[string]*ledger.Reader{}
	for _, id := range laneIDs {
		path := m.Store.LaneDir(id).LedgerPath()
		if info, err := os.Stat(path); err == nil && info.ModTime().Before(start) {
			continue
		}
		reader, err := readLedger(path, m.readers[id])
		if err != nil {
			return ledger.Usage{}, err
		}
		readers[id] = reader
		total = total.Add(reader.State.UsageSince(start))
	}
	m.readers = readers
	return total, nil
}

// readLedger updates reader from the ledger at path, or loads the ledger if reader is nil. Only an I/O error is
// returned. A corrupt ledger counts up to its first invalid event, because its lane cannot spend anything more.
func readLedger(path string, reader *ledger.Reader) (*ledger.Reader, error) {
	var err error
	switch {
	case reader == nil:
		reader, err = ledger.Load(path)
	case reader.HasUnread():
		err = reader.Read(nil)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
		return nil, &store.ReadError{Path: path, Err: pathErr.Err}
	}
	return reader, nil
}
