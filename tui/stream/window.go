package stream

import (
	"context"
	"slices"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/transcript"
)

// maxCatchUpBytes is the amount of new output above which reading back from the end is faster than reading on.
const maxCatchUpBytes = 96 << 10

// source identifies a lane's stream under one filter.
type source struct {
	lane   status.LaneRef
	filter panes.Filter
}

// anchor is a scroll position that stays valid while the window moves. The zero value follows the end of the stream.
type anchor struct {
	pinned   bool
	position panes.Position
	// line is the first visible line of the entry at position.
	line int
}

// window is the range of a lane's stream that is in memory.
// Its size depends on the screen height, never on the size of the transcripts.
type window struct {
	source source
	// entries are all entries at or after from, and before to.
	entries  []panes.Entry
	from, to panes.Position
	atEnd    bool
	// err is the last read error. The window skips a transcript that it cannot read.
	err error
}

// windowRadius returns how many entries to load on each side of the anchor. A tool call and
// its result share a row, so a pinned stream gets two screens, and a following stream gets one.
func windowRadius(height int, pinned bool) int {
	if pinned {
		return max(4*height, 100)
	}
	return 2*height + 4
}

func streamStart() panes.Position { return iterationStart(1) }

func iterationStart(n int) panes.Position {
	return panes.Position{Iteration: n, Offset: panes.OffsetStart}
}

func iterationEnd(n int) panes.Position {
	return panes.Position{Iteration: n, Offset: panes.OffsetEnd}
}

// readStreamEnd returns the position after the last entry of lane.
func readStreamEnd(lane *status.Lane) panes.Position {
	if lane.Current == nil {
		return iterationStart(len(lane.Iterations) + 1)
	}
	// An error here recurs in the read of the first page, which reports it.
	_, offset, _ := readRows(lane, pageRequest{iteration: lane.Current.N, filter: panes.FilterReadable, offset: transcript.EndOffset})
	return panes.Position{Iteration: lane.Current.N, Offset: offset}
}

func newEmptyWindow(src source, position panes.Position) window {
	position.Index = 0
	return window{source: src, from: position, to: position}
}

// slide returns a window with up to radius entries on each side of target, and reuses the entries of w.
// It reads files, and does not modify w. If ctx is done, the result is partial.
func (w window) slide(ctx context.Context, lane *status.Lane, filter panes.Filter, target anchor, radius int) window {
	src := source{lane: lane.Ref, filter: filter}
	w.entries = slices.Clone(w.entries)
	if w.hasStaleOutcome(lane) {
		w = window{}
	}
	center := target.position
	if target.pinned {
		if w.source != src || center.Compare(w.from) < 0 || center.Compare(w.to) > 0 {
			w = newEmptyWindow(src, center)
		}
		w.atEnd = false
		for ctx.Err() == nil && !w.atEnd && len(w.entries)-searchPosition(w.entries, center) < radius {
			w.extendForward(lane, radius)
		}
	} else {
		end := readStreamEnd(lane)
		if w.source != src || w.isFarBehind(end) || !w.catchUp(ctx, lane, radius) {
			w = newEmptyWindow(src, end)
			w.atEnd = true
		}
		center = w.to
	}
	for ctx.Err() == nil && w.from != streamStart() && searchPosition(w.entries, center) < radius {
		w.extendBackward(lane, radius)
	}
	w.trim(searchPosition(w.entries, center), 2*radius)
	return w
}

// hasStaleOutcome reports whether the ledger has a newer outcome for an iteration in w.
// An iteration whose changes were retained finishes again if those changes are shelved later.
func (w *window) hasStaleOutcome(lane *status.Lane) bool {
	return slices.ContainsFunc(w.entries, func(entry panes.Entry) bool {
		if entry.Finished == nil {
			return false
		}
		iteration, _ := lane.Iteration(entry.Iteration)
		return entry.Finished.Offset != iteration.Offset
	})
}

// isFarBehind reports whether more than [maxCatchUpBytes] lie between w and end.
// It is always false for the errors-only filter, whose rows are too sparse to search for again.
func (w *window) isFarBehind(end panes.Position) bool {
	return w.source.filter != panes.FilterErrorsOnly &&
		w.to.Iteration == end.Iteration &&
		end.Offset-max(w.to.Offset, 0) > maxCatchUpBytes
}

// catchUp appends about limit entries, and reports whether that reached the end of the stream.
func (w *window) catchUp(ctx context.Context, lane *status.Lane, limit int) bool {
	maxCount := len(w.entries) + limit
	w.atEnd = false
	for ctx.Err() == nil && !w.atEnd && len(w.entries) < maxCount {
		w.extendForward(lane, limit)
	}
	return w.atEnd
}

// extendForward appends one page of at most limit rows, or one iteration boundary.
func (w *window) extendForward(lane *status.Lane, limit int) {
	n := w.to.Iteration
	switch {
	case n > lane.LatestIteration().N:
		w.atEnd = true
	case w.to.Offset == panes.OffsetStart:
		w.entries = append(w.entries, w.readBoundary(lane, w.to)...)
		w.to.Offset = 0
	case w.to.Offset == panes.OffsetEnd:
		w.entries = append(w.entries, w.readBoundary(lane, w.to)...)
		w.to = iterationStart(n + 1)
	default:
		entries, nextOffset, err := readEntries(lane, pageRequest{iteration: n, filter: w.source.filter, offset: w.to.Offset, limit: limit})
		w.recordError(err)
		switch {
		case nextOffset > w.to.Offset:
			w.entries = append(w.entries, entries...)
			w.to.Offset = nextOffset
		case n <= len(lane.Iterations):
			w.to = iterationEnd(n)
		default:
			w.atEnd = true
		}
	}
}

// extendBackward prepends one page of at most limit rows, or one iteration boundary.
func (w *window) extendBackward(lane *status.Lane, limit int) {
	var entries []panes.Entry
	n := w.from.Iteration
	switch w.from.Offset {
	case panes.OffsetStart:
		w.from = iterationEnd(n - 1)
		entries = w.readBoundary(lane, w.from)
	case 0:
		w.from = iterationStart(n)
		entries = w.readBoundary(lane, w.from)
	default:
		var err error
		request := pageRequest{iteration: n, filter: w.source.filter, backward: true, offset: w.from.Offset, limit: limit}
		entries, w.from.Offset, err = readEntries(lane, request)
		w.recordError(err)
	}
	w.entries = append(entries, w.entries...)
}

// readBoundary returns the entry for the start or end of an iteration, or nil if the filter hides it.
func (w *window) readBoundary(lane *status.Lane, position panes.Position) []panes.Entry {
	errorsOnly := w.source.filter == panes.FilterErrorsOnly
	if position.Offset == panes.OffsetStart {
		if errorsOnly {
			return nil
		}
		return []panes.Entry{{Position: position}}
	}
	iteration, err := lane.ReadIteration(position.Iteration)
	w.recordError(err)
	if errorsOnly && iteration.Failure == "" && len(ledger.FailedChecks(iteration.Checks)) == 0 {
		return nil
	}
	return []panes.Entry{{Position: position, Finished: &iteration}}
}

func (w *window) recordError(err error) {
	if err != nil {
		w.err = err
	}
}

// trim drops the entries that are more than radius from the index center.
// It never splits the entries of one transcript line.
func (w *window) trim(center, radius int) {
	end := center + radius
	for end < len(w.entries) && w.entries[end].Index > 0 {
		end++
	}
	if end < len(w.entries) {
		w.to = w.entries[end].Position
		w.entries = w.entries[:end]
		w.atEnd = false
	}
	if start := center - radius; start > 0 {
		start -= w.entries[start].Index
		w.from = w.entries[start].Position
		w.entries = w.entries[start:]
	}
}
