package tui

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/inbox"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// repositoryMsg reports a change to the lanes of a repository.
type repositoryMsg struct {
	snapshot lanelist.Snapshot
	// state and err are set only if snapshot.OutputOnly is false.
	state status.RepositoryState
	// err is set if the lanes or the state could not be read.
	err error
}

// readRepositoryChange blocks until watcher has a snapshot. It returns false once the watch has ended.
func readRepositoryChange(r *runner.Runner, watcher *lanelist.Watcher) (msg repositoryMsg, ok bool) {
	msg.snapshot, ok = watcher.Next()
	if ok && !msg.snapshot.OutputOnly {
		msg.state, msg.err = r.ReadRepositoryState()
		msg.err = cmp.Or(msg.snapshot.Err, msg.err)
	}
	return msg, ok
}

// repository keeps the lane list, the inbox and the header up to date with the runner.
type repository struct {
	ctx     context.Context
	runner  *runner.Runner
	watcher *lanelist.Watcher
	lanes   *lanelist.List
	inbox   *inbox.Inbox
	alerter *alerter
	// initialLaneID is [Options.Select].
	initialLaneID string
	// budget is the spending limit for one night.
	budget config.Dollars

	// head describes the HEAD of the user's checkout.
	head string
	// calls are the agent calls that belong to no lane.
	calls   []ledger.AuxiliaryCall
	summary panes.Summary
	// readFailed is true if the last change had an error, so that a lasting error is shown only once.
	readFailed bool
}

// waitForChange is a command. At most one may run at a time.
func (r *repository) waitForChange() tea.Msg {
	msg, ok := readRepositoryChange(r.runner, r.watcher)
	if !ok {
		return nil
	}
	return msg
}

// readHead is a command. It runs git, so it is used only when HEAD is likely to have moved.
func (r *repository) readHead() tea.Msg {
	head := r.runner.DescribeHead()
	return async.Apply(func() { r.head = head })
}

// applyChange applies a change that is not output-only.
func (r *repository) applyChange(msg repositoryMsg, notifier ui.Notifier, now time.Time) tea.Cmd {
	if !r.lanes.IsLoaded() {
		r.inbox.SetSeenState(msg.state.Seen)
	}
	r.calls = msg.state.Calls
	r.inbox.SetProposals(msg.state.Proposals)
	r.lanes.SetRows(msg.snapshot.Rows, r.initialLaneID)
	cmds := []tea.Cmd{r.updateTotals(now), r.lanes.LoadConflicts(r.ctx, r.runner)}
	if msg.err != nil && !r.readFailed {
		cmds = append(cmds, notifier.ShowNotice(panes.NoticeError, msg.err.Error()))
	}
	r.readFailed = msg.err != nil
	return tea.Batch(cmds...)
}

// updateTotals recomputes the header's summary, and returns a command that alerts the user to a new inbox item.
func (r *repository) updateTotals(now time.Time) tea.Cmd {
	r.summary = panes.NewSummary(r.lanes.Lanes(), r.calls, r.budget, now)
	r.inbox.Refresh(now)
	return r.alerter.alertOnNewItem(r.inbox.AllItems())
}

func (r *repository) buildHeader(banner string) panes.Header {
	header := panes.Header{Repository: r.runner.Name(), Head: r.head, Banner: banner, Summary: r.summary}
	header.Summary.PendingCount = r.inbox.PendingCount()
	return header
}
