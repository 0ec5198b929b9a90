package notify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

// newLogDestination returns a destination that appends each message to a file, and a function that reads the file.
func newLogDestination(t *testing.T) (config.Notify, func() string) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	path := filepath.Join(t.TempDir(), "log")
	readLog := func() string {
		content, _ := os.ReadFile(path)
		return string(content)
	}
	return config.Notify{Command: `echo "$NIGHTLANE_TEXT" >>` + text.ShellQuote(path)}, readLog
}

func TestNewEvent_EscapesOnlySlackText(t *testing.T) {
	event := NewEvent(KindStop, "key", "/src/app", "1-a", "<!here>\n& more")
	if event.Message != "app 1-a: <!here> & more" || event.Text != "app 1-a: &lt;!here&gt; &amp; more" {
		t.Errorf("unexpected event %+v", event)
	}
}

func TestDeliverOnce_SkipsDuplicate(t *testing.T) {
	destination, readLog := newLogDestination(t)
	for _, description := range []string{"first", "second"} {
		if err := deliverOnce(destination, NewEvent(KindStop, "key", "app", "", description)); err != nil {
			t.Fatal(err)
		}
	}
	if actual := readLog(); actual != "app: first\n" {
		t.Errorf("delivered %q, expected only the first event", actual)
	}
}

func TestDeliverOnce_DeliversAndReportsUnusableState(t *testing.T) {
	destination, readLog := newLogDestination(t)
	stateDir := config.StateDir("notified")
	if err := os.MkdirAll(filepath.Dir(stateDir), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(stateDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	err := deliverOnce(destination, NewEvent(KindStop, "key", "app", "", "first"))
	if err == nil || !strings.Contains(err.Error(), stateDir) {
		t.Errorf("error = %v, expected one that names %s", err, stateDir)
	}
	if actual := readLog(); actual != "app: first\n" {
		t.Errorf("delivered %q, expected the event", actual)
	}
}
