package transcript

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
)

func TestTruncate_KeepsBothEndsAndTheirTimestamps(t *testing.T) {
	var content, timestamps []byte
	for n := range int64(5000) {
		timestamps = append(timestamps, timestamp{offset: int64(len(content)), receivedAt: time.Unix(n, 0)}.encode()...)
		content = fmt.Appendf(content, `{"type":"assistant","message":{"content":[{"type":"text","text":"%d"}]}}`+"\n", n)
	}
	path := createFile(t, string(content))
	requireNoError(t, os.WriteFile(getTimestampsPath(path), timestamps, 0o600))

	freedBytes, err := Truncate(path, false)
	requireNoError(t, err)
	if freedAgain, err := Truncate(path, false); freedAgain != 0 || err != nil {
		t.Errorf("second Truncate = %d, %v; expected 0, nil", freedAgain, err)
	}

	rows, size, err := openReader(t, path).ReadForward(0, 5000)
	requireNoError(t, err)
	if size != int64(len(content))-freedBytes || size > keptHeadBytes+keptTailBytes+200 {
		t.Errorf("size = %d after freeing %d of %d bytes", size, freedBytes, len(content))
	}
	if first, last := rows[0].Text, rows[len(rows)-1].Text; first != "0" || last != "4999" {
		t.Errorf("rows range from %q to %q, expected 0 to 4999", first, last)
	}
	for _, row := range rows {
		if row.Kind != agent.KindNotice && row.Text != fmt.Sprint(row.At.Unix()) {
			t.Fatalf("row %s has timestamp %d", row.Text, row.At.Unix())
		}
	}
}
