// Package lanelist keeps the workstation's lanes and the selection, and shows them as a table and as a timeline.
package lanelist

import (
	"slices"
	"sort"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
)

// List is the lanes of one repository and the cursor on them. It is also the content of the Lanes tab.
type List struct {
	// rows is nil until the lanes have been read. Archived lanes are last.
	rows     []panes.LaneRow
	selected int
	// selectOnArrival is the ID of a new lane, which is selected when it first appears in rows.
	selectOnArrival string
	// requests lists the unacknowledged requests, oldest first.
	requests  []*request
	conflicts conflictCache
}

// IsLoaded reports whether the lanes have been read.
func (l *List) IsLoaded() bool { return l.rows != nil }

// Rows returns all rows, with archived lanes last. The caller must not modify them.
func (l *List) Rows() []panes.LaneRow { return l.rows }

// Lanes returns a copy of all lanes, which is safe to use off the update loop.
func (l *List) Lanes() []status.Lane {
	lanes := make([]status.Lane, len(l.rows))
	for i := range lanes {
		lanes[i] = l.rows[i].Lane
	}
	return lanes
}

// Selected returns the selected row, or nil if there are no lanes.
func (l *List) Selected() *panes.LaneRow {
	if len(l.rows) == 0 {
		return nil
	}
	return &l.rows[l.selected]
}

// SelectedIndex returns the index of the selected row in [List.Rows].
func (l *List) SelectedIndex() int { return l.selected }

// SelectIndex selects the row at index in [List.Rows].
func (l *List) SelectIndex(index int) { l.selected = index }

// Select selects the lane with id, and reports whether that lane is in the list.
// A lane that the watcher has not reported yet is selected when it appears.
func (l *List) Select(id string) bool {
	index := indexByID(l.rows, id)
	if index >= 0 {
		l.selected = index
	} else if id != "" {
		l.selectOnArrival = id
	}
	return index >= 0
}

func indexByID(rows []panes.LaneRow, id string) int {
	return slices.IndexFunc(rows, func(row panes.LaneRow) bool { return row.ID == id })
}

func indexByRef(rows []panes.LaneRow, ref status.LaneRef) int {
	for i := range rows {
		if rows[i].Ref == ref {
			return i
		}
	}
	return -1
}

// SetRows replaces the rows, and takes ownership of the slice. The selection stays on its lane.
// If no lane was selected, it selects initialID, else the first active lane, else the newest.
func (l *List) SetRows(rows []panes.LaneRow, initialID string) {
	archived := slices.DeleteFunc(slices.Clone(rows), func(row panes.LaneRow) bool { return !row.IsArchived() })
	unarchived := slices.DeleteFunc(rows, func(row panes.LaneRow) bool { return row.IsArchived() })
	previous := l.Selected()
	l.rows = slices.Insert(unarchived, len(unarchived), archived...)
	l.selected = l.chooseSelection(previous, initialID)
	if l.selectOnArrival != "" && l.Select(l.selectOnArrival) {
		l.selectOnArrival = ""
	}
	if previous != nil {
		l.UpdateLane(previous.Lane)
	}
	l.markPendingRows()
}

func (l *List) chooseSelection(previous *panes.LaneRow, initialID string) int {
	var index int
	if previous != nil {
		index = indexByRef(l.rows, previous.Ref)
	} else {
		index = indexByID(l.rows, initialID)
		if index < 0 {
			index = slices.IndexFunc(l.rows, func(row panes.LaneRow) bool { return row.State.IsActive() })
		}
	}
	if index < 0 {
		return max(l.countUnarchived()-1, 0)
	}
	return index
}

// UpdateOutput copies the output fields of the active lanes in rows, and reports whether any row's visible text changed.
func (l *List) UpdateOutput(rows []panes.LaneRow) (textChanged bool) {
	for i := range rows {
		source := &rows[i]
		if !source.State.IsActive() {
			continue
		}
		index := indexByRef(l.rows, source.Ref)
		if index < 0 {
			continue
		}
		row := &l.rows[index]
		textChanged = textChanged || row.Activity != source.Activity
		row.Activity = source.Activity
		row.LastOutputAt = source.LastOutputAt
		row.TranscriptVersion = source.TranscriptVersion
		row.NotesVersion = source.NotesVersion
		row.GateLogSize = source.GateLogSize
	}
	return textChanged
}

// UpdateLane replaces the state in the row of lane, if lane has later events.
func (l *List) UpdateLane(lane status.Lane) {
	index := indexByRef(l.rows, lane.Ref)
	if index >= 0 && l.rows[index].Seq < lane.Seq && l.rows[index].LedgerErr == nil {
		l.rows[index].Lane = lane
	}
}

// UpdateLanded copies the landed iterations of lanes into the rows.
func (l *List) UpdateLanded(lanes []status.Lane) {
	landed := map[status.LaneRef][]int{}
	for i := range lanes {
		landed[lanes[i].Ref] = lanes[i].LandedIterations
	}
	for i := range l.rows {
		l.rows[i].LandedIterations = landed[l.rows[i].Ref]
	}
}

func (l *List) countUnarchived() int {
	return sort.Search(len(l.rows), func(i int) bool { return l.rows[i].IsArchived() })
}
