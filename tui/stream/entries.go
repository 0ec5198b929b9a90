package stream

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
)

// pageRequest describes one read from the transcript of an iteration.
type pageRequest struct {
	iteration int
	filter    panes.Filter
	// backward selects the rows before offset, instead of the rows from offset on.
	backward bool
	offset   int64
	limit    int
}

// readRows returns one page of a transcript, and the offset at which the next page in that direction starts.
// If the transcript is missing or unreadable, the page is empty and nextOffset is 0.
func readRows(lane *status.Lane, request pageRequest) (rows []transcript.Row, nextOffset int64, err error) {
	reader, err := lane.OpenTranscript(request.iteration)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, err
	}
	defer reader.Close()
	if request.filter == panes.FilterRaw {
		reader = reader.Raw()
	}
	readPage := reader.ReadForward
	if request.backward {
		readPage = reader.ReadBackward
	}
	rows, nextOffset, err = readPage(request.offset, request.limit)
	if err != nil {
		return nil, 0, err
	}
	return rows, nextOffset, nil
}

// readEntries is [readRows] with the filter applied, and each row truncated for a window.
func readEntries(lane *status.Lane, request pageRequest) (entries []panes.Entry, nextOffset int64, err error) {
	errorsOnly := request.filter == panes.FilterErrorsOnly
	if errorsOnly {
		// Few rows pass this filter, and each page has a fixed parsing cost.
		request.limit *= 2
	}
	rows, nextOffset, err := readRows(lane, request)
	if errorsOnly {
		rows = slices.DeleteFunc(rows, func(row transcript.Row) bool { return !row.Failed })
	}
	entries = make([]panes.Entry, len(rows))
	for i, row := range rows {
		entries[i] = panes.Entry{
			Position: panes.Position{Iteration: request.iteration, Offset: row.Offset},
			Row:      truncateRow(row, lane.Worktree),
		}
		if i > 0 && rows[i-1].Offset == row.Offset {
			entries[i].Index = entries[i-1].Index + 1
		}
	}
	return entries, nextOffset, err
}

// truncateRow keeps only the text that a folded row can show. It clones that text, so that the full line can be freed.
func truncateRow(row transcript.Row, worktree string) *transcript.Row {
	truncate := text.Head
	if row.Kind == agent.KindToolResult {
		truncate = text.Tail
	}
	row.Event = row.WithRelativePaths(worktree)
	row.Raw = strings.Clone(text.Head(row.Raw, panes.MaxDetailBytes))
	row.Detail = strings.Clone(truncate(row.Detail, panes.MaxDetailBytes))
	return &row
}

// readFullEntry restores the text that [truncateRow] removed from entry. A row that cannot be read stays truncated.
func readFullEntry(lane *status.Lane, filter panes.Filter, entry panes.Entry) panes.Entry {
	restore := func(truncated *transcript.Row) *transcript.Row {
		if truncated == nil {
			return nil
		}
		rows, _, _ := readRows(lane, pageRequest{iteration: entry.Iteration, filter: filter, offset: truncated.Offset, limit: 1})
		for _, row := range rows {
			candidate := truncateRow(row, lane.Worktree)
			if candidate.Kind == truncated.Kind && candidate.ID == truncated.ID && candidate.Detail == truncated.Detail {
				full := *truncated
				full.Detail = row.Detail
				full.Raw = row.Raw
				return &full
			}
		}
		return truncated
	}
	entry.Row = restore(entry.Row)
	entry.Result = restore(entry.Result)
	return entry
}

// searchPosition returns the index of the first entry at or after position.
func searchPosition(entries []panes.Entry, position panes.Position) int {
	index, _ := slices.BinarySearchFunc(entries, position, func(e panes.Entry, p panes.Position) int { return e.Compare(p) })
	return index
}

// findPairedEntry is [searchPosition] for paired entries, in which a tool result is part of the entry of its call.
func findPairedEntry(paired []panes.Entry, position panes.Position) int {
	index := searchPosition(paired, position)
	if index < len(paired) && paired[index].Position == position {
		return index
	}
	callIndex := slices.IndexFunc(paired[:index], func(e panes.Entry) bool {
		return e.Result != nil && e.Iteration == position.Iteration && e.Result.Offset == position.Offset
	})
	if callIndex >= 0 {
		return callIndex
	}
	return index
}
