package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLog_RedactsSecretsSplitAcrossWrites(t *testing.T) {
	body := strings.Repeat("a1B2", 9)
	secretLines := "use ghp_" + body + "\n-----BEGIN " + "PRIVATE KEY-----\n" + body + "\n" + body + "\n-----END\nghp_" + body
	path := filepath.Join(t.TempDir(), "log")
	for _, offset := range []int{0, logSegmentBytes - 20, logSegmentBytes - 120, 4 * logSegmentBytes} {
		log := NewLog(path)
		_, _ = log.Write([]byte(strings.Repeat("\n", offset)))
		for chunk := range slices.Chunk([]byte(secretLines), 7) {
			_, _ = log.Write(chunk)
		}
		requireNoError(t, log.Close())

		data, err := os.ReadFile(path)
		requireNoError(t, err)
		if expected := "use [a GitHub token]\n[a private key]-----END\n[a GitHub token]"; !strings.HasSuffix(string(data), expected) {
			t.Errorf("offset %d: log ends with %q, expected %q", offset, data[max(len(data)-300, 0):], expected)
		}
	}
}
