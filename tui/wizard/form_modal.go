package wizard

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/ui"
)

// formModal is the first page of the wizard.
type formModal struct {
	wizard *Wizard
	form   *forms.Wizard
	// cancelDraft is non-nil while an agent drafts the contract.
	cancelDraft context.CancelFunc
}

func (f *formModal) isDrafting() bool { return f.cancelDraft != nil }

func (f *formModal) Update(msg tea.Msg) tea.Cmd {
	notifier := f.wizard.Host
	switch action := keymap.ModalWizard.Lookup(ui.KeyName(msg)); {
	case action == keymap.Cancel && f.isDrafting():
		f.stopDrafting()
		return notifier.ShowNotice(panes.NoticeSuccess, "The draft is cancelled")
	case action == keymap.Cancel:
		f.wizard.cancel(f)
		return nil
	case action == keymap.DraftContract:
		return f.draftContract()
	case action == keymap.OpenEditor && f.form.IsGoalFocused():
		return editText(notifier, f.form.Goal(), f.form.SetGoal)
	case action == keymap.Submit:
		request, err := f.wizard.buildRequest(f.form)
		if err != nil {
			return notifier.ShowNotice(panes.NoticeError, err.Error())
		}
		f.stopDrafting()
		return openPreflight(f, request)
	case !f.form.IsGoalFocused() && ui.RejectLongPaste(notifier, msg):
		// Only the goal field collapses a long paste.
		return nil
	}
	return f.form.Update(msg)
}

// draftContract asks an agent to fill in the contract fields. The form accepts keys while the agent runs.
func (f *formModal) draftContract() tea.Cmd {
	w := f.wizard
	if f.isDrafting() {
		return w.Host.ShowNotice(panes.NoticeWarning, "The agent is still drafting; "+keymap.ModalWizard.Key(keymap.Cancel)+" cancels")
	}
	request, err := f.form.Request()
	if err != nil {
		return w.Host.ShowNotice(panes.NoticeError, err.Error())
	}
	ctx, cancel := context.WithCancel(w.Ctx)
	f.cancelDraft = cancel
	endRequest := w.Lanes.BeginNewLaneRequest()
	return func() tea.Msg {
		var draft status.ContractDraft
		plan, err := w.Runner.Preflight(request.Overrides)
		if err == nil {
			draft, err = w.Drafter.DraftContract(ctx, plan, request.Goal)
		}
		return async.Msg(func() tea.Cmd {
			endRequest()
			if ctx.Err() != nil {
				return nil
			}
			f.stopDrafting()
			if err != nil {
				return w.Host.ShowNotice(panes.NoticeError, err.Error())
			}
			f.form.ApplyDraft(draft.Overrides())
			return w.Host.ShowNotice(panes.NoticeSuccess, "Drafted; edit the contract, and "+keymap.ModalWizard.Key(keymap.Submit)+" confirms it")
		})
	}
}

func (f *formModal) stopDrafting() {
	if f.isDrafting() {
		f.cancelDraft()
		f.cancelDraft = nil
	}
}

func (f *formModal) IsTyping() bool { return true }

func (f *formModal) Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd {
	f.form.Resize(theme, ui.ClampModalSize(maxSize, ui.SheetWidth))
	return nil
}

func (f *formModal) Draw(*themes.Theme) (panes.Frame, []string) {
	frame := panes.Frame{Tabs: []panes.Tab{{Name: "New lane"}}, Status: "1 of 2"}
	if f.isDrafting() {
		frame.Status = "the agent is drafting the contract"
	}
	return frame, f.form.Draw()
}

func (f *formModal) Hints() (hints, pinned []panes.Hint) {
	pinned = ui.ModalHints(keymap.ModalWizard, keymap.Cancel)
	if f.isDrafting() {
		pinned[0].Label = "cancel the draft"
		return f.form.Hints(), pinned
	}
	return slices.Insert(f.form.Hints(), 1, ui.ModalHints(keymap.ModalWizard, keymap.DraftContract)...), pinned
}
