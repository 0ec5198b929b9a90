package forms

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
)

// driver sends a message to a form as the workstation does, and returns the next frame.
type driver func(tea.Msg) string

func darkTheme(tb testing.TB) *themes.Theme {
	tb.Helper()
	choice, err := themes.Choose("night", false)
	if err != nil {
		tb.Fatal(err)
	}
	return choice.Dark
}

func driveForm(theme *themes.Theme, form Form) driver {
	size := tea.WindowSizeMsg{Width: 64, Height: 20}
	form.WithKeyMap(Keys()).WithTheme(theme.Form()).WithShowHelp(false)
	form.Init()
	form.Update(size)
	return func(msg tea.Msg) string {
		form.HandleMsg(msg)
		form.Update(size)
		return form.View()
	}
}

// rowsForm is an [Answer] or a [Wizard].
type rowsForm interface {
	Update(tea.Msg) tea.Cmd
	Resize(*themes.Theme, panes.Size)
	Draw() []string
}

func driveRows(theme *themes.Theme, form rowsForm) driver {
	form.Resize(theme, panes.Size{Width: 76, Height: 22})
	return func(msg tea.Msg) string {
		form.Update(msg)
		return strings.Join(form.Draw(), "\n")
	}
}
