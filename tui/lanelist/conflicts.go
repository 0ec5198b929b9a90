package lanelist

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
)

// ConflictPredictor predicts the conflicts that landing each lane would cause.
type ConflictPredictor interface {
	PredictConflicts(ctx context.Context, lanes []status.Lane) []status.PredictedConflict
}

type conflictCache struct {
	loader   async.Loader[string]
	byLaneID map[string][]status.PredictedConflict
}

// LoadConflicts returns a command that predicts conflicts again, or nil if no lane's head or base has moved.
func (l *List) LoadConflicts(ctx context.Context, predictor ConflictPredictor) tea.Cmd {
	var key strings.Builder
	lanes := l.Lanes()
	for i := range lanes {
		lane := &lanes[i]
		fmt.Fprintln(&key, lane.Head, lane.RefsVersion, lane.State.IsActive(), lane.IsArchived(), len(lane.LandedIterations))
	}
	job := l.conflicts.loader.Start(key.String(), func() func() {
		byLaneID := map[string][]status.PredictedConflict{}
		for _, conflict := range predictor.PredictConflicts(ctx, lanes) {
			byLaneID[conflict.Lane] = append(byLaneID[conflict.Lane], conflict)
		}
		return func() { l.conflicts.byLaneID = byLaneID }
	})
	if job == nil {
		return nil
	}
	// A head may move while the job runs, so check the key again afterwards.
	reload := async.Msg(func() tea.Cmd { return l.LoadConflicts(ctx, predictor) })
	return tea.Sequence(job, func() tea.Msg { return reload })
}
