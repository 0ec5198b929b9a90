package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/ui"
)

// noticeTimeout is how long a notice that is not an error stays in the footer.
const noticeTimeout = 5 * time.Second

// shell is the state that every feature shares: the modal stack, the footer's notice, the theme and a pending quit.
type shell struct {
	ui.ModalStack
	prefs preferences
	theme *themes.Theme
	// notice is a pointer so that the timeout of a replaced notice does not clear the current one.
	notice *panes.Notice
	// quitPending is true if the workstation quits once no request is pending.
	quitPending bool
}

func newShell(prefs preferences) *shell {
	return &shell{prefs: prefs, theme: prefs.themeChoice.Dark, notice: &panes.Notice{}}
}

func (s *shell) Theme() *themes.Theme { return s.theme }

// previewTheme switches to the theme called name until the workstation quits.
func (s *shell) previewTheme(name string) tea.Cmd {
	if isColorDisabled() {
		return s.ShowNotice(panes.NoticeWarning, "NO_COLOR is set; unset it to use a theme")
	}
	choice, err := themes.Choose(name, false)
	if err != nil {
		return s.ShowNotice(panes.NoticeError, err.Error())
	}
	s.prefs.themeChoice = choice
	s.theme = choice.Dark
	notice := s.ShowNotice(panes.NoticeSuccess, "To keep this theme, put theme: "+name+" in your config.yaml")
	return tea.Batch(s.prefs.requestBackgroundColor(), notice)
}

func (s *shell) ShowNotice(level panes.NoticeLevel, message string) tea.Cmd {
	notice := &panes.Notice{Level: level, Text: message}
	s.notice = notice
	if level == panes.NoticeError {
		return nil
	}
	return async.ApplyAfter(noticeTimeout, func() { notice.Text = "" })
}

func (s *shell) ShowResult(message string, err error) tea.Cmd {
	if err != nil {
		s.quitPending = false
		return s.ShowNotice(panes.NoticeError, err.Error())
	}
	return s.ShowNotice(panes.NoticeSuccess, message)
}

func (s *shell) ShowProgress(message string) {
	s.notice = &panes.Notice{Level: panes.NoticeWarning, Text: message}
}

func (s *shell) clearNotice() { s.notice = &panes.Notice{} }

func (s *shell) QuitWhenIdle() { s.quitPending = true }

func (s *shell) OpenForm(form forms.Form, onSubmit func() tea.Cmd) tea.Cmd {
	form.WithKeyMap(forms.Keys()).WithTheme(s.theme.Form()).WithShowHelp(false)
	s.OpenModal(&formModal{host: s, form: form, onSubmit: onSubmit})
	return form.Init()
}

func (s *shell) Confirm(question forms.Confirmation, onConfirm func() tea.Cmd) tea.Cmd {
	return s.OpenForm(question.Form, func() tea.Cmd {
		if !question.IsConfirmed() {
			return nil
		}
		return onConfirm()
	})
}
