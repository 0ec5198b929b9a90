package forms

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// The wizard's rows are the goal, the settings, then the agent.
const (
	goalRow         = 0
	firstSettingRow = 1
)

// Wizard is the form that collects the request for a new lane.
type Wizard struct {
	fieldList
	// goal is the text of goalField, in which labels replace foldedTexts.
	goal        string
	goalField   *textArea
	foldedTexts foldedTexts
	settings    []*settingRow
	// flags are the overrides that no row can represent.
	flags []config.Override

	// agent is empty until a flag or the user selects one.
	agent, defaultAgent string
	installedAgents     []string
	defaultsLoaded      bool
}

// NewWizard returns a wizard whose rows are initialised from flags.
func NewWizard(t *themes.Theme, flags []config.Override) *Wizard {
	w := &Wizard{settings: newSettingRows()}
	w.setLayout(t, panes.Size{})
	for _, flag := range flags {
		row := w.findSetting(flag.Key)
		if flag.Key == keyAgent {
			w.agent = strings.ToLower(flag.Values[0])
		} else if row == nil || !row.trySetValues(flag.Values) {
			w.flags = append(w.flags, flag)
		}
	}
	w.goalField = newTextArea(&w.goal)
	w.goalField.placeholder = "What should be true by morning?"
	w.addRow(w.goalField)
	for _, row := range w.settings {
		row.input = huh.NewInput().Prompt("").Value(&row.value)
		w.addRow(row.input)
	}
	w.addRow(nil)
	w.focusRow(goalRow)
	return w
}

// findSetting returns the row for a config key, or nil.
func (w *Wizard) findSetting(key string) *settingRow {
	for _, row := range w.settings {
		if row.key == key {
			return row
		}
	}
	return nil
}

// Goal returns the goal with every folded text expanded.
func (w *Wizard) Goal() string { return w.foldedTexts.unfold(w.goal) }

// SetGoal replaces the goal.
func (w *Wizard) SetGoal(goal string) { w.goalField.setText(w.foldedTexts.fold(goal)) }

// Flags returns the overrides that no row represents. The caller applies them before it computes the defaults.
func (w *Wizard) Flags() []config.Override { return w.flags }

// ApplyDraft fills rows from an agent's draft. Values that the user typed or passed as flags are kept.
func (w *Wizard) ApplyDraft(draft []config.Override) {
	for _, override := range draft {
		setByFlag := slices.ContainsFunc(w.flags, func(flag config.Override) bool { return flag.Key == override.Key })
		if row := w.findSetting(override.Key); row != nil && !setByFlag {
			row.applyDraft(override.Values)
		}
	}
}

// SetDefaults shows defaults as placeholders and lists the installed agents.
// commandsDetected is false until defaults includes any detected verify command.
func (w *Wizard) SetDefaults(defaults config.Settings, installedAgents []string, commandsDetected bool) {
	for _, row := range w.settings {
		key, _ := config.LookupKey(row.key)
		placeholder := text.SingleLine(key.FormatValue(defaults), 500)
		if row.key == keyVerify && defaults.NoVerify {
			placeholder = "none"
		} else if row.key == keyVerify && placeholder == "" && !commandsDetected {
			placeholder = "detecting…"
		}
		row.placeholder = cmp.Or(placeholder, row.emptyDefault)
		row.input.Placeholder(row.placeholder)
	}
	w.installedAgents = installedAgents
	w.defaultAgent = defaults.Agent
	if w.defaultAgent == "" && len(installedAgents) > 0 {
		w.defaultAgent = installedAgents[0]
	}
	w.defaultsLoaded = true
}

// Request returns the form's values. If a row is invalid, it focuses that row and returns an error.
func (w *Wizard) Request() (runner.StartRequest, error) {
	if strings.TrimSpace(w.goal) == "" {
		w.focusRow(goalRow)
		return runner.StartRequest{}, errors.New("the goal is empty; type a goal (the other fields are optional)")
	}
	overrides := slices.Clone(w.flags)
	for i, row := range w.settings {
		override := config.Override{Key: row.key, Values: row.parseValues(row.value)}
		if len(override.Values) == 0 {
			continue
		}
		if row.key == keyVerify && strings.EqualFold(override.Values[0], "none") {
			override = config.Override{Key: keyNoVerify, Values: []string{"true"}}
		} else if err := validateSetting(row.key, override.Values...); err != nil {
			w.focusRow(firstSettingRow + i)
			return runner.StartRequest{}, fmt.Errorf("%s: %w", row.label, err)
		}
		overrides = slices.DeleteFunc(overrides, func(flag config.Override) bool {
			return flag.Key == row.key || flag.Key == "no_"+row.key
		})
		overrides = append(overrides, override)
	}
	if w.agent != "" {
		overrides = append(overrides, config.Override{Key: keyAgent, Values: []string{w.agent}})
	}
	return runner.StartRequest{Goal: w.Goal(), Overrides: overrides}, nil
}

// IsGoalFocused reports whether the goal field has the focus.
func (w *Wizard) IsGoalFocused() bool { return w.focusedRow == goalRow }

func (w *Wizard) agentRow() int { return len(w.fields) - 1 }

func (w *Wizard) selectedAgent() string { return cmp.Or(w.agent, w.defaultAgent) }

// Update handles msg. The caller handles the keys that close the form.
func (w *Wizard) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return w.handleKey(msg)
	case tea.PasteMsg:
		if w.IsGoalFocused() {
			return w.updateField(tea.PasteMsg{Content: w.foldedTexts.fold(cleanInput(msg.Content))})
		}
	}
	return w.updateField(msg)
}

func (w *Wizard) handleKey(press tea.KeyPressMsg) tea.Cmd {
	action := keymap.ModalWizard.Lookup(press.String())
	// In a goal of several rows, the up and down keys move the cursor instead of the focus.
	arrowsMoveFocus := !w.IsGoalFocused() || len(w.goalField.buffer.rows) == 1
	onAgentRow := w.focusedRow == w.agentRow()
	switch {
	case action == keymap.NextField, action == keymap.NextItem && arrowsMoveFocus:
		w.focusRow(w.focusedRow + 1)
	case action == keymap.PreviousField, action == keymap.PreviousItem && arrowsMoveFocus:
		w.focusRow(w.focusedRow - 1)
	case action == keymap.NextChoice && onAgentRow:
		w.cycleAgent(1)
	case action == keymap.PreviousChoice && onAgentRow:
		w.cycleAgent(-1)
	default:
		return w.updateField(press)
	}
	return nil
}

// cycleAgent selects the next installed agent if step is 1, or the previous one if step is -1.
func (w *Wizard) cycleAgent(step int) {
	count := len(w.installedAgents)
	if count == 0 {
		return
	}
	// The index is -1 if the selected agent is not installed.
	index := slices.Index(w.installedAgents, w.selectedAgent())
	w.agent = w.installedAgents[(max(index+step, -1)+count)%count]
}
