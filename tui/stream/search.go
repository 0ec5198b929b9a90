package stream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
)

const maxQueryLength = 200

// searchState is the search of a [LiveTab].
type searchState struct {
	query string
	// cancel is non-nil while a search is running.
	cancel context.CancelFunc
	// match is the transcript line that matched last, and entry is the entry that shows that line.
	match, entry panes.Position
}

// reset cancels a running search and forgets the last match. It keeps the query.
func (s *searchState) reset() {
	if s.cancel != nil {
		s.cancel()
	}
	*s = searchState{query: s.query}
}

func (s *searchState) formatStatus(keys keymap.Map) string {
	switch {
	case s.cancel != nil:
		return panes.JoinPhrases("searching…", keys.Hint(keymap.Back, "cancels"))
	case s.query != "":
		return "/" + text.Head(s.query, 20)
	}
	return ""
}

// ClearSearch ends the search if the stream has the focus, and reports whether there was one.
func (c *Controller) ClearSearch() bool {
	search := &c.syncedTab().search
	if c.Focus.Scope() != keymap.ScopeLive || search.query == "" {
		return false
	}
	search.reset()
	search.query = ""
	return true
}

func (c *Controller) checkQuery() string {
	if c.Live.search.query == "" {
		return "Search first, with " + c.Keys.Key(keymap.Search)
	}
	return ""
}

func (c *Controller) openSearchForm() tea.Cmd {
	var input string
	return c.Host.OpenForm(forms.NewSearch(c.Lanes.Selected().ID, &input), func() tea.Cmd {
		c.ClearSearch()
		query := text.SingleLine(input, maxQueryLength)
		if query == "" || c.Lanes.Selected() == nil {
			return nil
		}
		c.Live.search.query = query
		return c.findMatch(transcript.Backward)
	})
}

// searchResult is a match, and the window around it.
type searchResult struct {
	// match is zero if nothing matched.
	match panes.Position
	// wrapped is true if the search passed an end of the stream.
	wrapped bool
	window  window
	paired  []panes.Entry
	// entry is the entry that shows match, with its full text.
	entry panes.Entry
}

// findMatch moves to the match nearest to the cursor in direction.
func (c *Controller) findMatch(direction transcript.Direction) tea.Cmd {
	tab := c.syncedTab()
	lane := c.Lanes.Selected().Lane
	from := iterationEnd(lane.LatestIteration().N)
	if tab.anchor.pinned && tab.cursor.Compare(from) < 0 {
		from = tab.cursor
		if from == tab.search.entry {
			from = tab.search.match
		}
	}
	tab.search.reset()
	ctx, cancel := context.WithCancel(c.Ctx)
	tab.search.cancel = cancel
	query := tab.search.query
	radius := windowRadius(c.Host.ScreenSize().Height, true)
	filter := tab.source.filter
	if filter == panes.FilterErrorsOnly {
		filter = panes.FilterReadable
	}
	return func() tea.Msg {
		result, err := searchTranscripts(ctx, &lane, query, from, direction)
		if result.match.Iteration > 0 {
			result.loadWindow(ctx, &lane, filter, radius)
		}
		return async.Msg(func() tea.Cmd {
			// This cancels ctx if the user has selected another lane.
			c.syncedTab()
			if ctx.Err() != nil {
				return nil
			}
			tab.search.reset()
			switch {
			case err != nil:
				return c.Host.ShowNotice(panes.NoticeError, err.Error())
			case result.entry.Row == nil:
				return c.Host.ShowNotice(panes.NoticeWarning, fmt.Sprintf("No iteration of %s contains %q", lane.ID, query))
			}
			return c.showMatch(result)
		})
	}
}

func (r *searchResult) loadWindow(ctx context.Context, lane *status.Lane, filter panes.Filter, radius int) {
	r.window = window{}.slide(ctx, lane, filter, anchor{pinned: true, position: r.match}, radius)
	r.paired = panes.PairToolResults(r.window.entries)
	if index := findPairedEntry(r.paired, r.match); index < len(r.paired) {
		r.entry = readFullEntry(lane, filter, r.paired[index])
	}
}

// showMatch unfolds the matching entry, and scrolls it to a third of the way down the pane.
func (c *Controller) showMatch(result searchResult) tea.Cmd {
	tab := c.Live
	tab.source = result.window.source
	tab.window = result.window
	tab.paired = result.paired
	tab.search.match = result.match
	tab.search.entry = result.entry.Position
	tab.unfolded = map[panes.Position]panes.Entry{result.entry.Position: result.entry}
	tab.jumpTo(result.entry.Position)
	if view, visible := c.Host.TabContext(keymap.ScopeLive); visible {
		cursor := tab.blockCursor()
		cursor.Block = max(cursor.Index-view.Size.Height/3, 0)
		tab.pinAt(cursor.ScrollToMatch(tab.buildBlocks(view), view.Size.Height, tab.search.query))
	}
	message := panes.JoinPhrases(
		fmt.Sprintf("Found in iteration %d", result.match.Iteration),
		c.Keys.Hint(keymap.MatchEarlier, "earlier"),
		c.Keys.Hint(keymap.MatchLater, "later"),
	)
	if result.wrapped {
		message = panes.JoinPhrases(message, "search wrapped")
	}
	return c.Host.ShowNotice(panes.NoticeSuccess, message)
}

// searchTranscripts searches every iteration of lane, starting at from and wrapping around to it.
// It sets only match and wrapped in the result.
func searchTranscripts(
	ctx context.Context, lane *status.Lane, query string, from panes.Position, direction transcript.Direction,
) (searchResult, error) {
	step := -1
	offset := max(from.Offset, 0)
	// entryOffset is where the search starts in each iteration after the first.
	entryOffset := transcript.EndOffset
	if direction == transcript.Forward {
		step = 1
		entryOffset = 0
		if from.Offset != panes.OffsetEnd {
			offset = from.Offset + 1
		}
	}
	count := lane.LatestIteration().N
	for i := 0; count > 0 && i <= count; i++ {
		unwrapped := from.Iteration + i*step
		n := (unwrapped-1+count)%count + 1
		row, found, err := searchIteration(ctx, lane, n, query, offset, direction)
		if err != nil {
			return searchResult{}, err
		}
		if found {
			return searchResult{match: panes.Position{Iteration: n, Offset: row.Offset}, wrapped: n != unwrapped}, nil
		}
		offset = entryOffset
	}
	return searchResult{}, nil
}

// searchIteration searches the transcript of iteration n. A missing transcript has no match.
func searchIteration(
	ctx context.Context, lane *status.Lane, n int, query string, offset int64, direction transcript.Direction,
) (row transcript.Row, found bool, err error) {
	reader, err := lane.OpenTranscript(n)
	if errors.Is(err, fs.ErrNotExist) {
		return transcript.Row{}, false, nil
	}
	if err != nil {
		return transcript.Row{}, false, err
	}
	defer reader.Close()
	return reader.Search(ctx, query, offset, direction)
}
