package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner/agent"
)

// EndOffset is an offset that refers to the current end of a transcript.
const EndOffset int64 = math.MaxInt64

const (
	blockSize        = 64 << 10
	typicalLineBytes = 1 << 10
	// maxPageBytes is the approximate limit on the bytes read for one page of rows.
	maxPageBytes = 4 << 20
	// lookBehindBytes is how far before a page the reader looks for the calls that match its tool results.
	lookBehindBytes = 32 << 10
)

// Reader reads a transcript that may still be growing. It has no current position and is safe for
// concurrent use. Every offset argument must be 0, [EndOffset], a [Row.Offset], or an offset that
// the Reader returned. A line without a displayable event produces no row.
type Reader struct {
	fsys    fs.FS
	name    string
	file    randomAccessFile
	adapter agent.Adapter
	raw     bool
}

// Open opens the transcript called name in fsys, whose files must implement [io.ReaderAt].
// adapter is that of the agent that produced the transcript.
func Open(fsys fs.FS, name string, adapter agent.Adapter) (*Reader, error) {
	file, err := openRandomAccess(fsys, name)
	if err != nil {
		return nil, fmt.Errorf("open transcript: %w", err)
	}
	return &Reader{fsys: fsys, name: name, file: file, adapter: adapter}, nil
}

// Raw returns a reader that shares r's file and returns one row for every line, with [Row.Raw] set and no event.
func (r *Reader) Raw() *Reader {
	rawReader := *r
	rawReader.raw = true
	return &rawReader
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// ReadForward returns about rowLimit rows starting at offset, and the offset that follows them.
// A page can be short or empty before the end of the file: the last complete
// line has been read only when nextOffset equals offset.
func (r *Reader) ReadForward(offset int64, rowLimit int) (rows []Row, nextOffset int64, err error) {
	if offset == EndOffset {
		if offset, err = r.findLineStart(EndOffset); err != nil {
			return nil, 0, err
		}
	}
	if rowLimit == 0 {
		return nil, offset, nil
	}
	return r.readPage(offset, offset+maxPageBytes, rowLimit)
}

// ReadBackward returns about rowLimit rows that precede offset, oldest first, and the offset at which they
// start. A page can be short or empty: the beginning has been reached only when startOffset is 0.
// To display the end and then follow it, get an offset from ReadForward(EndOffset, 0) and read in both directions.
func (r *Reader) ReadBackward(offset int64, rowLimit int) (rows []Row, startOffset int64, err error) {
	if startOffset, err = r.findLineStart(offset); err != nil {
		return nil, 0, err
	}
	minOffset := max(startOffset-maxPageBytes, 0)
	// The first read is sized by rowLimit, so that a request for a few rows does not parse a whole block.
	readSize := int64(min(rowLimit, blockSize/typicalLineBytes) * typicalLineBytes)
	for startOffset > minOffset && len(rows) < rowLimit {
		endOffset := startOffset
		if startOffset, err = r.findLineStart(endOffset - readSize); err != nil {
			return nil, 0, err
		}
		earlierRows, _, err := r.readPage(startOffset, endOffset, math.MaxInt)
		if err != nil {
			return nil, 0, err
		}
		rows = append(earlierRows, rows...)
		readSize = blockSize
	}
	if rowLimit > 0 && len(rows) > rowLimit {
		startOffset = rows[len(rows)-rowLimit].Offset
		rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Offset < startOffset })
	}
	return rows, startOffset, nil
}

// readPage returns the rows of the lines that start in [start, end). It stops after the line that reaches rowLimit.
func (r *Reader) readPage(start, end int64, rowLimit int) (rows []Row, nextOffset int64, err error) {
	parser := r.adapter.NewParser()
	// The scan usually starts in the middle of a line, which the parser ignores as invalid.
	nextOffset, err = r.scanLines(max(start-lookBehindBytes, 0), end, func(line []byte, offset int64) bool {
		switch {
		case offset < start:
			parser.Track(line)
		case len(rows) >= rowLimit:
			return false
		case r.raw:
			rows = append(rows, newRawRow(line, offset))
		default:
			rows = append(rows, parseRows(parser, line, offset)...)
		}
		return true
	})
	setRowTimes(r.fsys, getTimestampsPath(r.name), rows)
	return rows, max(nextOffset, start), err
}

// blockPool avoids allocating a buffer for every refresh of every lane.
var blockPool = sync.Pool{New: func() any { return new([blockSize]byte) }}

// scanLines calls visit for each complete line that starts in [start, end), until visit returns false.
// It returns the offset after the last line for which visit returned true.
func (r *Reader) scanLines(start, end int64, visit func(line []byte, offset int64) bool) (nextOffset int64, err error) {
	nextOffset = start
	done := start >= end
	splitter := lineSplitter{onLine: func(line []byte, inputSize int64) {
		if done || !visit(line, nextOffset) {
			done = true
			return
		}
		nextOffset += inputSize
		done = nextOffset >= end
	}}
	block, _ := blockPool.Get().(*[blockSize]byte)
	defer blockPool.Put(block)
	for blockOffset := start; !done; blockOffset += blockSize {
		n, err := r.file.ReadAt(block[:], blockOffset)
		_, _ = splitter.Write(block[:n])
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nextOffset, fmt.Errorf("read transcript: %w", err)
		}
	}
	return nextOffset, nil
}

// findLineStart returns the start of the line that contains offset.
// For an offset beyond the end of the file, it returns the end of the last complete line.
func (r *Reader) findLineStart(offset int64) (int64, error) {
	info, err := r.file.Stat()
	if err != nil {
		return 0, fmt.Errorf("read transcript: %w", err)
	}
	block := make([]byte, 8<<10)
	for end := min(offset, info.Size()); end > 0; end -= int64(len(block)) {
		start := max(end-int64(len(block)), 0)
		if _, err := r.file.ReadAt(block[:end-start], start); err != nil {
			return 0, fmt.Errorf("read transcript: %w", err)
		}
		if i := bytes.LastIndexByte(block[:end-start], '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
	}
	return 0, nil
}

// ReadLastActivity returns the latest row with a non-empty Text among the last few rows of a transcript.
// It returns false if there is no such row or the transcript cannot be read.
func ReadLastActivity(fsys fs.FS, name string, adapter agent.Adapter) (Row, bool) {
	reader, err := Open(fsys, name, adapter)
	if err != nil {
		return Row{}, false
	}
	defer reader.Close()
	rows, _, _ := reader.ReadBackward(EndOffset, 4)
	for _, row := range slices.Backward(rows) {
		if row.Text != "" {
			return row, true
		}
	}
	return Row{}, false
}
