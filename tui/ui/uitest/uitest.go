// Package uitest runs tabs and modals in unit tests, with no terminal.
package uitest

import (
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is a fake of the root model. It records notices, and keeps the open form.
type Host struct {
	ui.ModalStack
	// Notice is the last notice that was shown.
	Notice   panes.Notice
	form     forms.Form
	onSubmit func() tea.Cmd
}

// ShowNotice records the notice.
func (h *Host) ShowNotice(level panes.NoticeLevel, message string) tea.Cmd {
	h.Notice = panes.Notice{Level: level, Text: message}
	return nil
}

// ShowResult records err if it is non-nil, and otherwise message.
func (h *Host) ShowResult(message string, err error) tea.Cmd {
	if err != nil {
		return h.ShowNotice(panes.NoticeError, err.Error())
	}
	return h.ShowNotice(panes.NoticeSuccess, message)
}

// OpenForm keeps form until [Host.SubmitForm].
func (h *Host) OpenForm(form forms.Form, onSubmit func() tea.Cmd) tea.Cmd {
	h.form = form
	h.onSubmit = onSubmit
	return nil
}

// Confirm keeps question until [Host.SubmitForm], which answers yes.
func (h *Host) Confirm(question forms.Confirmation, onConfirm func() tea.Cmd) tea.Cmd {
	return h.OpenForm(question.Form, onConfirm)
}

// SubmitForm submits the open form with its default values.
func (h *Host) SubmitForm() tea.Cmd { return h.onSubmit() }

// Run executes cmd and every command that results from it, and returns when none is left.
// As in Bubble Tea, commands run concurrently, and each [async.Msg] runs on the calling goroutine.
func Run(cmd tea.Cmd) {
	results := make(chan tea.Msg)
	runningCount := 0
	start := func(cmds ...tea.Cmd) {
		for _, cmd := range cmds {
			if cmd != nil {
				runningCount++
				go func() { results <- cmd() }()
			}
		}
	}
	for start(cmd); runningCount > 0; runningCount-- {
		switch msg := (<-results).(type) {
		case tea.BatchMsg:
			start(msg...)
		case async.Msg:
			start(msg())
		}
	}
}

// NewContext returns a tab's context for lane, with the default keys and theme.
func NewContext(t *testing.T, lane *panes.LaneRow) ui.Context {
	t.Helper()
	keys, err := keymap.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	choice, err := themes.Choose(config.Defaults().Theme, false)
	if err != nil {
		t.Fatal(err)
	}
	return ui.Context{Lane: lane, Theme: choice.Dark, Keys: keys, Size: panes.Size{Width: 100, Height: 20}}
}
