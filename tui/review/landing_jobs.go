package review

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/async"
)

// startJob enters state, runs job off the update loop with the draft locked, and then runs the
// message that job returns. Once the modal is closed, neither runs.
func (m *landingModal) startJob(state landingState, activity string, job func() async.Msg) tea.Cmd {
	m.state = state
	m.view.Activity = activity
	m.view.Ready = false
	m.view.Err = nil
	return func() tea.Msg {
		m.lander.draftMu.Lock()
		defer m.lander.draftMu.Unlock()
		if m.ctx.Err() != nil {
			return nil
		}
		apply := job()
		return async.Msg(func() tea.Cmd {
			if m.ctx.Err() != nil {
				return nil
			}
			m.view.Activity = ""
			return apply()
		})
	}
}

// changeDraft runs change as a job. It then shows the draft's next conflict, or verifies the draft if none is left.
func (m *landingModal) changeDraft(activity string, change func() error) tea.Cmd {
	return m.startJob(stateWorking, activity, func() async.Msg {
		err := change()
		var view panes.Landing
		if m.draft != nil {
			view = m.draft.Describe()
		}
		view.AgentSummary = m.agentSummary
		view.Err = err
		return func() tea.Cmd {
			m.view = view
			m.scroll = panes.Scroll{Pinned: true}
			switch {
			case view.Conflict != nil:
				m.state = stateConflict
			case err != nil:
				m.state = stateFailed
			default:
				return m.verifyDraft()
			}
			return nil
		}
	})
}

func (m *landingModal) verifyDraft() tea.Cmd {
	progress := make(chan func(), 16)
	reportProgress := func(activity string) {
		// Drop an update rather than block the verification.
		select {
		case progress <- func() { m.showProgress(activity) }:
		default:
		}
	}
	m.view.Steps = nil
	job := m.startJob(stateWorking, "verifying the result", func() async.Msg {
		defer close(progress)
		steps, err := m.draft.Verify(m.ctx, reportProgress)
		return async.Apply(func() {
			m.view.Steps, m.view.Err = steps, err
			m.view.Ready = err == nil
			m.scroll = panes.Scroll{}
			m.state = stateVerified
			if err != nil {
				m.state = stateFailed
			}
		})
	})
	return tea.Batch(async.ApplyEach(m.ctx, progress), job)
}

// showProgress shows activity, unless the update arrives after the verification has ended.
func (m *landingModal) showProgress(activity string) {
	if m.state == stateWorking {
		m.view.Activity = activity
	}
}

// editConflict runs the user's editor on a copy of file, and applies the result to the draft.
func (m *landingModal) editConflict(file string) tea.Cmd {
	return m.startJob(stateWorking, "opening your editor", func() async.Msg {
		editor, applyEdit, err := m.draft.EditConflict(file)
		return func() tea.Cmd {
			m.state = stateConflict
			m.view.Err = err
			if err != nil {
				return nil
			}
			return tea.ExecProcess(editor, func(editorErr error) tea.Msg {
				return async.Msg(func() tea.Cmd { return m.finishEdit(applyEdit, editorErr) })
			})
		}
	})
}

func (m *landingModal) finishEdit(applyEdit func() error, editorErr error) tea.Cmd {
	return m.changeDraft("applying your edit", func() error {
		if editorErr != nil {
			return fmt.Errorf("the editor failed (%w); set $EDITOR to use another", editorErr)
		}
		return applyEdit()
	})
}

func (m *landingModal) moveBranch() tea.Cmd {
	lander := m.lander
	return m.startJob(stateMovingBranch, "moving "+m.view.Branch, func() async.Msg {
		message, err := m.draft.Land()
		// The next key must see what has landed, and the watcher may lag.
		lanes, _ := lander.Builder.ListLanes()
		return func() tea.Cmd {
			if err != nil {
				m.state = stateFailed
				m.view.Err = err
				return nil
			}
			lander.Lanes.UpdateLanded(lanes)
			if m.landsPicks {
				lander.Picks.ClearPicks()
			}
			if hint := lander.Keys.Hint(keymap.Undo, "undoes the landing"); hint != "" && len(m.view.Applied) > 0 {
				message += "; " + hint
			}
			return tea.Batch(m.close(message), lander.Host.RefreshAfterLanding())
		}
	})
}
