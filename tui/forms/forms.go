// Package forms builds the workstation's huh forms. A form only collects input:
// the workstation sets its size and theme, and acts on the input.
package forms

import (
	"charm.land/bubbles/v2/cursor"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
)

// Form is a huh form with the title of its frame.
type Form struct {
	*huh.Form
	Title string
	// Submit is the label of the submit key. If it is set, that key submits the form from any field.
	Submit string
	// HelpText returns text to show under the fields. It may be nil.
	HelpText func() string
}

func newForm(title string, fields ...huh.Field) Form {
	return Form{Form: huh.NewForm(huh.NewGroup(fields...)), Title: title}
}

// Keys returns the huh key map for every form.
func Keys() *huh.KeyMap {
	keys := huh.NewDefaultKeyMap()
	keys.Quit = key.NewBinding(key.WithKeys(keymap.ModalForm.Binding(keymap.Cancel).Keys...))
	newLine := newHint(keymap.ModalForm, keymap.NewLine)
	keys.Text.NewLine.SetHelp(newLine.Key, newLine.Label)
	// No list is long enough to need a filter.
	keys.Select.Filter.Unbind()
	return keys
}

func newHint(scope keymap.ModalScope, action keymap.Action) panes.Hint {
	return panes.Hint{Key: scope.Key(action), Label: scope.Label(action)}
}

// IsTyping reports whether a text field has the focus.
func (f Form) IsTyping() bool {
	switch f.GetFocusedField().(type) {
	case *textArea, *huh.Input:
		return true
	}
	return false
}

// HandleMsg updates the form, and leaves a field as soon as a key completes it. huh alone
// leaves the field a few messages later, and keys typed in between would change its value.
func (f Form) HandleMsg(msg tea.Msg) tea.Cmd {
	msg = filterMsg(msg)
	if msg == nil {
		return nil
	}
	var action keymap.Action
	if press, ok := msg.(tea.KeyPressMsg); ok {
		action = keymap.ModalForm.Lookup(press.String())
	}
	if f.Submit != "" && action == keymap.Submit {
		f.State = huh.StateCompleted
		return nil
	}
	if f.Submit != "" && action == keymap.NextField {
		return f.focusNextField(f.PrevField)
	}
	field := f.GetFocusedField()
	completed := completesField(action, field)
	_, cmd := f.Update(msg)
	if !completed || field.Error() != nil {
		return cmd
	}
	return f.focusNextField(f.NextGroup)
}

// focusNextField moves the focus forward, and calls onLastField if no field follows.
func (f Form) focusNextField(onLastField func() tea.Cmd) tea.Cmd {
	previous := f.GetFocusedField()
	cmd := f.NextField()
	if f.GetFocusedField() == previous {
		return onLastField()
	}
	return cmd
}

// completesField reports whether action ends the input in field.
func completesField(action keymap.Action, field huh.Field) bool {
	switch field := field.(type) {
	case *huh.Confirm:
		return action == keymap.Submit || action == keymap.AnswerYes || action == keymap.AnswerNo
	case interface{ GetFiltering() bool }:
		return action == keymap.Submit && !field.GetFiltering()
	}
	return action == keymap.Submit
}

// filterMsg cleans a paste, and returns nil for a message that fields must not receive.
func filterMsg(msg tea.Msg) tea.Msg {
	switch msg := msg.(type) {
	case cursor.BlinkMsg:
		// The terminal's cursor replaces the field's cursor. See ExtractCursor.
		return nil
	case tea.PasteMsg:
		return tea.PasteMsg{Content: cleanInput(msg.Content)}
	}
	return msg
}
