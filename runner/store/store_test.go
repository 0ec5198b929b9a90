package store

import (
	"os"
	"slices"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestListLaneIDs_SortsNumericallyAndOmitsDrafts(t *testing.T) {
	s := New(t.TempDir())
	for _, id := range []string{"10-b", "9-精简"} {
		draft, err := s.CreateDraftDir()
		requireNoError(t, err)
		requireNoError(t, os.Rename(string(draft), string(s.LaneDir(id))))
	}
	_, err := s.CreateDraftDir()
	requireNoError(t, err)

	actual, err := s.ListLaneIDs()
	requireNoError(t, err)
	if expected := []string{"9-精简", "10-b"}; !slices.Equal(actual, expected) {
		t.Errorf("IDs = %q, expected %q", actual, expected)
	}
}

func TestTempRoot_AvoidsDefaultMacOSDirectory(t *testing.T) {
	for tempDir, expected := range map[string]string{
		"/var/folders/ab/cd/T/":       "/tmp",
		"/var/folders/ab/cd/T/custom": "/var/folders/ab/cd/T/custom",
	} {
		t.Setenv("TMPDIR", tempDir)
		if actual := tempRoot(); actual != expected {
			t.Errorf("with TMPDIR=%s, tempRoot() = %s, expected %s", tempDir, actual, expected)
		}
	}
}
