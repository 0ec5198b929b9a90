package transcript

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"github.com/nightlane/nightlane/runner/agent"
)

// Direction is the direction of a search.
type Direction bool

// The search directions.
const (
	// Forward finds the first match in a line that starts at or after the offset.
	// To continue after a row, pass that row's Offset plus one.
	Forward Direction = false
	// Backward finds the last match before the line that contains the offset.
	Backward Direction = true
)

// searchChunkBytes is the number of bytes that a search reads between checks for cancellation.
const searchChunkBytes = 1 << 20

// Search returns the row nearest to offset whose Text or Detail contains query, ignoring case.
// It does not wrap around. An empty query matches nothing.
func (r *Reader) Search(ctx context.Context, query string, offset int64, direction Direction) (row Row, found bool, err error) {
	if query == "" {
		return Row{}, false, nil
	}
	matcher := newQueryMatcher(query, r.adapter)
	search := r.searchForward
	if direction == Backward {
		search = r.searchBackward
	}
	row, found, err = search(ctx, matcher, offset)
	if err != nil || !found {
		return Row{}, false, err
	}
	// Read the line again as a page, which adds the timestamp and the fields of the matching tool call.
	rows, _, err := r.ReadForward(row.Offset, 1)
	if i := slices.IndexFunc(rows, matcher.matchesRow); i >= 0 {
		row = rows[i]
	}
	return row, err == nil, err
}

func (r *Reader) searchForward(ctx context.Context, matcher *queryMatcher, offset int64) (row Row, found bool, err error) {
	start, err := r.findLineStart(offset)
	if err != nil {
		return Row{}, false, err
	}
	for ctx.Err() == nil {
		next, err := r.scanLines(start, start+searchChunkBytes, func(line []byte, lineOffset int64) bool {
			if lineOffset >= offset {
				row, found = matcher.findRow(line, lineOffset)
			}
			return !found
		})
		if err != nil || found || next == start {
			return row, found, err
		}
		start = next
	}
	return Row{}, false, ctx.Err()
}

func (r *Reader) searchBackward(ctx context.Context, matcher *queryMatcher, offset int64) (row Row, found bool, err error) {
	end, err := r.findLineStart(offset)
	if err != nil {
		return Row{}, false, err
	}
	for ctx.Err() == nil {
		start, err := r.findLineStart(end - searchChunkBytes)
		if err != nil {
			return Row{}, false, err
		}
		// Lines can only be scanned forward, so keep the last match in the chunk.
		_, err = r.scanLines(start, end, func(line []byte, lineOffset int64) bool {
			if match, ok := matcher.findRow(line, lineOffset); ok {
				row, found = match, true
			}
			return true
		})
		if err != nil || found || start == 0 {
			return row, found, err
		}
		end = start
	}
	return Row{}, false, ctx.Err()
}

// queryMatcher finds rows that contain a query. It rejects most lines by their raw bytes, because parsing is much slower.
type queryMatcher struct {
	adapter agent.Adapter
	// query is in lower case.
	query string
	// literals are the substrings of query that JSON encoding does not change.
	literals [][]byte
	// needsUnicodeFold is true if query contains a non-ASCII letter that has another case.
	needsUnicodeFold bool
	// lowerLine is a reusable buffer.
	lowerLine []byte
}

func newQueryMatcher(query string, adapter agent.Adapter) *queryMatcher {
	query = strings.ToLower(query)
	mayBeEscaped := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"\<>&`, r) }
	hasUnicodeCase := func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r }
	return &queryMatcher{
		adapter:          adapter,
		query:            query,
		literals:         bytes.FieldsFunc([]byte(query), mayBeEscaped),
		needsUnicodeFold: strings.ContainsFunc(query, hasUnicodeCase),
	}
}

// findRow returns the first matching row of line, which starts at offset.
func (m *queryMatcher) findRow(line []byte, offset int64) (Row, bool) {
	if !m.containsAllLiterals(line) {
		return Row{}, false
	}
	rows := parseRows(m.adapter.NewParser(), line, offset)
	if i := slices.IndexFunc(rows, m.matchesRow); i >= 0 {
		return rows[i], true
	}
	return Row{}, false
}

func (m *queryMatcher) containsAllLiterals(line []byte) bool {
	if m.needsUnicodeFold {
		m.lowerLine = bytes.ToLower(line)
	} else {
		m.lowerLine = append(m.lowerLine[:0], line...)
		lowerASCII(m.lowerLine)
	}
	return !slices.ContainsFunc(m.literals, func(literal []byte) bool { return !bytes.Contains(m.lowerLine, literal) })
}

func (m *queryMatcher) matchesRow(row Row) bool {
	return strings.Contains(strings.ToLower(row.Text), m.query) || strings.Contains(strings.ToLower(row.Detail), m.query)
}

// lowerASCII converts A to Z to lower case in place, eight bytes at a time.
func lowerASCII(data []byte) {
	const everyByte = 0x0101010101010101
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data)
		lowBits := word & (0x7f * everyByte)
		// upperMask has the top bit set in each byte that is ASCII, at least 'A' and at most 'Z'.
		upperMask := (lowBits + (0x80-'A')*everyByte) &^ (lowBits + (0x7f-'Z')*everyByte) &^ word & (0x80 * everyByte)
		binary.LittleEndian.PutUint64(data, word|upperMask>>2)
	}
	for i, c := range data {
		if 'A' <= c && c <= 'Z' {
			data[i] = c + 'a' - 'A'
		}
	}
}
