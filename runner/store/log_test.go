package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLog_KeepsHeadAndTail(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "log")
	for _, size := range []int{1, logSegmentBytes, 2 * logSegmentBytes, 10 * logSegmentBytes} {
		output := "start" + strings.Repeat("x", size) + "end"
		log := NewLog(path)
		for chunk := range slices.Chunk([]byte(output), 5000) {
			_, _ = log.Write(chunk)
		}
		requireNoError(t, log.Close())

		data, err := os.ReadFile(path)
		requireNoError(t, err)
		isComplete := string(data) == output
		hasMarker := strings.Contains(string(data), "left out")
		if len(data) > 3*logSegmentBytes+50 || isComplete == hasMarker {
			t.Errorf("size %d: log has %d bytes, complete %v, truncation marker %v", size, len(data), isComplete, hasMarker)
		}
		excerpt := ReadExcerpt(path, 300)
		if !strings.HasPrefix(excerpt, "start") || !strings.HasSuffix(excerpt, "end") || len(excerpt) > 330 {
			t.Errorf("size %d: excerpt = %q, expected about 300 bytes from both ends", size, excerpt)
		}
		if actual := ReadExcerptFS(os.DirFS(dir), "log", 300); actual != excerpt {
			t.Errorf("size %d: ReadExcerptFS = %q, expected %q", size, actual, excerpt)
		}
	}
}
