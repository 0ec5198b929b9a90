package crew

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// ItemStatus is the status of a backlog item. The values appear in --json output.
type ItemStatus string

// The values of [ItemStatus].
const (
	StatusReady   ItemStatus = "ready"   // it starts when a slot is free
	StatusWaiting ItemStatus = "waiting" // a predecessor has not met its goal yet
	StatusBlocked ItemStatus = "blocked" // the item is invalid, or a predecessor ended without meeting its goal
	StatusWorking ItemStatus = "working" // its lane is active
	StatusAsking  ItemStatus = "asking"  // its lane waits for an answer
	StatusStuck   ItemStatus = "stuck"   // its lane stopped, failed or crashed, or could not be started
	StatusDone    ItemStatus = "done"    // its lane is done, and has not landed
	StatusLanded  ItemStatus = "landed"  // its lane has landed, or the item is checked off
)

// Entry is a backlog item with its status.
type Entry struct {
	backlog.Item
	Status ItemStatus
	// Reason explains Status to the user. It can be empty.
	Reason string
	// Lane is nil until a lane has been started for the item.
	Lane *status.Lane
	// fingerprint is the result of [fingerprintItem].
	fingerprint string
	// dependencies has the predecessors' lanes that met their goal. The item's lane starts from their commits.
	dependencies []*ledger.LaneState
}

// fingerprintItem returns a hash of the text and the options of item, which changes when the user edits the item.
// Fingerprints are keys in state.json, so the computation must not change.
func fingerprintItem(item backlog.Item) string {
	return text.Fingerprint(fmt.Sprint(item.Text, item.Options))
}

// indexLanesByItem maps item keys to the latest of lanes that was started from the backlog at backlogPath.
func indexLanesByItem(lanes []status.Lane, backlogPath string) map[string]*status.Lane {
	index := map[string]*status.Lane{}
	for i := range lanes {
		if lane := &lanes[i]; lane.Item != "" && isSameBacklog(lane.Backlog, backlogPath) {
			index[lane.Item] = lane
		}
	}
	return index
}

// isSameBacklog reports whether a lane that was started from the file at lanePath belongs to the backlog
// at backlogPath. Items with the same title in different backlogs are different items.
func isSameBacklog(lanePath, backlogPath string) bool {
	// All checkouts of a repository share the default backlog.
	defaultSuffix := string(filepath.Separator) + backlog.Path("")
	if lanePath == backlogPath || strings.HasSuffix(lanePath, defaultSuffix) && strings.HasSuffix(backlogPath, defaultSuffix) {
		return true
	}
	laneFile, err := os.Stat(lanePath)
	if err != nil {
		return true // The file may have been moved to backlogPath.
	}
	backlogFile, err := os.Stat(backlogPath)
	return err == nil && os.SameFile(laneFile, backlogFile)
}

// buildEntries returns an entry for each item of list. lanesByItem is the result of [indexLanesByItem].
// rejections maps the fingerprints of the items that could not be started to the reasons.
func buildEntries(list backlog.Backlog, lanesByItem map[string]*status.Lane, rejections map[string]string) []Entry {
	resolver := statusResolver{list: list, rejections: rejections, entries: make([]Entry, len(list.Items))}
	for i, item := range list.Items {
		resolver.entries[i] = Entry{Item: item, Lane: lanesByItem[item.Key], fingerprint: fingerprintItem(item)}
	}
	for i := range resolver.entries {
		resolver.resolve(i)
	}
	return resolver.entries
}

// statusResolver sets the status of entries by a depth-first traversal of their predecessors.
type statusResolver struct {
	list       backlog.Backlog
	rejections map[string]string
	entries    []Entry
}

// resolve sets the status of entries[index] if it is not set, and returns the entry.
func (r statusResolver) resolve(index int) *Entry {
	entry := &r.entries[index]
	switch {
	case entry.Status != "":
	case entry.Checked || entry.Lane != nil:
		entry.Status, entry.Reason = deriveLaneStatus(entry)
	default:
		// A dependency cycle reaches this provisional status, which blocks every item in the cycle.
		entry.Status = StatusBlocked
		entry.Status, entry.Reason = r.derivePendingStatus(index)
	}
	return entry
}

// deriveLaneStatus returns the status of an entry that has a lane or is checked off.
func deriveLaneStatus(entry *Entry) (itemStatus ItemStatus, reason string) {
	lane := entry.Lane
	switch {
	case lane != nil && lane.State.IsActive():
		return StatusWorking, lane.StatusDetail()
	case entry.Checked, lane.IsFullyLanded():
		return StatusLanded, ""
	case lane.State == ledger.StateAsking:
		return StatusAsking, lane.StatusDetail()
	case lane.State == ledger.StateDone:
		return StatusDone, lane.StatusDetail()
	default:
		return StatusStuck, lane.StatusDetail()
	}
}

// derivePendingStatus returns the status of entries[index], which has no lane, and sets its dependencies.
func (r statusResolver) derivePendingStatus(index int) (itemStatus ItemStatus, reason string) {
	entry := &r.entries[index]
	if entry.DuplicateLine != 0 {
		return StatusBlocked, fmt.Sprintf("line %d has the same title as line %d; change one of the titles", entry.Line, entry.DuplicateLine)
	}
	predecessorIndexes, err := r.list.Predecessors(index)
	if err != nil {
		return StatusBlocked, err.Error()
	}
	if _, err := entry.Overrides(); err != nil {
		return StatusBlocked, err.Error()
	}

	itemStatus = StatusReady
	for _, predecessorIndex := range predecessorIndexes {
		predecessor := r.resolve(predecessorIndex)
		switch dependency := getDependencyStatus(predecessor); {
		case dependency == policy.DependencyMet:
			entry.dependencies = append(entry.dependencies, &predecessor.Lane.LaneState)
		case predecessor.Status == StatusLanded:
			// The predecessor's work is already on the base branch, or the user has checked it off.
		case dependency == policy.DependencyBlocked:
			itemStatus, reason = StatusBlocked, fmt.Sprintf("depends on %q, which is %s", predecessor.Title, predecessor.Status)
		case itemStatus == StatusReady:
			itemStatus, reason = StatusWaiting, fmt.Sprintf("depends on %q", predecessor.Title)
		}
	}
	if rejection := r.rejections[entry.fingerprint]; itemStatus == StatusReady && rejection != "" {
		return StatusStuck, rejection
	}
	return itemStatus, reason
}

// getDependencyStatus extends [policy.DependencyStatus] to a predecessor that may have no lane yet.
func getDependencyStatus(predecessor *Entry) policy.Dependency {
	switch {
	case predecessor.Lane != nil:
		return policy.DependencyStatus(&predecessor.Lane.LaneState)
	case predecessor.Status == StatusStuck, predecessor.Status == StatusBlocked:
		return policy.DependencyBlocked
	default:
		return policy.DependencyActive
	}
}
