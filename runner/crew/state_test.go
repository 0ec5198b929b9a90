package crew

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func writeStateFile(t *testing.T, content string) stateFile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return stateFile(path)
}

func TestStateFile_PreservesReleasedKeys(t *testing.T) {
	const released = `{"process":{"pid":1,"start":2},"file":"f","doing":"d","plans":{"k":{"intent":"bug","scope":["s"],"must_not":["m"],"accept":["a"]}},` +
		`"refusals":{"k":"r"},"unauthorised":{"k":"u"},"ticked":{"1-a":true},"gardened":"g","last":{"prune":"2027-01-02T03:04:05Z"}}`
	loaded, err := writeStateFile(t, released).Load()
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(loaded)
	assertEqual(t, "encoded state", string(encoded), released)
}

func TestStateFile_ReportsUnreadableFile(t *testing.T) {
	for _, content := range []string{"", "{", "[]"} {
		file := writeStateFile(t, content)
		if _, err := file.Load(); err == nil || !strings.Contains(err.Error(), string(file)) {
			t.Errorf("content %q: error = %v, expected one that names the file", content, err)
		}
	}
}

func TestStateReset_KeepsOnlyReviewerRejections(t *testing.T) {
	for reviewsPlans, expected := range map[bool]string{true: "map[a:verdict]", false: "map[]"} {
		s := state{Rejections: map[string]string{"a": "verdict", "b": "other"}, PlanRejections: map[string]string{"a": "verdict"}}
		s.reset(ledger.Process{}, testBacklogPath, reviewsPlans)
		assertEqual(t, "rejections", fmt.Sprint(s.Rejections), expected)
	}
}
