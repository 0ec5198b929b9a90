package panes

import (
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestStream_ShowsTimedOutCheck(t *testing.T) {
	l := newLaneRow("1-slow", ledger.StateStopped)
	l.Iterations = []ledger.IterationSummary{{N: 1}}
	record := ledger.Iteration{IterationDetail: ledger.IterationDetail{Checks: []ledger.Check{{Command: "make", ExitCode: -1, TimedOut: true, Duration: time.Minute}}}}
	lines := Stream{Lane: &l, Entries: []Entry{{Position: Position{Iteration: 1, Offset: OffsetEnd}, Finished: &record}}}.Blocks(darkTheme(t), 80).Draw(0)
	if !strings.HasSuffix(stripStyles(lines[:1]), "timed out") {
		t.Errorf("the stream shows:\n%s", stripStyles(lines))
	}
}
