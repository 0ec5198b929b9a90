package wizard

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// preflightModal is the second page of the wizard. It verifies the base commit,
// and the user may start the lane before that finishes.
type preflightModal struct {
	ui.Viewport
	wizard *Wizard
	parent *formModal
	view   panes.Preflight
	cancel context.CancelFunc
	// checking is true until the preflight ends, and starting is true once the user has started the lane.
	checking, starting bool
}

// openPreflight shows the preflight of request over parent, and returns the command that runs it.
func openPreflight(parent *formModal, request runner.StartRequest) tea.Cmd {
	w := parent.wizard
	ctx, cancel := context.WithCancel(w.Ctx)
	modal := &preflightModal{
		wizard:   w,
		parent:   parent,
		view:     panes.Preflight{Request: request, Activity: "checking the agent and the repository"},
		cancel:   cancel,
		checking: true,
	}
	w.Host.PushModal(modal)
	endRequest := w.Lanes.BeginNewLaneRequest()
	changes := make(chan func())
	// This selects on w.Ctx and not ctx, because endRequest must also run after the preflight is cancelled.
	apply := func(change func()) {
		select {
		case changes <- change:
		case <-w.Ctx.Done():
		}
	}
	return tea.Batch(async.ApplyEach(w.Ctx, changes), func() tea.Msg {
		defer close(changes)
		steps, err := modal.runChecks(ctx, request, apply)
		apply(func() {
			modal.checking = false
			modal.view.Activity = ""
			modal.view.Steps, modal.view.Err = steps, err
			endRequest()
		})
		return nil
	})
}

// runChecks runs off the update loop, and changes the view only through apply.
func (p *preflightModal) runChecks(ctx context.Context, request runner.StartRequest, apply func(change func())) ([]executor.Step, error) {
	plan, err := p.wizard.Runner.Preflight(request.Overrides)
	if err != nil {
		return nil, err
	}
	var filesInScope []string
	if len(plan.Settings.Scope) > 0 {
		filesInScope, err = p.wizard.Runner.ListFilesInScope(plan)
		if err != nil {
			return nil, err
		}
	}
	apply(func() {
		p.view.Plan = &plan
		p.view.InScope = filesInScope
	})
	return p.wizard.Runner.VerifyBase(ctx, plan, func(activity string) {
		apply(func() { p.view.Activity = activity })
	})
}

func (p *preflightModal) Update(msg tea.Msg) tea.Cmd {
	key := ui.KeyName(msg)
	switch action := keymap.ModalPreflight.Lookup(key); {
	case action == keymap.Cancel, action == keymap.Back && p.starting:
		p.cancel()
		p.wizard.cancel(p.parent)
	case p.starting:
	case action == keymap.Back, action == keymap.PreviousField:
		p.cancel()
		p.wizard.Host.CloseModal(p)
	case action == keymap.Copy:
		notice := p.wizard.Host.ShowNotice(panes.NoticeSuccess, "Copied the command line")
		return tea.Batch(tea.SetClipboard(p.view.Request.CommandLine()), notice)
	case action == keymap.Allow && p.hasDenials():
		p.openDenials()
	case action == keymap.Submit:
		return p.startLane()
	default:
		ui.ScrollByKey(p, p.wizard.Keys, key)
	}
	return nil
}

// startLane cancels the checks and starts the lane. If that fails, the form reopens with its values.
func (p *preflightModal) startLane() tea.Cmd {
	w := p.wizard
	p.cancel()
	p.starting = true
	if w.form == p.parent.form {
		w.form = nil
	}
	request := p.view.Request
	endRequest := w.Lanes.BeginNewLaneRequest()
	return func() tea.Msg {
		lane, err := w.Runner.Start(request)
		return async.Msg(func() tea.Cmd {
			endRequest()
			w.Host.CloseModal(p.parent)
			if err != nil {
				w.form = p.parent.form
				if w.Host.TopModal() == nil {
					w.Host.OpenModal(p.parent)
				}
				return w.Host.ShowResult("", err)
			}
			w.Standalone = false
			w.Lanes.Select(lane.ID)
			message := lane.ID + " has started"
			for _, notice := range lane.Notices {
				message += "; " + notice.Text
			}
			return w.Host.ShowNotice(panes.NoticeSuccess, message)
		})
	}
}

func (p *preflightModal) Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd {
	view := p.view
	if p.starting {
		view.Activity = "starting the lane"
		view.Err = nil
	}
	size := ui.ClampModalSize(maxSize, ui.SheetWidth)
	p.SetLines(view.Draw(theme, size.Width), size.Height)
	return nil
}

func (p *preflightModal) Draw(*themes.Theme) (panes.Frame, []string) {
	return panes.Frame{Tabs: []panes.Tab{{Name: "Preflight"}}, Status: cmp.Or(p.Status(), "2 of 2")}, p.VisibleLines()
}

func (p *preflightModal) Hints() (hints, pinned []panes.Hint) {
	hints = ui.ModalHints(keymap.ModalPreflight, keymap.Submit, keymap.Copy, keymap.Cancel)
	pinned = ui.ModalHints(keymap.ModalPreflight, keymap.Back)
	switch {
	case p.starting:
		hints = hints[:1]
		hints[0].Disabled = true
		pinned[0].Label = "close"
	case p.checking:
		hints[0].Label += " without waiting"
	case p.hasDenials():
		hints = slices.Insert(hints, 1, ui.ModalHints(keymap.ModalPreflight, keymap.Allow)...)
	}
	return hints, pinned
}
