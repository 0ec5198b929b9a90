package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/ui"
)

// maxFormWidth is the maximum width of a form with one or two fields.
const maxFormWidth = 64

// modalHost is the part of the root model that the modals of this package use.
type modalHost interface {
	ui.Notifier
	CloseModal(ui.Modal)
}

// formModal shows a huh form. It never rebuilds the form, so typed text survives a resize.
type formModal struct {
	host     modalHost
	form     forms.Form
	onSubmit func() tea.Cmd
	// formSize is the size last sent to the form. It is reset to zero when the form's content may have changed.
	formSize  panes.Size
	maxHeight int
}

func (f *formModal) Update(msg tea.Msg) tea.Cmd {
	if ui.RejectLongPaste(f.host, msg) {
		return nil
	}
	cmd := f.form.HandleMsg(msg)
	if f.form.State == huh.StateNormal {
		f.formSize = panes.Size{}
		return cmd
	}
	f.host.CloseModal(f)
	if f.form.State == huh.StateAborted {
		return nil
	}
	return f.onSubmit()
}

func (f *formModal) IsTyping() bool { return f.form.IsTyping() }

func (f *formModal) Resize(_ *themes.Theme, maxSize panes.Size) tea.Cmd {
	const minWidth, minHeight = 8, 3
	f.maxHeight = maxSize.Height
	size := panes.Size{Width: min(maxSize.Width, maxFormWidth), Height: maxSize.Height}
	if size == f.formSize || size.Width < minWidth || size.Height < minHeight {
		return nil
	}
	f.formSize = size
	_, cmd := f.form.Update(tea.WindowSizeMsg{Width: size.Width, Height: size.Height})
	return cmd
}

func (f *formModal) Draw(theme *themes.Theme) (panes.Frame, []string) {
	lines := strings.Split(f.form.View(), "\n")
	if f.form.HelpText != nil {
		lines = append(lines, panes.DrawFormHelp(theme, f.form.HelpText(), f.formSize.Width)...)
	}
	return panes.Frame{Tabs: []panes.Tab{{Name: f.form.Title}}}, lines[:min(len(lines), f.maxHeight)]
}

func (f *formModal) Hints() (hints, pinned []panes.Hint) {
	const scope = keymap.ModalForm
	pinned = ui.ModalHints(scope, keymap.Cancel)
	if f.form.Submit == "" {
		for _, binding := range f.form.KeyBinds() {
			if binding.Enabled() {
				hints = append(hints, panes.Hint{Key: binding.Help().Key, Label: strings.ToLower(binding.Help().Desc)})
			}
		}
		return hints, pinned
	}
	if _, isMultiSelect := f.form.GetFocusedField().(*huh.MultiSelect[int]); isMultiSelect {
		hints = ui.ModalHints(scope, keymap.ToggleItem)
	}
	hints = append(hints, panes.Hint{Key: scope.Key(keymap.Submit), Label: f.form.Submit}, ui.ChooseHint(scope))
	return append(hints, ui.ModalHints(scope, keymap.NextField)...), pinned
}
