package transcript

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
)

func TestWriter_StoresValidJSONWithoutSecrets(t *testing.T) {
	body := strings.Repeat("a1B2", 9)
	output := `{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"` + body + `"}}}` + "\n" +
		`{"type":"assistant","message":{"content":[{"type":"text","text":"a\n\"ghp_` + body + `\""}]}}` + "\n"
	adapter, _ := agent.ForSettings(config.Settings{}, "claude")
	for _, sizeLimit := range []int64{maxFileBytes, 1} {
		path := filepath.Join(t.TempDir(), "iteration-1.jsonl")
		writer, err := Create(path, adapter.NewParser())
		if err != nil {
			t.Fatal(err)
		}
		writer.sizeLimit = sizeLimit
		for chunk := range slices.Chunk([]byte(output), 7) {
			_, _ = writer.Write(chunk)
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
		stored, _ := os.ReadFile(path)
		if bytes.Contains(stored, []byte(body)) || !bytes.Contains(stored, []byte("[a GitHub token]")) {
			t.Errorf("size limit %d: stored %s", sizeLimit, stored)
		}
		for line := range bytes.Lines(stored) {
			if !json.Valid(line) {
				t.Errorf("size limit %d: invalid JSON %s", sizeLimit, line)
			}
		}
	}
}
