package transcript

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/nightlane/nightlane/runner/store"
)

const (
	// keptHeadBytes and keptTailBytes are the approximate sizes of the parts that [Truncate] keeps.
	keptHeadBytes = 16 << 10
	keptTailBytes = 48 << 10
	// truncationMarker is the line that replaces the removed lines.
	truncationMarker = `{"type":"nightlane.cut"}`
)

// Truncate removes the middle lines of the finished transcript at path, and returns the number of bytes freed.
// If dryRun is true, it only computes that number. Truncating a transcript again frees nothing.
func Truncate(path string, dryRun bool) (freedBytes int64, err error) {
	reader, err := Open(os.DirFS(filepath.Dir(path)), filepath.Base(path), nil)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	info, err := reader.file.Stat()
	if err != nil {
		return 0, err
	}
	if info.Size() <= 2*(keptHeadBytes+keptTailBytes) {
		return 0, nil
	}
	gapStart, err := reader.findLineStart(keptHeadBytes)
	if err != nil {
		return 0, err
	}
	gapEnd, err := reader.findLineStart(info.Size() - keptTailBytes)
	if err != nil {
		return 0, err
	}
	marker := []byte(truncationMarker + "\n")
	freedBytes = gapEnd - gapStart - int64(len(marker))
	if freedBytes < keptHeadBytes {
		return 0, nil
	}
	if dryRun {
		return freedBytes, nil
	}
	content, err := io.ReadAll(io.MultiReader(
		io.NewSectionReader(reader.file, 0, gapStart),
		bytes.NewReader(marker),
		io.NewSectionReader(reader.file, gapEnd, info.Size()-gapEnd),
	))
	if err == nil {
		err = store.WriteFileAtomic(path, content)
	}
	if err != nil {
		return 0, fmt.Errorf("truncate transcript %s: %w", path, err)
	}
	return freedBytes, shiftTimestamps(getTimestampsPath(path), gapStart, gapEnd, freedBytes)
}

// shiftTimestamps updates the timestamps file at path after the lines in [gapStart, gapEnd) were removed.
// Of the timestamps in that range it keeps only the last, which still applies to the lines after the gap.
func shiftTimestamps(path string, gapStart, gapEnd, freedBytes int64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil //nolint:nilerr // timestamps are optional
	}
	var head, lastInGap, tail []byte
	for record := range slices.Chunk(data[:len(data)-len(data)%timestampSize], timestampSize) {
		switch stamp := decodeTimestamp(record); {
		case stamp.offset < gapStart:
			head = append(head, record...)
		case stamp.offset < gapEnd:
			stamp.offset = gapStart
			lastInGap = stamp.encode()
		default:
			stamp.offset -= freedBytes
			tail = append(tail, stamp.encode()...)
		}
	}
	return store.WriteFileAtomic(path, slices.Concat(head, lastInGap, tail))
}
