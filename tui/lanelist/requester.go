package lanelist

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// LaneFinder reads the current state of one lane.
type LaneFinder interface {
	FindLane(id string) (status.Lane, error)
}

// Requester runs operations on lanes off the update loop, and shows their progress and result.
type Requester struct {
	Ctx      context.Context
	Notifier ui.Notifier
	Finder   LaneFinder
	Lanes    *List
}

// Request is an operation on one lane.
type Request struct {
	Lane status.Lane
	// Activity is shown in the lane's row until Run returns. The row's state still comes only from the ledger.
	Activity string
	// Run is called off the update loop. message is shown in the footer if err is nil.
	Run func(ctx context.Context) (message string, err error)
	// OnDone, if non-nil, is called on the update loop with the error of Run.
	OnDone func(err error)
}

// Operation is a runner method that acts on the lane with id.
type Operation func(ctx context.Context, id string) error

// Send returns a command that runs request.
func (r *Requester) Send(request Request) tea.Cmd { return r.start(request, r.Notifier.ShowResult) }

// SendOperation returns a command that runs operation on lane. On success, the footer shows the lane's ID followed by outcome.
func (r *Requester) SendOperation(lane status.Lane, activity, outcome string, operation Operation) tea.Cmd {
	return r.Send(newOperationRequest(lane, activity, outcome, operation))
}

// SendToEach returns one command for each lane, which runs operation on that lane.
// The footer shows pastVerb, the number of lanes for which operation has succeeded, and any errors.
func (r *Requester) SendToEach(lanes []status.Lane, activity, pastVerb string, operation Operation) (cmds []tea.Cmd) {
	var successCount int
	var failures string
	showTotal := func(_ string, err error) tea.Cmd {
		if err == nil {
			successCount++
		} else {
			failures += "; " + err.Error()
		}
		return r.Notifier.ShowResult(pastVerb+" "+text.Pluralize(successCount, "lane")+failures, err)
	}
	for _, lane := range lanes {
		cmds = append(cmds, r.start(newOperationRequest(lane, activity, "", operation), showTotal))
	}
	return cmds
}

func newOperationRequest(lane status.Lane, activity, outcome string, operation Operation) Request {
	return Request{Lane: lane, Activity: activity, Run: func(ctx context.Context) (string, error) {
		return lane.ID + " " + outcome, operation(ctx, lane.ID)
	}}
}

func (r *Requester) start(request Request, showResult func(message string, err error) tea.Cmd) tea.Cmd {
	endRequest := r.Lanes.BeginRequest(request.Lane.Ref, request.Activity)
	return func() tea.Msg {
		message, err := request.Run(r.Ctx)
		// The next key must act on the lane's new state, and the watcher may lag.
		updated, _ := r.Finder.FindLane(request.Lane.ID)
		return async.Msg(func() tea.Cmd {
			r.Lanes.UpdateLane(updated)
			endRequest()
			if request.OnDone != nil {
				request.OnDone(err)
			}
			return showResult(message, err)
		})
	}
}
