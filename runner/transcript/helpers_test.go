package transcript

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/nightlane/nightlane/runner/agent"
)

const (
	transcriptName = "iteration-1.jsonl"
	resultLine     = `{"type":"result","total_cost_usd":0.25,"usage":{"input_tokens":100,"output_tokens":10},` +
		`"structured_output":{"success":true,"summary":"kept"}}`
)

func getClaudeAdapter() agent.Adapter {
	adapter, _ := agent.Lookup("claude")
	return adapter
}

// formatMessageLine returns a Claude Code event that contains message, with a newline.
func formatMessageLine(message string) string {
	quoted, _ := json.Marshal(message)
	return `{"type":"assistant","message":{"id":"m","role":"assistant","content":[{"type":"text","text":` + string(quoted) +
		`}],"usage":{"input_tokens":100,"output_tokens":1}}}` + "\n"
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func createWriter(t testing.TB) (writer *Writer, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), transcriptName)
	writer, err := Create(path, getClaudeAdapter().NewParser())
	requireNoError(t, err)
	t.Cleanup(func() { _ = writer.Close() })
	return writer, path
}

// createFile writes a transcript without a Writer, so it has no timestamps and no shortened lines.
func createFile(t testing.TB, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), transcriptName)
	requireNoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func writeChunks(t testing.TB, w io.Writer, chunks ...string) {
	t.Helper()
	for _, chunk := range chunks {
		_, err := io.WriteString(w, chunk)
		requireNoError(t, err)
	}
}

func getParentFS(path string) fs.FS { return os.DirFS(filepath.Dir(path)) }

func openReader(t testing.TB, path string) *Reader {
	t.Helper()
	reader, err := Open(getParentFS(path), transcriptName, getClaudeAdapter())
	requireNoError(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	return reader
}

func readAllRows(t *testing.T, reader *Reader, pageSize int) (allRows []Row) {
	t.Helper()
	for offset := int64(0); ; {
		rows, nextOffset, err := reader.ReadForward(offset, pageSize)
		requireNoError(t, err)
		if nextOffset == offset {
			return allRows
		}
		allRows = append(allRows, rows...)
		offset = nextOffset
	}
}
