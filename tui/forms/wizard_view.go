package forms

import (
	"strings"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
)

const wizardLabelWidth = 12

// Resize sets the theme and the maximum size of the form. The goal field gets the height that the other rows leave.
func (w *Wizard) Resize(t *themes.Theme, size panes.Size) {
	if !w.setLayout(t, size) {
		return
	}
	freeHeight := size.Height - len(w.settings) - 5
	w.goalField.WithHeight(max(min(freeHeight, 7), min(size.Height-2, 3)))
	w.goalField.WithWidth(size.Width - 2)
	for _, row := range w.settings {
		row.input.WithWidth(size.Width - 2 - wizardLabelWidth)
	}
	w.scrollFieldToCursor()
}

// Draw returns the visible lines of the form.
func (w *Wizard) Draw() []string {
	lines := []string{w.drawLabel(goalRow, "Goal", wizardLabelWidth)}
	for line := range strings.SplitSeq(w.goalField.View(), "\n") {
		lines = append(lines, w.drawGutter(goalRow)+line)
	}
	lines = append(lines, "")
	focusedLine := 0
	if !w.IsGoalFocused() {
		focusedLine = len(lines) + w.focusedRow - firstSettingRow
	}
	for i, setting := range w.settings {
		row := firstSettingRow + i
		lines = append(lines, w.drawLabel(row, setting.label, wizardLabelWidth)+w.drawInput(row, setting.value, setting.placeholder))
	}
	lines = append(lines, w.drawLabel(w.agentRow(), "Agent", wizardLabelWidth)+w.drawAgents())
	lines = append(lines, "", "  "+w.theme.Muted.Render(w.helpText()))
	return w.visibleLines(lines, focusedLine)
}

// helpText describes the focused row.
func (w *Wizard) helpText() string {
	switch {
	case w.focusedRow == w.agentRow():
		return "The agents that are installed on this machine."
	case !w.IsGoalFocused():
		return w.settings[w.focusedRow-firstSettingRow].help
	case w.foldedTexts.hasLabel(w.goal):
		return "Long pastes are collapsed; " + keymap.ModalWizard.Key(keymap.OpenEditor) + " opens the full text in your editor."
	}
	return "Only the goal is required. The agent receives it in every iteration."
}

func (w *Wizard) drawAgents() string {
	t := w.theme
	switch {
	case !w.defaultsLoaded:
		return t.Muted.Render("…")
	case len(w.installedAgents) == 0:
		return t.Error.Render("none is installed")
	}
	var line strings.Builder
	for _, name := range w.installedAgents {
		selected := name == w.selectedAgent()
		style := t.Muted
		if selected {
			style = t.Text
		}
		line.WriteString(panes.RadioMarker(t, selected) + style.Render(name) + "   ")
	}
	return line.String()
}

// Hints returns the keys that apply in the focused row.
func (w *Wizard) Hints() []panes.Hint {
	const scope = keymap.ModalWizard
	hints := []panes.Hint{newHint(scope, keymap.Submit), newHint(scope, keymap.NextField)}
	switch w.focusedRow {
	case goalRow:
		return append(hints, newHint(scope, keymap.NewLine), newHint(scope, keymap.OpenEditor))
	case w.agentRow():
		return append(hints, panes.Hint{
			Key:      scope.KeyPair(keymap.PreviousChoice, keymap.NextChoice),
			Label:    scope.Label(keymap.NextChoice),
			Disabled: len(w.installedAgents) < 2,
		})
	}
	return hints
}
