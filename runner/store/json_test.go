package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestReadJSON_ReturnsZeroValueUntilFileExists(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	if actual, err := ReadJSON[[]int](path); actual != nil || err != nil {
		t.Errorf("missing file: value = %v, error = %v; expected neither", actual, err)
	}
	expected := []int{1, 2}
	requireNoError(t, WriteJSON(path, expected))
	if actual, err := ReadJSON[[]int](path); !slices.Equal(actual, expected) || err != nil {
		t.Errorf("value = %v, error = %v; expected %v", actual, err, expected)
	}
}

func TestReadJSON_ReportsCorruptFile(t *testing.T) {
	for name, content := range map[string]string{"empty": "", "truncated": "[1,", "wrong type": `[1,"2"]`} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "state.json")
			requireNoError(t, os.WriteFile(path, []byte(content), 0o600))
			value, err := ReadJSON[[]int](path)
			var readErr *ReadError
			if value != nil || !errors.As(err, &readErr) || !strings.Contains(err.Error(), path) {
				t.Errorf("value = %v, error = %v; expected only a ReadError with the path", value, err)
			}
		})
	}
}

func TestReadJSONRecords_SkipsPartialLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "records.jsonl")
	requireNoError(t, os.WriteFile(path, []byte("\"first\"\n\"part"), 0o600))
	requireNoError(t, AppendJSONRecord(path, "second"))
	actual, err := ReadJSONRecords[string](path)
	requireNoError(t, err)
	if expected := []string{"first", "second"}; !slices.Equal(actual, expected) {
		t.Errorf("records = %q, expected %q", actual, expected)
	}
}

func TestReadJSONRecords_DistinguishesMissingFromUnreadableFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "records.jsonl")
	if records, err := ReadJSONRecords[string](path); len(records) > 0 || err != nil {
		t.Errorf("missing file: records = %q, error = %v; expected neither", records, err)
	}
	requireNoError(t, os.Mkdir(path, 0o700))
	var readErr *ReadError
	if _, err := ReadJSONRecords[string](path); !errors.As(err, &readErr) {
		t.Errorf("path is a directory: error = %v, expected a ReadError", err)
	}
}

func TestWriteFileAtomic_RemovesTemporaryFileOnFailure(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "target")
	requireNoError(t, os.Mkdir(path, 0o700))
	if WriteFileAtomic(path, []byte("data")) == nil {
		t.Error("WriteFileAtomic replaced a directory, expected an error")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("directory entries = %v, expected only the target", entries)
	}
}
