package agent

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"os"

	"github.com/nightlane/nightlane/runner/ledger"
)

// copilotSessionLog sums the usage records in a Copilot session log while the CLI appends to it.
type copilotSessionLog struct {
	path string
	// offset is the first byte that has not been read.
	offset int64
	// usage is the sum of this call's records before offset.
	usage ledger.Usage
}

// readNewRecords adds the records after l.offset to l.usage. It leaves an incomplete last line unread.
func (l *copilotSessionLog) readNewRecords() {
	if info, err := os.Stat(l.path); err != nil || !info.Mode().IsRegular() || info.Size() <= l.offset {
		return
	}
	file, err := os.Open(l.path)
	if err != nil {
		return
	}
	defer file.Close()
	const recordType = "session.usage_record"
	reader := bufio.NewReaderSize(io.NewSectionReader(file, l.offset, math.MaxInt64-l.offset), 64<<10)
	for {
		// A line longer than the buffer arrives in fragments, which are invalid JSON and are therefore skipped.
		line, err := reader.ReadSlice('\n')
		if err != nil && len(line) < reader.Size() {
			return
		}
		l.offset += int64(len(line))
		if !bytes.Contains(line, []byte(recordType)) {
			continue
		}
		if event, eventType := decodeEvent(line); eventType == recordType {
			usage := event.Get("data.usage")
			l.usage = l.usage.Add(excludeCachedInput(ledger.Usage{
				Input:      getTokenCount(usage, "inputTokens"),
				CacheWrite: getTokenCount(usage, "cacheWriteTokens"),
				CacheRead:  getTokenCount(usage, "cacheReadTokens"),
				Output:     getTokenCount(usage, "outputTokens"),
			}))
		}
	}
}
