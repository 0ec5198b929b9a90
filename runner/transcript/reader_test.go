package transcript

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestReader_PagesMatchInBothDirections(t *testing.T) {
	var content strings.Builder
	for i := range 100 {
		content.WriteString(formatMessageLine(fmt.Sprint("row ", i, strings.Repeat(" x", i*i/4))))
		fmt.Fprintf(&content, `{"type":"assistant","message":{"content":[{"type":"text","text":"both"},`+
			`{"type":"tool_use","id":"t%d","name":"Bash","input":{"command":"make"}}]}}`+"\ninvalid\n", i)
		fmt.Fprintf(&content, `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t%d","content":"ok"}]}}`+"\n", i)
		if i == 50 {
			content.WriteString(formatMessageLine(strings.Repeat("y", 2*maxLineBytes)))
			content.WriteString(strings.Repeat(strings.Repeat("z", 999)+"\n", 5000))
		}
	}
	reader := openReader(t, createFile(t, content.String()+`{"type":"assistant","incomplete`))
	expected := readAllRows(t, reader, 1000)
	if len(expected) != 401 || expected[3].String() != "Bash    make  [exit 0]" {
		t.Fatalf("read %d rows, and row 3 is %q", len(expected), expected[3])
	}
	for _, pageSize := range []int{1, 7, 1000} {
		var backwardRows []Row
		for offset := EndOffset; offset > 0; {
			rows, startOffset, err := reader.ReadBackward(offset, pageSize)
			requireNoError(t, err)
			backwardRows = append(rows, backwardRows...)
			offset = startOffset
		}
		if !slices.Equal(backwardRows, expected) || !slices.Equal(readAllRows(t, reader, pageSize), expected) {
			t.Errorf("pages of %d rows differ from the expected rows", pageSize)
		}
	}
}

func TestReadForward_IgnoresIncompleteLine(t *testing.T) {
	firstLine := formatMessageLine("one")
	path := createFile(t, firstLine+formatMessageLine("two")[:30])
	reader := openReader(t, path)
	rows, nextOffset, err := reader.ReadForward(EndOffset, 10)
	if err != nil || len(rows) != 0 || nextOffset != int64(len(firstLine)) {
		t.Fatalf("ReadForward(EndOffset) = %v, %d, %v", rows, nextOffset, err)
	}
	requireNoError(t, os.WriteFile(path, []byte(firstLine+formatMessageLine("\x1b[2Jtwo")), 0o600))
	rows, _, err = reader.ReadForward(nextOffset, 10)
	if err != nil || len(rows) != 1 || rows[0].String() != "Message two" {
		t.Errorf("after the line is complete: rows = %v, err = %v", rows, err)
	}
}

func TestReadLastActivity_ReturnsLatestRowWithText(t *testing.T) {
	writer, path := createWriter(t)
	if row, ok := ReadLastActivity(getParentFS(path), transcriptName, getClaudeAdapter()); ok {
		t.Errorf("empty transcript returned row %v", row)
	}
	writeChunks(t, writer, formatMessageLine("one"), formatMessageLine("two"), "invalid\n")
	row, ok := ReadLastActivity(getParentFS(path), transcriptName, getClaudeAdapter())
	if !ok || row.Text != "two" || row.At.IsZero() {
		t.Errorf("row = %v, expected the message \"two\" with a timestamp", row)
	}
}

func TestReader_ReadsTimestampsThroughFS(t *testing.T) {
	start := time.Date(2027, 1, 2, 2, 11, 0, 0, time.Local)
	firstLines := formatMessageLine("one") + formatMessageLine("two")
	fsys := fstest.MapFS{
		transcriptName: {Data: []byte(firstLines + formatMessageLine("three"))},
		"iteration-1.times": {Data: slices.Concat(
			timestamp{offset: 0, receivedAt: start}.encode(),
			timestamp{offset: int64(len(firstLines)), receivedAt: start.Add(time.Minute)}.encode(),
			[]byte("partial"),
		)},
	}
	reader, err := Open(fsys, transcriptName, getClaudeAdapter())
	requireNoError(t, err)
	defer reader.Close()
	const expected = "[02:11:00  Message one 02:11:00  Message two 02:12:00  Message three]"
	if actual := fmt.Sprint(readAllRows(t, reader, 10)); actual != expected {
		t.Errorf("rows = %s, expected %s", actual, expected)
	}
}

func BenchmarkReader(b *testing.B) {
	path := createFile(b, "")
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	requireNoError(b, err)
	block := strings.Repeat(formatMessageLine(strings.Repeat("Some words ", 180)), 500)
	for range 500e6 / len(block) {
		writeChunks(b, file, block)
	}
	requireNoError(b, file.Close())
	reader := openReader(b, path)
	b.Run("last page", func(b *testing.B) {
		for b.Loop() {
			_, _, err := reader.ReadBackward(EndOffset, 50)
			requireNoError(b, err)
		}
	})
	b.Run("search 500 MB", func(b *testing.B) {
		for b.Loop() {
			_, _, err := reader.Search(b.Context(), "some needle", EndOffset, Backward)
			requireNoError(b, err)
		}
	})
}
