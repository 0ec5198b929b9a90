package forms

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
)

// The two labels have the same width.
const (
	customLabel        = "Custom answer:  "
	redraftLabel       = "Other options:  "
	customPlaceholder  = "type your own answer"
	redraftPlaceholder = "request new options, with optional feedback"
)

// Answer is the form for one question. It has a row for each option,
// a row for a custom answer, and a row that requests other options.
type Answer struct {
	fieldList
	item                    status.Item
	customText, redraftText string
	redo                    bool
}

// Reply is the result of an [Answer] form.
type Reply struct {
	// Text is an option's letter or a custom answer. With Redraft, it describes the requested options.
	Text    string
	Redraft bool
	// Redo rewinds the commits that depend on the assumed option.
	Redo bool
}

// NewAnswer returns the form for item, with the recommended option selected.
func NewAnswer(t *themes.Theme, item status.Item) *Answer {
	a := &Answer{item: item}
	a.setLayout(t, panes.Size{})
	for range item.Options {
		a.addRow(nil)
	}
	a.addRow(huh.NewInput().Prompt("").Placeholder(customPlaceholder).Value(&a.customText))
	a.addRow(huh.NewInput().Prompt("").Placeholder(redraftPlaceholder).Value(&a.redraftText))
	a.focusRow(max(a.optionRow(item.Recommended), 0))
	return a
}

func (a *Answer) customRow() int  { return len(a.item.Options) }
func (a *Answer) redraftRow() int { return len(a.item.Options) + 1 }

// optionRow returns the row of the option with the given letter, or -1.
func (a *Answer) optionRow(letter string) int {
	for i := range a.item.Options {
		if strings.EqualFold(letter, ledger.OptionLetter(i)) {
			return i
		}
	}
	return -1
}

// IsTyping reports whether a text field has the focus.
func (a *Answer) IsTyping() bool { return a.focusedRow >= a.customRow() }

// overridesAssumption reports whether the selected row contradicts an assumed option that commits depend on.
func (a *Answer) overridesAssumption() bool {
	return len(a.item.DependentCommits) > 0 && a.focusedRow != a.optionRow(a.item.Recommended) && a.focusedRow != a.redraftRow()
}

// Reply returns the selected answer. It returns an error if the custom answer is selected and empty.
func (a *Answer) Reply() (Reply, error) {
	redo := a.redo && a.overridesAssumption()
	switch {
	case !a.IsTyping():
		return Reply{Text: ledger.OptionLetter(a.focusedRow), Redo: redo}, nil
	case a.focusedRow == a.redraftRow():
		return Reply{Text: a.redraftText, Redraft: true}, nil
	case strings.TrimSpace(a.customText) == "":
		return Reply{}, errors.New("type your answer, or choose another row")
	}
	return Reply{Text: a.customText, Redo: redo}, nil
}

// Update handles msg. The caller handles the keys that close the form.
func (a *Answer) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return a.handleKey(msg)
	case tea.PasteMsg:
		if !a.IsTyping() {
			a.focusRow(a.customRow())
		}
	}
	return a.updateField(msg)
}

func (a *Answer) handleKey(press tea.KeyPressMsg) tea.Cmd {
	action := keymap.ModalAnswer.Lookup(press.String())
	optionRow := a.optionRow(press.String())
	switch {
	case action == keymap.ToggleRedo:
		if a.overridesAssumption() {
			a.redo = !a.redo
		}
	case action == keymap.NextItem, action == keymap.NextField && a.IsTyping():
		a.focusRow(a.focusedRow + 1)
	case action == keymap.PreviousItem:
		a.focusRow(a.focusedRow - 1)
	case a.IsTyping():
		return a.updateField(press)
	case optionRow >= 0:
		a.focusRow(optionRow)
	case action == keymap.NextField:
		a.focusRow(a.customRow())
	case action == keymap.RequestOptions:
		a.focusRow(a.redraftRow())
	case action == keymap.Down:
		a.focusRow(a.focusedRow + 1)
	case action == keymap.Up:
		a.focusRow(max(a.focusedRow-1, 0))
	case press.Text != "":
		a.focusRow(a.customRow())
		return a.updateField(press)
	}
	return nil
}

// Resize sets the theme and the maximum size of the form.
func (a *Answer) Resize(t *themes.Theme, size panes.Size) {
	if !a.setLayout(t, size) {
		return
	}
	for _, field := range a.fields[a.customRow():] {
		field.WithWidth(size.Width - 4 - len(customLabel))
	}
	a.scrollFieldToCursor()
}

// Draw returns the visible lines of the form.
func (a *Answer) Draw() []string {
	lines := panes.DrawQuestion(a.theme, a.item, a.size.Width)
	focusedLine := 0
	for row := range a.fields {
		if row == a.focusedRow {
			focusedLine = len(lines)
		}
		lines = append(lines, a.drawRow(row)...)
	}
	lines = append(lines, panes.DrawAnswerEffect(a.theme, a.item, a.size.Width, a.overridesAssumption(), a.redo)...)
	return a.visibleLines(lines, focusedLine)
}

func (a *Answer) drawRow(row int) []string {
	gutter := a.drawGutter(row)
	radio := panes.RadioMarker(a.theme, row == a.focusedRow)
	switch row {
	case a.customRow():
		return []string{gutter + radio + customLabel + a.drawInput(row, a.customText, customPlaceholder)}
	case a.redraftRow():
		return []string{gutter + radio + redraftLabel + a.drawInput(row, a.redraftText, redraftPlaceholder)}
	}
	lines := panes.DrawOption(a.theme, a.item, row, a.size.Width-7)
	prefix := radio + a.theme.Key.Render(ledger.OptionLetter(row)) + "  "
	for i, line := range lines {
		lines[i] = gutter + prefix + line
		prefix = "     "
	}
	return lines
}

// Hints returns the keys that apply in the focused row.
func (a *Answer) Hints() []panes.Hint {
	const scope = keymap.ModalAnswer
	hints := []panes.Hint{newHint(scope, keymap.Submit)}
	if a.overridesAssumption() {
		hints = append(hints, newHint(scope, keymap.ToggleRedo))
	}
	chooseLabel := scope.Label(keymap.NextItem)
	if a.IsTyping() {
		return append(hints, panes.Hint{Key: scope.KeyPair(keymap.PreviousItem, keymap.NextItem), Label: chooseLabel})
	}
	letters := strings.ToLower(ledger.OptionLetter(0) + "-" + ledger.OptionLetter(len(a.item.Options)-1))
	hints = append(hints, panes.Hint{Key: letters, Label: chooseLabel}, newHint(scope, keymap.NextField))
	// An option's letter takes precedence over the key that requests other options.
	if a.optionRow(scope.Key(keymap.RequestOptions)) < 0 {
		hints = append(hints, newHint(scope, keymap.RequestOptions))
	}
	return hints
}
