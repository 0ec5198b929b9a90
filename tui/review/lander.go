package review

import (
	"context"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// LanderHost is the part of the root model that a [Lander] uses.
type LanderHost interface {
	ui.Notifier
	ui.FormOpener
	OpenModal(ui.Modal)
	CloseModal(ui.Modal)
	// RefreshAfterLanding reloads the checkout's HEAD and the totals.
	RefreshAfterLanding() tea.Cmd
}

// PickSet is the set of picked commits. [Screen] implements it.
type PickSet interface {
	PickNames() []string
	ClearPicks()
}

// Lander implements the land action.
type Lander struct {
	Ctx     context.Context
	Host    LanderHost
	Builder DraftBuilder
	Keys    keymap.Map
	Lanes   *lanelist.List
	Picks   PickSet

	// draftMu is locked by every job that uses a draft. All modals share it, because
	// the job of a cancelled landing may still be running when the next landing starts.
	draftMu sync.Mutex
	// modal is the open landing modal, or nil.
	modal *landingModal
}

// Handlers returns the handler of the land action.
func (l *Lander) Handlers() ui.Handlers {
	return ui.Handlers{keymap.Land: {Run: l.openLandForm, DisabledReason: l.checkLand}}
}

func (l *Lander) checkLand() string {
	if lane := l.Lanes.Selected(); len(l.Picks.PickNames()) == 0 && lane.UnlandedCount() == 0 {
		return lane.ID + " has no commit left to land"
	}
	return ""
}

// openLandForm asks for the commits and the target branch, and then builds the draft in a landing modal.
func (l *Lander) openLandForm() tea.Cmd {
	var input forms.LandInput
	lane := l.Lanes.Selected().Lane
	pickNames := l.Picks.PickNames()
	return l.Host.OpenForm(forms.NewLand(lane, len(pickNames), &input), func() tea.Cmd {
		modal := &landingModal{lander: l, landsPicks: !input.Mode.Whole}
		modal.ctx, modal.cancel = context.WithCancel(l.Ctx)
		l.modal = modal
		l.Host.OpenModal(modal)
		return modal.changeDraft("building the result", func() (err error) {
			modal.draft, err = l.Builder.BuildDraft(lane.ID, pickNames, input)
			return err
		})
	})
}

// Close waits for a running job to remove its scratch worktree, and closes the draft of the open modal.
// Call it after Ctx is cancelled and the update loop has ended.
func (l *Lander) Close() { l.closeDraft(l.modal) }

// closeDraft waits for the running job, and closes the draft of modal, which may be nil.
func (l *Lander) closeDraft(modal *landingModal) {
	l.draftMu.Lock()
	defer l.draftMu.Unlock()
	if modal != nil && modal.draft != nil {
		modal.draft.Close()
	}
}
