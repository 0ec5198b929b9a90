package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/inbox"
	"github.com/nightlane/nightlane/tui/review"
	"github.com/nightlane/nightlane/tui/stream"
	"github.com/nightlane/nightlane/tui/ui"
	"github.com/nightlane/nightlane/tui/wizard"
)

// model is the root Bubble Tea model. It routes messages to the features, and implements their Host interfaces.
type model struct {
	*shell
	*dispatcher
	layout     layout
	clock      clock
	repository *repository

	stream *stream.Controller
	review *review.Screen
	lander *review.Lander
	inbox  *inbox.Inbox
	wizard *wizard.Wizard

	// banner is [Options.Banner].
	banner string
	// opensOnUnseenItems is false if the workstation was opened for a specific lane or for the wizard.
	opensOnUnseenItems bool

	// now is the time of the current message.
	now time.Time
	// userPresent is true if the current message shows that the user is at the terminal.
	userPresent bool
	// reuseView is true if the current message has changed nothing on screen, so that lastView is still valid.
	reuseView bool
	lastView  tea.View
}

func (m *model) Init() tea.Cmd {
	cmds := []tea.Cmd{m.repository.waitForChange, m.ReloadHead(), m.prefs.requestBackgroundColor()}
	if m.wizard.Standalone {
		cmds = append(cmds, m.wizard.Open())
	}
	return tea.Batch(cmds...)
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now = time.Now()
	m.reuseView = false
	m.userPresent = isUserInput(msg)
	if m.userPresent {
		m.clock.lastActivity = m.now
	}
	cmd := m.routeMessage(msg)
	if m.quitPending && !m.lanes.HasPendingRequests() {
		return m, tea.Quit
	}
	return m, tea.Batch(cmd, m.loadVisibleContent(), m.clock.scheduleTick(m.now, m.lanes.Rows()))
}

func isUserInput(msg tea.Msg) bool {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		return true
	}
	return false
}

func (m *model) routeMessage(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case async.Msg:
		return msg()
	case repositoryMsg:
		return tea.Batch(m.applyRepositoryChange(msg), m.repository.waitForChange)
	case tea.WindowSizeMsg:
		m.layout.size = panes.Size{Width: msg.Width, Height: msg.Height}
		return nil
	case tea.BackgroundColorMsg:
		m.theme = m.prefs.themeChoice.ForBackground(msg.IsDark())
		return nil
	case tea.FocusMsg, tea.ResumeMsg:
		// The user may have switched branches or the terminal's colors in another window.
		return tea.Batch(m.ReloadHead(), m.prefs.requestBackgroundColor())
	case tea.MouseClickMsg:
		return m.handleClick(msg.Mouse())
	case tea.MouseWheelMsg:
		m.handleWheel(msg.Mouse())
		return nil
	case tea.KeyPressMsg:
		m.clearNotice()
		if m.TopModal() == nil {
			return m.handleKey(msg.String())
		}
	}
	// A paste reaches only a modal, so its text is never interpreted as keys.
	if modal := m.TopModal(); modal != nil {
		return modal.Update(msg)
	}
	return nil
}

func (m *model) applyRepositoryChange(msg repositoryMsg) tea.Cmd {
	m.clock.lastActivity = m.now
	if msg.snapshot.OutputOnly {
		textChanged := m.lanes.UpdateOutput(msg.snapshot.Rows)
		m.reuseView = !textChanged
		return nil
	}
	isFirstLoad := !m.lanes.IsLoaded()
	cmds := []tea.Cmd{m.repository.applyChange(msg, m.shell, m.now)}
	switch {
	case !isFirstLoad || !m.opensOnUnseenItems || !m.inbox.HasUnseenItems():
	case m.lanes.Selected() == nil:
		// With no lane there are no panes, and the unseen items are proposals.
		cmds = append(cmds, m.RunAction(keymap.ShowBacklog))
	default:
		m.inbox.FocusFirstUnseen(m.now)
		m.userPresent = true
	}
	return tea.Batch(cmds...)
}

// loadVisibleContent lets the top modal and every visible tab react to the current message.
func (m *model) loadVisibleContent() tea.Cmd {
	var cmds []tea.Cmd
	if modal := m.TopModal(); modal != nil {
		cmds = append(cmds, modal.Resize(m.theme, m.layout.maxModalSize(m.drawFooter())))
	}
	cmds = append(cmds, m.review.Sync())
	for _, pane := range m.listVisiblePanes() {
		cmds = append(cmds, pane.Active.Content.Load(m.buildContext(pane)))
	}
	if lane := m.lanes.Selected(); lane != nil && m.userPresent && m.review.IsOpen() {
		cmds = append(cmds, m.inbox.MarkLaneSeen(lane.ID))
	}
	return tea.Batch(cmds...)
}

func (m *model) listVisiblePanes() []ui.Pane {
	return m.layout.splitBody(m.layout.bodySize(m.drawFooter()))
}

func (m *model) buildContext(pane ui.Pane) ui.Context {
	return ui.Context{
		Lane:        m.lanes.Selected(),
		Theme:       m.theme,
		Keys:        m.keys,
		Size:        pane.Size.Inner(),
		Now:         m.now,
		Compact:     m.layout.isCompact(),
		UserPresent: m.userPresent,
	}
}

// TabContext implements [stream.Host].
func (m *model) TabContext(scope keymap.Scope) (c ui.Context, visible bool) {
	for _, pane := range m.listVisiblePanes() {
		if pane.Active.Scope == scope {
			return m.buildContext(pane), true
		}
	}
	return ui.Context{}, false
}

// ScreenSize implements [stream.Host].
func (m *model) ScreenSize() panes.Size { return m.layout.size }

// CheckoutHead implements [review.Host].
func (m *model) CheckoutHead() string { return m.repository.head }

// ReloadHead implements [control.Host].
func (m *model) ReloadHead() tea.Cmd { return m.repository.readHead }

// RefreshAfterLanding implements [review.LanderHost].
func (m *model) RefreshAfterLanding() tea.Cmd {
	return tea.Batch(m.ReloadHead(), m.repository.updateTotals(m.now))
}
