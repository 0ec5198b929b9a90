package lane

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

const testLaneID = "1-test"

// newTestCore creates a running lane that has a ledger, but no repository and no worktree.
func newTestCore(t *testing.T) *core {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	gitDir := t.TempDir()
	requireNoError(t, os.MkdirAll(string(store.New(gitDir).LaneDir(testLaneID)), 0o700))
	c, err := openCore(gitDir, testLaneID)
	requireNoError(t, err)
	t.Cleanup(c.recorder.close)
	settings := config.Defaults().Settings
	settings.Agent = "claude"
	settings.Fallback = config.List{"codex"}
	spec := &ledger.Spec{ID: testLaneID, BaseCommit: "base", Worktree: filepath.Join(gitDir, "worktree"), Settings: settings}
	requireNoError(t, c.recorder.recordEvent(ledger.Event{Type: ledger.EventCreated, Spec: spec}))
	requireNoError(t, c.recorder.recordEvent(ledger.Event{Type: ledger.EventStarted}))
	return c
}

// newTestWorker returns a worker that receives the given signals in order.
func newTestWorker(c *core, signals ...os.Signal) *Worker {
	pending := make(chan os.Signal, len(signals))
	for _, received := range signals {
		pending <- received
	}
	return newWorker(c, process{signals: pending}, nil, "goal")
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireStop(t *testing.T, err error, state ledger.State, reason ledger.Reason) *stopError {
	t.Helper()
	stop, ok := errors.AsType[*stopError](err)
	if !ok || stop.State != state || stop.Reason != reason {
		t.Fatalf("error = %#v, expected a stop with state %s and reason %s", err, state, reason)
	}
	return stop
}

func enqueueCommand(t *testing.T, c *core, command store.Command) string {
	t.Helper()
	id, err := c.dir.Enqueue(command)
	requireNoError(t, err)
	return id
}

func assertPendingCommandCount(t *testing.T, c *core, expected int) {
	t.Helper()
	commands, err := c.dir.ReadCommands()
	if err != nil || len(commands) != expected {
		t.Errorf("mailbox has %d commands (error: %v), expected %d", len(commands), err, expected)
	}
}

func readLastEvent(t *testing.T, c *core) (last ledger.Event) {
	t.Helper()
	requireNoError(t, ledger.NewReader(c.dir.LedgerPath()).Read(func(event ledger.Event) { last = event }))
	return last
}

func TestRecordNoticeOnce_SkipsMessageThatNeedsNormalizing(t *testing.T) {
	c := newTestCore(t)
	for range 2 {
		requireNoError(t, c.recorder.recordNoticeOnce("write denied:\n"+strings.Repeat("x", maxMessageLength)))
	}
	if actual := len(c.state.Notices); actual != 1 {
		t.Errorf("recorded %d notices, expected 1", actual)
	}
}

func TestEndLane_ClassifiesUnexpectedError(t *testing.T) {
	for expected, cause := range map[ledger.Failure]error{
		ledger.FailureInternal: errors.New("git crashed"),
		ledger.FailureDiskFull: fmt.Errorf("write: %w", syscall.ENOSPC),
	} {
		c := newTestCore(t)
		requireNoError(t, c.finalizer.endLane(cause))
		if c.state.State != ledger.StateFailed || c.state.Reason != ledger.Reason(expected) {
			t.Errorf("after %q the lane is %s (%s), expected failed (%s)", cause, c.state.State, c.state.Reason, expected)
		}
	}
}
