package review

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
)

// predictionBatchDelay is how long results accumulate before they are applied, so that each one does not cost a frame.
const predictionBatchDelay = 15 * time.Millisecond

// Predictor predicts how a lane's commits would apply to a branch.
type Predictor interface {
	ResolveTarget(lanes []status.Lane, onto string) (string, error)
	Predict(ctx context.Context, others []string, lane status.Lane, onto string, picked []int, found func(n int, p landing.Prediction)) error
}

// pickPrediction is how each commit of the reviewed lane would apply to its target. Results arrive incrementally.
type pickPrediction struct {
	key    predictionKey
	cancel context.CancelFunc

	target      string
	byIteration map[int]landing.Prediction
	err         error
}

type predictionKey struct {
	laneID string
	head   string
	// refsVersion and checkoutHead change when the target branch moves.
	refsVersion, checkoutHead string
	pickNames                 string
	iterationCount            int
	landedCount               int
}

type predictionRequest struct {
	lane  status.Lane
	picks []int
	// otherCommits are the picks of other lanes, which are applied first.
	otherCommits []string
}

// stop cancels the running prediction, and clears the key so that the next load starts again.
func (p *pickPrediction) stop() {
	if p.cancel != nil {
		p.cancel()
	}
	p.cancel = nil
	p.key = predictionKey{}
}

// start replaces any running prediction. A restart is cheap, because the runner caches its merges.
func (p *pickPrediction) start(ctx context.Context, predictor Predictor, key predictionKey, request predictionRequest) tea.Cmd {
	p.stop()
	ctx, p.cancel = context.WithCancel(ctx)
	p.key = key
	p.byIteration = map[int]landing.Prediction{}
	p.err = nil
	// The buffer fits the target, every iteration and the error, so predict never waits for the update loop.
	changes := make(chan func(), len(request.lane.Iterations)+2)
	predict := func() tea.Msg {
		defer close(changes)
		target, err := predictor.ResolveTarget([]status.Lane{request.lane}, "")
		changes <- func() { p.target = target }
		if err == nil {
			err = predictor.Predict(ctx, request.otherCommits, request.lane, target, request.picks, func(n int, result landing.Prediction) {
				changes <- func() { p.byIteration[n] = result }
			})
		}
		changes <- func() { p.err = err }
		return nil
	}
	return tea.Batch(predict, applyInBatches(ctx, changes))
}

// applyInBatches runs the functions from changes on the update loop, several per message.
// It discards them once ctx is done.
func applyInBatches(ctx context.Context, changes <-chan func()) tea.Cmd {
	return func() tea.Msg {
		first, ok := <-changes
		if !ok {
			return nil
		}
		time.Sleep(predictionBatchDelay)
		batch := []func(){first}
		for range len(changes) {
			batch = append(batch, <-changes)
		}
		return async.Msg(func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			for _, change := range batch {
				change()
			}
			return applyInBatches(ctx, changes)
		})
	}
}
