// Package stream implements the tabs that show what lanes have written: the live
// transcript with its search, the brief, the gate output, the notes, and all output.
package stream

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// LiveTab shows the selected lane's transcripts as one stream, across all iterations.
type LiveTab struct {
	loader async.Loader[liveKey]
	// source is the stream to show. It differs from window.source until the next load finishes.
	source source
	window window
	// paired is window.entries, with each tool result merged into its call.
	paired []panes.Entry
	anchor anchor
	// cursor is valid only while anchor.pinned is true.
	cursor panes.Position
	// unfolded contains the full text of each unfolded entry.
	unfolded map[panes.Position]panes.Entry
	search   searchState
}

type liveKey struct {
	source            source
	seq               int
	transcriptVersion int64
	anchor            anchor
	height            int
}

// setLane resets the position and cancels the search, if lane differs from the lane shown.
func (l *LiveTab) setLane(lane *panes.LaneRow) {
	if l.source.lane == lane.Ref {
		return
	}
	l.source.lane = lane.Ref
	l.followEnd()
	l.unfolded = map[panes.Position]panes.Entry{}
	l.search.reset()
}

// currentIteration returns the iteration at the cursor, or the latest one while the tab follows the end.
func (l *LiveTab) currentIteration(lane *panes.LaneRow) int {
	l.setLane(lane)
	if l.anchor.pinned {
		return min(l.cursor.Iteration, lane.LatestIteration().N)
	}
	return lane.LatestIteration().N
}

func (l *LiveTab) followEnd() { l.anchor = anchor{} }

func (l *LiveTab) jumpTo(position panes.Position) {
	l.anchor = anchor{pinned: true, position: position}
	l.cursor = position
}

// isReady reports whether the window belongs to lane and to the selected filter.
func (l *LiveTab) isReady(lane *panes.LaneRow) bool {
	return l.window.source == source{lane: lane.Ref, filter: l.source.filter}
}

// Load implements [ui.Content].
func (l *LiveTab) Load(c ui.Context) tea.Cmd {
	l.setLane(c.Lane)
	key := liveKey{source: l.source, seq: c.Lane.Seq, transcriptVersion: c.Lane.TranscriptVersion, anchor: l.anchor, height: c.Size.Height}
	if l.loader.LastKey().source != key.source {
		// A load with the errors-only filter may scan every transcript.
		l.loader.Cancel()
	}
	lane := c.Lane.Lane
	previous := l.window
	return l.loader.StartContext(context.Background(), key, func(ctx context.Context) func() {
		loaded := previous.slide(ctx, &lane, key.source.filter, key.anchor, windowRadius(key.height, key.anchor.pinned))
		paired := panes.PairToolResults(loaded.entries)
		return func() { l.window, l.paired = loaded, paired }
	})
}

func (l *LiveTab) buildBlocks(c ui.Context) panes.Blocks {
	view := panes.Stream{Lane: c.Lane, Entries: l.paired, Unfolded: l.unfolded, Filter: l.source.filter, AtEnd: l.window.atEnd, Now: c.Now}
	return view.Blocks(c.Theme, c.Size.Width-panes.CursorGutterWidth)
}

// blockCursor converts the anchor and the cursor to indexes in paired.
func (l *LiveTab) blockCursor() panes.Cursor {
	return panes.Cursor{
		Scroll: panes.Scroll{Pinned: l.anchor.pinned, Block: findPairedEntry(l.paired, l.anchor.position), Line: l.anchor.line},
		Index:  findPairedEntry(l.paired, l.cursor),
	}
}

// pinAt is the inverse of [LiveTab.blockCursor].
func (l *LiveTab) pinAt(cursor panes.Cursor) {
	positionAt := func(index int) panes.Position {
		if index < len(l.paired) {
			return l.paired[index].Position
		}
		return l.window.to
	}
	l.anchor = anchor{pinned: true, position: positionAt(cursor.Block), line: cursor.Line}
	l.cursor = positionAt(cursor.Index)
}

// pinOrFollow applies the result of a scroll. The tab follows again only at the end of the stream, not of the window.
func (l *LiveTab) pinOrFollow(cursor panes.Cursor) {
	if cursor.Pinned {
		l.pinAt(cursor)
	} else if l.window.atEnd {
		l.followEnd()
	}
}

// selectedEntry returns the transcript entry at the cursor, or the last one while the tab follows the end.
func (l *LiveTab) selectedEntry(lane *panes.LaneRow) (panes.Entry, bool) {
	index := findPairedEntry(l.paired, l.cursor)
	if !l.anchor.pinned {
		index = len(l.paired) - 1
		for index > 0 && l.paired[index].Row == nil {
			index--
		}
	}
	if !l.isReady(lane) || index < 0 || index >= len(l.paired) || l.paired[index].Row == nil {
		return panes.Entry{}, false
	}
	return l.paired[index], true
}

// Move implements [ui.Content].
func (l *LiveTab) Move(c ui.Context, motion panes.Motion) {
	l.setLane(c.Lane)
	switch {
	case motion == panes.Top:
		l.jumpTo(streamStart())
	case motion == panes.Bottom:
		l.followEnd()
	case l.isReady(c.Lane):
		l.pinOrFollow(l.blockCursor().Move(motion, l.buildBlocks(c), c.Size.Height))
	}
}

// ScrollLine implements [ui.LineScrollable]. It moves the view, and puts the cursor on the top row.
func (l *LiveTab) ScrollLine(c ui.Context, motion panes.Motion) {
	l.setLane(c.Lane)
	if l.isReady(c.Lane) {
		scroll := l.blockCursor().Scroll.Move(motion, l.buildBlocks(c), c.Size.Height)
		l.pinOrFollow(panes.Cursor{Scroll: scroll, Index: scroll.Block})
	}
}

// Click implements [ui.Clickable].
func (l *LiveTab) Click(c ui.Context, _, y int) {
	l.setLane(c.Lane)
	if !l.isReady(c.Lane) {
		return
	}
	if cursor := l.blockCursor().SelectAt(l.buildBlocks(c), c.Size.Height, y); cursor.Pinned {
		l.pinAt(cursor)
	}
}

// Draw implements [ui.Content].
func (l *LiveTab) Draw(c ui.Context) (lines []string, borderStatus string) {
	errorsOnly := l.source.filter == panes.FilterErrorsOnly
	if !l.isReady(c.Lane) {
		if errorsOnly {
			return panes.Placeholder(c.Theme, "Searching for errors…", c.Size), ""
		}
		return nil, ""
	}
	if errorsOnly && len(l.paired) == 0 {
		message := panes.JoinPhrases("No errors", c.Keys.Hint(keymap.ErrorsOnly, "shows everything"))
		return panes.Placeholder(c.Theme, message, c.Size), l.formatStatus(c)
	}
	return l.blockCursor().Draw(c.Theme, l.buildBlocks(c), c.Size.Height, l.search.query), l.formatStatus(c)
}

func (l *LiveTab) formatStatus(c ui.Context) string {
	if l.window.err != nil {
		return l.window.err.Error()
	}
	var position string
	if l.anchor.pinned && c.Lane.LatestIteration().N > 0 {
		position = formatIterationPosition(c.Lane, l.currentIteration(c.Lane))
	}
	return panes.JoinPhrases(l.search.formatStatus(c.Keys), string(l.source.filter), position, c.FormatFollowStatus(l.anchor.pinned))
}

func formatIterationPosition(lane *panes.LaneRow, n int) string {
	return fmt.Sprintf("iteration %d of %d", n, lane.LatestIteration().N)
}

// TextReader implements [ui.Copyable] for the selected entry.
func (l *LiveTab) TextReader(row *panes.LaneRow) func() string {
	entry, ok := l.selectedEntry(row)
	lane := row.Lane
	filter := l.source.filter
	return func() string {
		if !ok {
			return ""
		}
		return readFullEntry(&lane, filter, entry).String()
	}
}
