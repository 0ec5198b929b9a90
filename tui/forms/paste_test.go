package forms

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/status"
)

// textFields returns, by name, a function that opens each form with the focus on a text field.
func textFields(tb testing.TB) map[string]func() driver {
	tb.Helper()
	theme := darkTheme(tb)
	tab := tea.KeyPressMsg{Code: tea.KeyTab}
	withTab := func(form driver) driver {
		form(tab)
		return form
	}
	limit, _ := config.LookupKey("max_cost")
	proposal := status.Proposal{Goal: "Add CSV export"}
	return map[string]func() driver{
		"steer":       func() driver { return driveForm(theme, NewSteer(status.Lane{}, &SteerInput{})) },
		"fork":        func() driver { return driveForm(theme, NewFork(status.Lane{}, 1, new(string))) },
		"search":      func() driver { return driveForm(theme, NewSearch("1-a", new(string))) },
		"propose":     func() driver { return driveForm(theme, NewPropose(&ProposeInput{})) },
		"limit":       func() driver { return driveForm(theme, NewRaiseLimit(status.Lane{}, limit, "2", new(string))) },
		"feedback":    func() driver { return withTab(driveForm(theme, NewApprove(proposal, &Approval{}))) },
		"land":        func() driver { return withTab(driveForm(theme, NewLand(status.Lane{}, 1, &LandInput{}))) },
		"answer":      func() driver { return driveRows(theme, NewAnswer(theme, status.Item{Options: []string{"yes"}})) },
		"wizard_goal": func() driver { return driveRows(theme, NewWizard(theme, nil)) },
		"wizard_row":  func() driver { return withTab(driveRows(theme, NewWizard(theme, nil))) },
	}
}

// pasteUnits are the strings that a paste repeats.
var pasteUnits = map[string]string{
	"ascii_line":    "word ",
	"ascii_word":    "x",
	"ascii_lines":   "a\n",
	"chinese_line":  "别动代码",
	"chinese_lines": "别动代码\n",
}

// fillField pastes the maximum size of an instruction. It uses pastes that are too short for the wizard to fold.
func fillField(form driver, unit string) {
	const pasteCount = 4
	for range pasteCount {
		form(tea.PasteMsg{Content: strings.Repeat(unit, runner.MaxInstructionBytes/pasteCount/len(unit))})
	}
}

// typeAndDelete sends two keys that leave the text unchanged.
func typeAndDelete(form driver) {
	form(tea.KeyPressMsg{Code: 'Q', Text: "Q"})
	form(tea.KeyPressMsg{Code: tea.KeyBackspace})
}

// Rendering a row allocates, so the allocation count grows with the text if a field renders rows that are not visible.
func TestTextFields_KeyAllocationsDoNotGrowWithPaste(t *testing.T) {
	for fieldName, open := range textFields(t) {
		for unitName, unit := range pasteUnits {
			t.Run(fieldName+"/"+unitName, func(t *testing.T) {
				form := open()
				form(tea.PasteMsg{Content: strings.Repeat(unit, 300/len(unit))})
				baseline := testing.AllocsPerRun(1, func() { typeAndDelete(form) })
				fillField(form, unit)
				if actual := testing.AllocsPerRun(1, func() { typeAndDelete(form) }); actual > 1.5*baseline {
					t.Errorf("%.0f allocations after the paste, expected about %.0f", actual, baseline)
				}
				if screen := form(tea.KeyPressMsg{Code: '§', Text: "§"}); !strings.Contains(screen, "§") {
					t.Errorf("the typed character is not visible:\n%s", screen)
				}
			})
		}
	}
}

// One operation is two keys, each with its update and its frame.
func BenchmarkKeysAfterPaste(b *testing.B) {
	for fieldName, open := range textFields(b) {
		for unitName, unit := range pasteUnits {
			b.Run(fieldName+"/"+unitName, func(b *testing.B) {
				form := open()
				fillField(form, unit)
				b.ReportAllocs()
				for b.Loop() {
					typeAndDelete(form)
				}
			})
		}
	}
}
