package keymap

import "slices"

// ModalScope is a modal, or one state of a modal, that has its own bindings.
//
// Modal bindings are fixed: many modals contain text fields, where a rebound
// character could not be typed. They are separate from the pane bindings,
// so they never collide with the keys in the user's config.
type ModalScope string

// The modal scopes.
const (
	ModalForm        ModalScope = "form"
	ModalAnswer      ModalScope = "answer"
	ModalPendingDiff ModalScope = "pending_diff"
	ModalAllow       ModalScope = "allow"
	ModalWizard      ModalScope = "wizard"
	ModalPreflight   ModalScope = "preflight"
	ModalPalette     ModalScope = "palette"
	ModalLanding     ModalScope = "landing"
	ModalConflict    ModalScope = "conflict"
)

// The actions that exist only in modals. Modals also use [Up], [Down], [Back], [Copy] and [Allow].
const (
	Submit         Action = "submit"
	Cancel         Action = "cancel"
	NextField      Action = "next_field"
	PreviousField  Action = "previous_field"
	NextItem       Action = "next_item"
	PreviousItem   Action = "previous_item"
	NextChoice     Action = "next_choice"
	PreviousChoice Action = "previous_choice"
	ToggleItem     Action = "toggle_item"
	NewLine        Action = "new_line"
	AnswerYes      Action = "answer_yes"
	AnswerNo       Action = "answer_no"

	ShowPendingDiff Action = "show_pending_diff"
	SkipQuestion    Action = "skip_question"
	ToggleRedo      Action = "toggle_redo"
	RequestOptions  Action = "request_options"

	Dismiss Action = "dismiss"

	DraftContract Action = "draft_contract"
	OpenEditor    Action = "open_editor"

	VerifyAgain      Action = "verify_again"
	KeepOurs         Action = "keep_ours"
	KeepTheirs       Action = "keep_theirs"
	ResolveWithAgent Action = "resolve_with_agent"
	DropCommit       Action = "drop_commit"
)

// ModalBinding maps keys to an action in a modal.
type ModalBinding struct {
	Action Action
	// Keys are Bubble Tea key names. Hints show the first.
	Keys []string
	// Label is the text in the footer.
	Label string
}

// modalBindings is never modified.
var modalBindings = map[ModalScope][]ModalBinding{
	ModalForm: {
		{Action: Submit, Keys: []string{"enter"}, Label: "submit"},
		{Action: Cancel, Keys: []string{"esc", Interrupt}, Label: "cancel"},
		{Action: NextField, Keys: []string{"tab"}, Label: "next field"},
		{Action: PreviousItem, Keys: []string{"up"}},
		{Action: NextItem, Keys: []string{"down"}, Label: "choose"},
		{Action: ToggleItem, Keys: []string{"space"}, Label: "select"},
		{Action: NewLine, Keys: []string{"ctrl+j"}, Label: "new line"},
		{Action: AnswerYes, Keys: []string{"y", "Y"}},
		{Action: AnswerNo, Keys: []string{"n", "N"}},
	},
	ModalAnswer: {
		{Action: Submit, Keys: []string{"enter"}, Label: "send"},
		{Action: Cancel, Keys: []string{"esc", Interrupt}, Label: "answer later"},
		{Action: ShowPendingDiff, Keys: []string{"ctrl+o"}, Label: "view the change"},
		{Action: SkipQuestion, Keys: []string{"ctrl+n"}, Label: "skip"},
		{Action: ToggleRedo, Keys: []string{"ctrl+r"}, Label: "keep or rewind"},
		{Action: PreviousItem, Keys: []string{"up", "shift+tab"}},
		{Action: NextItem, Keys: []string{"down"}, Label: "choose"},
		{Action: NextField, Keys: []string{"tab"}, Label: "custom answer"},
		// A text field, or an option with the same letter, takes precedence over these three.
		{Action: RequestOptions, Keys: []string{"f"}, Label: "ask for other options"},
		{Action: Up, Keys: []string{"k"}},
		{Action: Down, Keys: []string{"j"}},
	},
	ModalPendingDiff: {
		{Action: Back, Keys: []string{"esc", "enter", "ctrl+o", Interrupt}, Label: "back to the question"},
	},
	ModalAllow: {
		{Action: Submit, Keys: []string{"enter"}, Label: "allow"},
		{Action: Dismiss, Keys: []string{"d"}, Label: "dismiss"},
		{Action: ToggleItem, Keys: []string{"space"}, Label: "check"},
		{Action: PreviousItem, Keys: []string{"up", "k", "shift+tab"}},
		{Action: NextItem, Keys: []string{"down", "j", "tab"}, Label: "choose"},
		{Action: Cancel, Keys: []string{"esc", Interrupt}, Label: "later"},
	},
	ModalWizard: {
		{Action: Submit, Keys: []string{"enter"}, Label: "preflight"},
		{Action: Cancel, Keys: []string{"esc", Interrupt}, Label: "cancel"},
		{Action: DraftContract, Keys: []string{"ctrl+g"}, Label: "draft contract"},
		{Action: OpenEditor, Keys: []string{"ctrl+e"}, Label: "editor"},
		{Action: NewLine, Keys: []string{"ctrl+j"}, Label: "new line"},
		{Action: NextField, Keys: []string{"tab"}, Label: "next field"},
		{Action: PreviousField, Keys: []string{"shift+tab"}},
		{Action: PreviousItem, Keys: []string{"up"}},
		{Action: NextItem, Keys: []string{"down"}},
		// These two apply only in the agent field.
		{Action: PreviousChoice, Keys: []string{"left", "h"}},
		{Action: NextChoice, Keys: []string{"right", "l", "space"}, Label: "choose"},
	},
	ModalPreflight: {
		{Action: Submit, Keys: []string{"enter"}, Label: "launch"},
		{Action: Allow, Keys: []string{"A"}, Label: "allow"},
		{Action: Copy, Keys: []string{"y"}, Label: "copy the command"},
		{Action: Cancel, Keys: []string{"q", Interrupt}, Label: "cancel"},
		{Action: Back, Keys: []string{"esc"}, Label: "back"},
		{Action: PreviousField, Keys: []string{"shift+tab"}},
	},
	ModalPalette: {
		{Action: Submit, Keys: []string{"enter"}, Label: "run"},
		{Action: Cancel, Keys: []string{"esc", Interrupt}, Label: "close"},
		{Action: PreviousItem, Keys: []string{"up", "ctrl+p", "ctrl+k", "shift+tab"}},
		{Action: NextItem, Keys: []string{"down", "ctrl+n", "ctrl+j", "tab"}, Label: "choose"},
	},
	ModalLanding: {
		{Action: Submit, Keys: []string{"enter"}, Label: "land"},
		{Action: Cancel, Keys: []string{"esc", Interrupt}, Label: "cancel"},
		{Action: VerifyAgain, Keys: []string{"r"}, Label: "verify again"},
	},
	ModalConflict: {
		{Action: KeepOurs, Keys: []string{"o"}, Label: "keep ours"},
		{Action: KeepTheirs, Keys: []string{"t"}, Label: "keep theirs"},
		{Action: OpenEditor, Keys: []string{"e"}, Label: "edit"},
		{Action: ResolveWithAgent, Keys: []string{"a"}, Label: "ask agent"},
		{Action: DropCommit, Keys: []string{"d"}, Label: "drop commit"},
	},
}

// Bindings returns the bindings of s in footer order. The caller must not modify the slice.
func (s ModalScope) Bindings() []ModalBinding { return modalBindings[s] }

// Lookup returns the action of key in s, or "" if key is unbound.
func (s ModalScope) Lookup(key string) Action {
	for _, b := range s.Bindings() {
		if slices.Contains(b.Keys, key) {
			return b.Action
		}
	}
	return ""
}

// Binding returns the binding of action in s. It panics if s does not bind action.
func (s ModalScope) Binding(action Action) ModalBinding {
	for _, b := range s.Bindings() {
		if b.Action == action {
			return b
		}
	}
	panic("keymap: modal scope " + string(s) + " does not bind action " + string(action))
}

// Key returns the display form of the first key of action in s.
func (s ModalScope) Key(action Action) string { return FormatKey(s.Binding(action).Keys[0]) }

// Label returns the footer text of action in s.
func (s ModalScope) Label(action Action) string { return s.Binding(action).Label }

// KeyPair returns the keys of two opposite actions in s as one hint key, such as "↑/↓".
func (s ModalScope) KeyPair(first, second Action) string { return s.Key(first) + "/" + s.Key(second) }
