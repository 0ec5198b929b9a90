package transcript

import (
	"encoding/binary"
	"io"
	"io/fs"
	"path/filepath"
	"sort"
	"strings"
	"time"
)

const (
	timestampSize = 16
	// minTimestampInterval keeps the timestamps file small when an agent prints continuously.
	minTimestampInterval = 100 * time.Millisecond
)

// timestamp records that the lines from offset up to the next timestamp were received at receivedAt.
// Each transcript has a file of timestamps, sorted by offset. A timestamp is encoded
// as two big-endian int64 values: the offset and the Unix time in milliseconds.
type timestamp struct {
	offset     int64
	receivedAt time.Time
}

func (t timestamp) encode() []byte {
	data := binary.BigEndian.AppendUint64(nil, uint64(t.offset))
	return binary.BigEndian.AppendUint64(data, uint64(t.receivedAt.UnixMilli()))
}

// decodeTimestamp requires len(data) >= timestampSize.
func decodeTimestamp(data []byte) timestamp {
	return timestamp{
		offset:     int64(binary.BigEndian.Uint64(data)),
		receivedAt: time.UnixMilli(int64(binary.BigEndian.Uint64(data[8:]))),
	}
}

func getTimestampsPath(transcriptPath string) string {
	return strings.TrimSuffix(transcriptPath, filepath.Ext(transcriptPath)) + ".times"
}

// setRowTimes sets the At field of rows, which must be sorted by offset, from the timestamps file called name.
// A row without a timestamp keeps the zero time.
func setRowTimes(fsys fs.FS, name string, rows []Row) {
	file, err := openRandomAccess(fsys, name)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return
	}
	timestampCount := int(info.Size() / timestampSize)
	var receivedAt time.Time
	// validUntil is the offset of the next timestamp. receivedAt applies to every row before it.
	var validUntil int64
	for i := range rows {
		if offset := rows[i].Offset; offset >= validUntil {
			nextIndex := sort.Search(timestampCount, func(index int) bool { return readTimestamp(file, index).offset > offset })
			validUntil = readTimestamp(file, nextIndex).offset
			if nextIndex > 0 {
				receivedAt = readTimestamp(file, nextIndex-1).receivedAt
			}
		}
		rows[i].At = receivedAt
	}
}

// readTimestamp returns the timestamp at index. If it cannot be read, the result's offset is [EndOffset].
func readTimestamp(file io.ReaderAt, index int) timestamp {
	var data [timestampSize]byte
	if _, err := file.ReadAt(data[:], int64(index)*timestampSize); err != nil {
		return timestamp{offset: EndOffset}
	}
	return decodeTimestamp(data[:])
}
