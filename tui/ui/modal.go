package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/forms"
)

// Modal is a dialog that is drawn over the panes, and receives all input while it is open.
type Modal interface {
	Update(tea.Msg) tea.Cmd
	// Resize is called after every message, with the largest size that Draw may use.
	Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd
	Draw(*themes.Theme) (panes.Frame, []string)
	// Hints returns the footer's hints. The pinned hints are shown at any width.
	Hints() (hints, pinned []panes.Hint)
}

// TextInputModal is a [Modal] that contains text fields.
type TextInputModal interface {
	// IsTyping reports whether a text field has the focus.
	IsTyping() bool
}

// Scrollable is a [Modal] that motion keys and the mouse wheel move through.
type Scrollable interface {
	Move(panes.Motion)
}

// ModalStack contains the open modals. Only the top one is drawn and receives input.
type ModalStack struct{ modals []Modal }

// TopModal returns the modal that receives input, or nil.
func (s *ModalStack) TopModal() Modal {
	if len(s.modals) == 0 {
		return nil
	}
	return s.modals[len(s.modals)-1]
}

// OpenModal replaces all open modals with modal.
func (s *ModalStack) OpenModal(modal Modal) { s.modals = []Modal{modal} }

// PushModal opens modal over the top modal, which is shown again when modal closes.
func (s *ModalStack) PushModal(modal Modal) { s.modals = append(s.modals, modal) }

// CloseModal closes modal and all modals above it. It does nothing if modal is not open.
func (s *ModalStack) CloseModal(modal Modal) {
	if i := slices.Index(s.modals, modal); i >= 0 {
		s.modals = slices.Delete(s.modals, i, len(s.modals))
	}
}

// FormOpener opens the forms of package forms as modals.
type FormOpener interface {
	// OpenForm opens form, and calls onSubmit unless the user cancels it.
	OpenForm(form forms.Form, onSubmit func() tea.Cmd) tea.Cmd
	// Confirm asks a yes or no question, and calls onConfirm if the answer is yes.
	Confirm(question forms.Confirmation, onConfirm func() tea.Cmd) tea.Cmd
}

// KeyName returns the name of the key in msg, or "" if msg is not a key press.
func KeyName(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

// ScrollByKey moves through modal if key is bound to a motion, and reports whether it is.
func ScrollByKey(modal Scrollable, keys keymap.Map, key string) bool {
	binding, _ := keys.Lookup(key, keymap.ScopeGlobal)
	motion, isMotion := Motions()[binding.Action]
	if isMotion {
		modal.Move(motion)
	}
	return isMotion
}

// ModalHints returns the footer hints of actions in scope.
func ModalHints(scope keymap.ModalScope, actions ...keymap.Action) []panes.Hint {
	hints := make([]panes.Hint, len(actions))
	for i, action := range actions {
		hints[i] = panes.Hint{Key: scope.Key(action), Label: scope.Label(action)}
	}
	return hints
}

// ChooseHint returns the footer hint for moving through the items of a list in scope.
func ChooseHint(scope keymap.ModalScope) panes.Hint {
	return panes.Hint{Key: scope.KeyPair(keymap.PreviousItem, keymap.NextItem), Label: scope.Label(keymap.NextItem)}
}

// ScrollHint returns the footer hint for scrolling a [Scrollable] modal.
func ScrollHint(keys keymap.Map) panes.Hint {
	return panes.Hint{Key: keys.ScrollKeys(), Label: "scroll"}
}

// SheetWidth is the maximum width of a modal with many fields.
const SheetWidth = 76

// ClampModalSize limits size to maxWidth, and raises it to the smallest size at which a modal can be drawn.
func ClampModalSize(size panes.Size, maxWidth int) panes.Size {
	const minWidth = 24
	return panes.Size{Width: max(min(size.Width, maxWidth), minWidth), Height: max(size.Height, 1)}
}

// RejectLongPaste reports whether msg is a paste over [runner.MaxInstructionBytes], and if so shows an error.
// No lane would accept such a text, and it would slow every later key.
func RejectLongPaste(notifier Notifier, msg tea.Msg) bool {
	paste, ok := msg.(tea.PasteMsg)
	if !ok || len(paste.Content) <= runner.MaxInstructionBytes {
		return false
	}
	// An error notice does not expire, so it needs no command.
	notifier.ShowNotice(panes.NoticeError, "The paste is over 8 KB; put the text in a file and give its path")
	return true
}
