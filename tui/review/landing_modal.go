package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/ui"
)

const maxLandingWidth = 92

// landingState determines which keys a landing modal accepts.
type landingState int

const (
	// stateWorking means that a job is building, changing or verifying the draft.
	stateWorking landingState = iota
	// stateConflict means that the draft has a conflict to resolve.
	stateConflict
	// stateVerified means that the draft can be landed.
	stateVerified
	// stateFailed means that building, verifying or landing failed.
	stateFailed
	// stateMovingBranch means that the branch is being updated, which cannot be cancelled.
	stateMovingBranch
)

// landingModal takes a draft through conflict resolution and verification, and then lands it.
type landingModal struct {
	lander *Lander
	ctx    context.Context
	cancel context.CancelFunc
	// landsPicks is true for a landing of picked commits, and false for a whole lane.
	landsPicks bool

	// draft and agentSummary are guarded by lander.draftMu. The update loop reads only view.
	draft        Draft
	agentSummary string

	state  landingState
	view   panes.Landing
	scroll panes.Scroll
	theme  *themes.Theme
	size   panes.Size
}

// canVerify reports whether a draft was built, which view shows by its target branch.
func (m *landingModal) canVerify() bool { return m.view.Branch != "" }

func (m *landingModal) Update(msg tea.Msg) tea.Cmd {
	key := ui.KeyName(msg)
	if key == "" || ui.ScrollByKey(m, m.lander.Keys, key) || m.state == stateMovingBranch {
		return nil
	}
	action := keymap.ModalLanding.Lookup(key)
	cancelKey := keymap.ModalLanding.Key(keymap.Cancel)
	switch {
	case action == keymap.Cancel:
		return m.close("Cancelled; " + cmp.Or(m.view.Branch, "everything") + " is unchanged")
	case m.state == stateWorking:
		return m.lander.Host.ShowNotice(panes.NoticeWarning, "Still running; "+cancelKey+" cancels")
	case m.state == stateConflict:
		return m.resolveConflict(keymap.ModalConflict.Lookup(key))
	case action == keymap.Submit && m.state == stateVerified:
		return m.moveBranch()
	case action == keymap.Submit:
		return m.lander.Host.ShowNotice(panes.NoticeWarning, "The result cannot be landed; "+cancelKey+" cancels, and changes nothing")
	case action == keymap.VerifyAgain && m.canVerify():
		return m.verifyDraft()
	}
	return nil
}

func (m *landingModal) resolveConflict(action keymap.Action) tea.Cmd {
	file := firstConflictFile(m.view.Conflict)
	switch action {
	case keymap.KeepOurs:
		return m.changeDraft("keeping ours", func() error { return m.draft.ResolveWithSide(file, landing.SideOurs) })
	case keymap.KeepTheirs:
		return m.changeDraft("keeping theirs", func() error { return m.draft.ResolveWithSide(file, landing.SideTheirs) })
	case keymap.DropCommit:
		return m.changeDraft("dropping the commit", func() error { return m.draft.SkipPick() })
	case keymap.OpenEditor:
		return m.editConflict(file)
	case keymap.ResolveWithAgent:
		return m.changeDraft("the agent is resolving the conflict", func() (err error) {
			m.agentSummary, err = m.draft.ResolveWithAgent(m.ctx)
			return err
		})
	default:
		var keys []string
		for _, hint := range listConflictHints() {
			keys = append(keys, hint.Key)
		}
		last := len(keys) - 1
		message := fmt.Sprintf("Resolve the conflict first, with %s or %s", strings.Join(keys[:last], ", "), keys[last])
		return m.lander.Host.ShowNotice(panes.NoticeWarning, message)
	}
}

func listConflictHints() []panes.Hint {
	return ui.ModalHints(keymap.ModalConflict, keymap.KeepOurs, keymap.KeepTheirs, keymap.OpenEditor, keymap.ResolveWithAgent, keymap.DropCommit)
}

// close removes the modal at once and shows message. The draft is closed when the running job has ended.
func (m *landingModal) close(message string) tea.Cmd {
	m.cancel()
	m.lander.modal = nil
	m.lander.Host.CloseModal(m)
	closeDraft := func() tea.Msg {
		m.lander.closeDraft(m)
		return nil
	}
	return tea.Batch(m.lander.Host.ShowNotice(panes.NoticeSuccess, message), closeDraft)
}

func (m *landingModal) Move(motion panes.Motion) {
	detailHeight := m.size.Height - len(m.view.Head(m.theme, m.size.Width)) - 1
	m.scroll = m.scroll.Move(motion, m.view.Detail(m.theme, m.size.Width), max(detailHeight, 1))
}

func (m *landingModal) Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd {
	m.theme = theme
	m.size = ui.ClampModalSize(maxSize, maxLandingWidth)
	return nil
}

func (m *landingModal) Draw(theme *themes.Theme) (panes.Frame, []string) {
	frame := panes.Frame{
		Tabs:   []panes.Tab{{Name: "Landing"}},
		Status: text.SingleLine(firstConflictFile(m.view.Conflict), 60),
	}
	if m.view.Branch != "" {
		frame.Subject = "onto " + m.view.Branch + "@" + git.ShortID(m.view.From)
	}
	return frame, m.view.Draw(theme, m.size, m.scroll)
}

func (m *landingModal) Hints() (hints, pinned []panes.Hint) {
	switch m.state {
	case stateMovingBranch:
		return nil, nil
	case stateWorking:
	case stateConflict:
		hints = listConflictHints()
	case stateVerified:
		hints = ui.ModalHints(keymap.ModalLanding, keymap.Submit)
	case stateFailed:
		if m.canVerify() {
			hints = append(ui.ModalHints(keymap.ModalLanding, keymap.VerifyAgain), ui.ScrollHint(m.lander.Keys))
		}
	}
	return hints, ui.ModalHints(keymap.ModalLanding, keymap.Cancel)
}
