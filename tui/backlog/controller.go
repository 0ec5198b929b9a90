// Package backlog implements the backlog modal, and the actions on proposals and on the crew.
package backlog

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that a [Controller] uses.
type Host interface {
	ui.Notifier
	ui.FormOpener
	// ShowProgress shows message until the next key or notice.
	ShowProgress(message string)
	TopModal() ui.Modal
	OpenModal(ui.Modal)
	CloseModal(ui.Modal)
	// RunAction runs the handler of an action that needs no lane.
	RunAction(keymap.Action) tea.Cmd
}

// Planner drafts proposals.
type Planner interface {
	Propose(ctx context.Context, goal string, useLenses bool) (*status.Proposal, error)
	Redraft(ctx context.Context, proposal status.Proposal, feedback string) (*status.Proposal, error)
}

// Approver adds the items of a proposal to the backlog.
type Approver interface {
	Approve(ctx context.Context, proposal status.Proposal, indexes []int) (message string, err error)
}

// Controller implements the actions that show the backlog, start or stop the crew, and request proposals.
type Controller struct {
	Ctx      context.Context
	Host     Host
	Crew     Crew
	Planner  Planner
	Approver Approver
	Keys     keymap.Map
	Lanes    *lanelist.List
	Focus    *ui.Focus
	// Proposals returns the open proposals.
	Proposals func() []status.Proposal
}

// Handlers returns the handlers of those actions.
func (c *Controller) Handlers() ui.Handlers {
	return ui.Handlers{
		keymap.ShowBacklog: {Run: async.Apply(c.Open), LaneOptional: true},
		// The modal handles this action itself. From the palette, it opens the modal.
		keymap.OpenEntry: {Run: async.Apply(c.Open), LaneOptional: true},
		keymap.Crew:      {Run: c.toggleCrew, LaneOptional: true},
		keymap.Propose:   {Run: c.openProposeForm, LaneOptional: true},
	}
}

// Open shows the backlog.
func (c *Controller) Open() { c.Host.OpenModal(&modal{controller: c}) }

// runInBackground shows the backlog and activity while job runs, and then shows the result.
func (c *Controller) runInBackground(activity string, job func() (message string, err error)) tea.Cmd {
	c.Open()
	c.Host.ShowProgress(activity + "…")
	return func() tea.Msg {
		message, err := job()
		return async.Msg(func() tea.Cmd { return c.Host.ShowResult(message, err) })
	}
}

// OpenProposal shows the form that approves, dismisses or redrafts proposal.
func (c *Controller) OpenProposal(proposal status.Proposal) tea.Cmd {
	var input forms.Approval
	return c.Host.OpenForm(forms.NewApprove(proposal, &input), func() tea.Cmd {
		switch {
		case strings.TrimSpace(input.Feedback) != "":
			return c.runInBackground("The agent is redrafting", func() (string, error) {
				return summarizeProposal(c.Planner.Redraft(c.Ctx, proposal, input.Feedback))
			})
		case len(input.SelectedIndexes()) == 0 && !input.IsDismissed():
			message := fmt.Sprintf("Select items with %s, or press %s to decide later",
				keymap.ModalForm.Key(keymap.ToggleItem), keymap.ModalForm.Key(keymap.Cancel))
			return tea.Batch(c.OpenProposal(proposal), c.Host.ShowNotice(panes.NoticeWarning, message))
		}
		return c.runInBackground("Approving", func() (string, error) {
			return c.Approver.Approve(c.Ctx, proposal, input.SelectedIndexes())
		})
	})
}

func (c *Controller) openProposeForm() tea.Cmd {
	var input forms.ProposeInput
	return c.Host.OpenForm(forms.NewPropose(&input), func() tea.Cmd {
		return c.runInBackground("The agent is drafting", func() (string, error) {
			return summarizeProposal(c.Planner.Propose(c.Ctx, input.Goal, input.Lenses))
		})
	})
}

func summarizeProposal(proposal *status.Proposal, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return proposal.Summary(), nil
}

// toggleCrew checks whether the crew is running, and asks for confirmation before it stops or starts the crew.
func (c *Controller) toggleCrew() tea.Cmd {
	modalBefore := c.Host.TopModal()
	return func() tea.Msg {
		running := c.Crew.IsRunning()
		toggle := func() (string, error) {
			if running {
				return "The crew has stopped", c.Crew.Stop(c.Ctx)
			}
			return "The crew has started", c.Crew.Start(c.Ctx)
		}
		return async.Msg(func() tea.Cmd {
			if c.Host.TopModal() != modalBefore {
				// The user opened or closed a modal during the check.
				return nil
			}
			return c.Host.Confirm(forms.NewCrew(running), func() tea.Cmd { return c.runInBackground("Waiting for the crew", toggle) })
		})
	}
}
