package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// followLanes prints the events of the lanes as plain lines, and the summary of each after all have ended.
func followLanes(ctx context.Context, app *App, r *runner.Runner, ids []string, asJSON bool) error {
	printer := &eventPrinter{app: app, asJSON: asJSON, showLaneID: len(ids) > 1}
	lanes := make([]status.Lane, len(ids))
	errs := make([]error, len(ids))
	var wg sync.WaitGroup
	for i, id := range ids {
		wg.Go(func() {
			lanes[i], errs[i] = followUntilEnded(ctx, r, id, func(events []ledger.Event) { printer.printEvents(id, events) })
		})
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, lane := range lanes {
		var err error
		if asJSON {
			err = printLaneDetailJSON(app, lane)
		} else {
			err = app.printText("\n" + summarizeLane(r, lane))
		}
		if err != nil {
			return err
		}
	}
	return getLanesExitError(lanes)
}

// followUntilEnded passes every event of lane id to onEvents, and returns the lane after it has ended.
func followUntilEnded(ctx context.Context, r *runner.Runner, id string, onEvents func([]ledger.Event)) (status.Lane, error) {
	lane, err := r.Follow(ctx, id, func(_ status.Lane, events []ledger.Event) bool {
		onEvents(events)
		return true
	})
	if err != nil {
		return lane, err
	}
	// Follow does not query git, and the lane may have landed its commits. Only this field is
	// copied, because another command may have resumed the lane since it ended.
	current, err := r.FindLane(id)
	lane.LandedIterations = current.LandedIterations
	return lane, err
}

// getLanesExitError returns the [exitCode] for lanes that have ended, or nil if none failed or awaits an answer.
func getLanesExitError(lanes []status.Lane) error {
	states := mapSlice(lanes, func(lane status.Lane) ledger.State { return lane.State })
	switch {
	case slices.Contains(states, ledger.StateFailed), slices.Contains(states, ledger.StateCrashed):
		return exitFailed
	case slices.Contains(states, ledger.StateAsking):
		return exitAsking
	}
	return nil
}

// eventPrinter prints the events of several lanes. It is safe for concurrent use.
type eventPrinter struct {
	app *App
	// asJSON reserves app.Stdout for the final JSON documents, so that events go to app.Stderr.
	asJSON     bool
	showLaneID bool
	mu         sync.Mutex
}

func (p *eventPrinter) printEvents(laneID string, events []ledger.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, event := range events {
		line := formatEvent(event)
		if line == "" {
			continue
		}
		if p.showLaneID {
			line = laneID + "  " + line
		}
		output := p.app.Stdout
		if p.asJSON || event.Type == ledger.EventNotice {
			output = p.app.Stderr
		}
		fmt.Fprintln(output, event.At.Local().Format(time.TimeOnly)+"  "+text.SingleLine(line, 1200))
	}
}

// formatEvent describes event in one line. It returns "" for an event that is not displayed.
func formatEvent(event ledger.Event) string {
	switch event.Type {
	case ledger.EventCreated:
		spec := event.Spec
		return fmt.Sprintf("lane %s: %s on %s, from %s", spec.ID, spec.Settings.Agent, spec.DeliveryBranch(), git.ShortID(spec.BaseCommit))
	case ledger.EventStepStarted, ledger.EventConfirmationRequested, ledger.EventGateOverridden:
		return event.Text
	case ledger.EventIterationStarted:
		return fmt.Sprintf("iteration %d: %s", event.Iteration.N, event.Iteration.Role)
	case ledger.EventIterationFinished:
		line := fmt.Sprintf("iteration %d %s", event.Iteration.N, event.Iteration.Summary())
		if question := event.Iteration.Result.Question; question.Text != "" {
			line += "; question: " + question.Text
		}
		return line
	case ledger.EventAuxiliaryCallFinished:
		call := event.AuxiliaryCall
		return fmt.Sprintf("%s by %s: %s", call.Role, call.Agent, call.Summary())
	case ledger.EventEvidenceRecorded:
		return formatEvidence(event.Evidence)
	case ledger.EventStateChanged:
		if event.State == ledger.StateWaiting {
			return fmt.Sprintf("waiting until %s: %s", event.WakeAt.Local().Format("Mon 15:04:05"), event.Text)
		}
		return string(event.State)
	case ledger.EventDenied:
		return "denied " + ledger.DescribeDenials(event.Denials)
	case ledger.EventDenialsAllowed:
		return "allowed " + ledger.DescribeDenials(event.Denials)
	case ledger.EventStopRequested:
		return "stopping after this iteration"
	case ledger.EventSteered:
		return "instruction: " + event.Text
	case ledger.EventPushed:
		return "pushed " + git.ShortID(event.Commit)
	case ledger.EventNotice:
		return "note: " + event.Text
	default:
		return ""
	}
}

func formatEvidence(evidence *ledger.Evidence) string {
	if len(evidence.Missing) > 0 {
		return "completion rejected: " + strings.Join(evidence.Missing, "; ")
	}
	line := "completion accepted at " + git.ShortID(evidence.Commit)
	for _, flag := range evidence.Flags {
		line += " [" + flag.Label() + "]"
	}
	return line
}
