package backlog

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// refreshInterval is how often the open modal reads the backlog file again.
const refreshInterval = time.Second

// modal lists the proposals and the backlog items. It is a modal and not a tab, because a tab requires a selected lane.
type modal struct {
	controller *Controller
	view       panes.Backlog
	size       panes.Size
	loaded     bool
	// refreshing is true from the start of one read until the next read is due.
	refreshing bool
}

func (m *modal) Resize(_ *themes.Theme, maxSize panes.Size) tea.Cmd {
	m.size = maxSize
	m.view.Proposals = m.controller.Proposals()
	if m.refreshing {
		return nil
	}
	m.refreshing = true
	lanes := m.controller.Lanes.Lanes()
	return func() tea.Msg {
		crewStatus, err := m.controller.Crew.ReadStatus(lanes)
		return async.Msg(func() tea.Cmd {
			m.loaded = true
			m.view.Status = crewStatus
			m.view.Problem = ""
			if err != nil {
				m.view.Problem = err.Error()
			}
			m.view.Selected = max(min(m.view.Selected, m.view.RowCount()-1), 0)
			return async.ApplyAfter(refreshInterval, func() { m.refreshing = false })
		})
	}
}

func (m *modal) Update(msg tea.Msg) tea.Cmd {
	key := ui.KeyName(msg)
	binding, _ := m.controller.Keys.Lookup(key, keymap.ScopeBacklog)
	switch action := binding.Action; {
	case action == keymap.OpenEntry:
		return m.openSelectedRow()
	case ui.ScrollByKey(m, m.controller.Keys, key):
	case action == keymap.Back, action == keymap.ShowBacklog, key == keymap.Interrupt:
		m.controller.Host.CloseModal(m)
	case action == keymap.Crew, action == keymap.Propose, action == keymap.Quit, action == keymap.Help:
		return m.controller.Host.RunAction(action)
	}
	return nil
}

func (m *modal) Move(motion panes.Motion) {
	m.view.Selected = motion.Apply(m.view.Selected, m.view.RowCount()-1, m.size.Height/2)
}

// openSelectedRow opens the form of a proposal, or shows the lane of a backlog item.
func (m *modal) openSelectedRow() tea.Cmd {
	c := m.controller
	itemIndex := m.view.Selected - len(m.view.Proposals)
	switch {
	case itemIndex < 0:
		return c.OpenProposal(m.view.Proposals[m.view.Selected])
	case itemIndex >= len(m.view.Items):
		return nil
	case m.view.Items[itemIndex].Lane == nil:
		return c.Host.ShowNotice(panes.NoticeWarning, "That item has no lane yet")
	}
	c.Host.CloseModal(m)
	c.Lanes.Select(m.view.Items[itemIndex].Lane.ID)
	c.Focus.SetScope(keymap.ScopeLive)
	return nil
}

func (m *modal) Draw(theme *themes.Theme) (panes.Frame, []string) {
	frame := panes.Frame{Tabs: []panes.Tab{{Name: "Backlog"}}}
	if !m.loaded {
		return frame, []string{strings.Repeat(" ", max(m.size.Width, 0))}
	}
	if rowCount := m.view.RowCount(); rowCount > 0 {
		frame.Status = fmt.Sprintf("%d of %d", m.view.Selected+1, rowCount)
	}
	return frame, m.view.Draw(theme, m.size)
}

func (m *modal) Hints() (hints, pinned []panes.Hint) {
	keys := m.controller.Keys
	crewLabel := "start the crew"
	if m.view.PID != 0 {
		crewLabel = "stop the crew"
	}
	hints = []panes.Hint{
		{Key: keys.Key(keymap.OpenEntry), Label: "open"},
		{Key: keys.Key(keymap.Crew), Label: crewLabel},
		{Key: keys.Key(keymap.Propose), Label: "propose"},
	}
	return hints, []panes.Hint{{Key: keys.Key(keymap.Back), Label: "back"}}
}
