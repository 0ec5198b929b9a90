// Package allow implements the modal in which the user selects the denied accesses to allow.
package allow

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that a [Modal] uses.
type Host interface {
	ui.Notifier
	CloseModal(ui.Modal)
}

// Options are the parameters of [NewModal].
type Options struct {
	// Subject is shown in the frame.
	Subject string
	Denials []ledger.Denial
	// AllowLabel and DismissLabel are the footer texts of the two decisions. An empty DismissLabel disables that key.
	AllowLabel, DismissLabel string
	// OnDecision is called after the modal has closed, unless the user cancels it.
	OnDecision func(runner.DenialDecision) tea.Cmd
}

// Modal lists denials as checkboxes. It keeps its own copy, so a later denial is never allowed unseen.
type Modal struct {
	host    Host
	options Options
	list    panes.DenialList
	// lines are the visible lines, which start at index top of all lines.
	lines        []string
	top          int
	hasMoreBelow bool
}

// NewModal returns a modal in which only the ordinary denials are checked.
func NewModal(host Host, options Options) *Modal {
	list := panes.DenialList{
		Denials: slices.Concat(ledger.GroupDenials(options.Denials)...),
		Heading: fmt.Sprintf("The checked entries are added to %s, and apply to your later lanes too.", config.UserFile()),
	}
	for _, denial := range list.Denials {
		list.Checked = append(list.Checked, denial.Class == "")
	}
	return &Modal{host: host, options: options, list: list}
}

// Update implements [ui.Modal].
func (m *Modal) Update(msg tea.Msg) tea.Cmd {
	switch keymap.ModalAllow.Lookup(ui.KeyName(msg)) {
	case keymap.PreviousItem:
		m.list.Cursor = max(m.list.Cursor-1, 0)
	case keymap.NextItem:
		m.list.Cursor = min(m.list.Cursor+1, len(m.list.Denials)-1)
	case keymap.ToggleItem:
		if denial := m.list.Denials[m.list.Cursor]; !denial.IsAllowable() {
			return m.host.ShowNotice(panes.NoticeWarning, "This entry cannot be allowed")
		}
		m.list.Checked[m.list.Cursor] = !m.list.Checked[m.list.Cursor]
	case keymap.Submit:
		checked := m.listChecked()
		if len(checked) == 0 {
			return m.host.ShowNotice(panes.NoticeWarning, "No entry is checked; check one with "+keymap.ModalAllow.Key(keymap.ToggleItem))
		}
		return m.submitDecision(runner.DenialDecision{Allow: checked})
	case keymap.Dismiss:
		if m.options.DismissLabel != "" {
			return m.submitDecision(runner.DenialDecision{Dismiss: m.list.Denials})
		}
	case keymap.Cancel:
		m.host.CloseModal(m)
	default:
	}
	return nil
}

func (m *Modal) listChecked() (checked []ledger.Denial) {
	for i, denial := range m.list.Denials {
		if m.list.Checked[i] {
			checked = append(checked, denial)
		}
	}
	return checked
}

func (m *Modal) submitDecision(decision runner.DenialDecision) tea.Cmd {
	m.host.CloseModal(m)
	return m.options.OnDecision(decision)
}

// Resize implements [ui.Modal]. It scrolls the row under the cursor into view.
func (m *Modal) Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd {
	size := ui.ClampModalSize(maxSize, ui.SheetWidth)
	lines, cursorStart, cursorEnd := m.list.Draw(theme, size.Width)
	height := min(size.Height, len(lines))
	m.top = min(max(min(m.top, cursorStart), cursorEnd-height), len(lines)-height)
	m.lines = lines[m.top : m.top+height]
	m.hasMoreBelow = m.top+height < len(lines)
	return nil
}

// Draw implements [ui.Modal].
func (m *Modal) Draw(*themes.Theme) (panes.Frame, []string) {
	status := fmt.Sprintf("%d of %d checked", len(m.listChecked()), len(m.list.Denials))
	if m.hasMoreBelow {
		status += ", more below"
	}
	return panes.Frame{Tabs: []panes.Tab{{Name: "Allow"}}, Subject: m.options.Subject, Status: status}, m.lines
}

// Hints implements [ui.Modal].
func (m *Modal) Hints() (hints, pinned []panes.Hint) {
	const scope = keymap.ModalAllow
	hints = []panes.Hint{{Key: scope.Key(keymap.Submit), Label: cmp.Or(m.options.AllowLabel, scope.Label(keymap.Submit)), Disabled: len(m.listChecked()) == 0}}
	if m.options.DismissLabel != "" {
		hints = append(hints, panes.Hint{Key: scope.Key(keymap.Dismiss), Label: m.options.DismissLabel})
	}
	hints = append(hints, ui.ModalHints(scope, keymap.ToggleItem)...)
	return append(hints, ui.ChooseHint(scope)), ui.ModalHints(scope, keymap.Cancel)
}
