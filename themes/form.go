package themes

import (
	"charm.land/bubbles/v2/textinput"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
)

// Form returns the styles of huh's forms.
func (t *Theme) Form() huh.Theme {
	s := huh.ThemeBase(false)
	f := &s.Focused
	f.Base = f.Base.BorderForeground(t.Accent.GetForeground())
	f.Card = f.Base
	f.Title = t.Strong
	f.NoteTitle = t.Strong
	f.Description = t.Muted
	f.Directory = t.Info
	f.SelectedOption = t.Accent
	for _, indicator := range []*lipgloss.Style{&f.SelectSelector, &f.MultiSelectSelector, &f.NextIndicator, &f.PrevIndicator, &f.SelectedPrefix} {
		*indicator = indicator.Inherit(t.Accent)
	}
	f.UnselectedPrefix = f.UnselectedPrefix.Inherit(t.Muted)
	f.ErrorIndicator = f.ErrorIndicator.Inherit(t.Error)
	f.ErrorMessage = f.ErrorMessage.Inherit(t.Error)
	f.FocusedButton = t.Badge.Padding(0, 2).MarginRight(1)
	f.BlurredButton = t.Muted.Background(t.Selected.GetBackground()).Padding(0, 2).MarginRight(1)
	f.Next = f.FocusedButton
	f.TextInput = huh.TextInputStyles{Cursor: t.Accent, Placeholder: t.Muted, Prompt: t.Accent}

	blurred := *f
	blurred.Base = s.Blurred.Base
	blurred.Card = s.Blurred.Card
	blurred.Title = t.Muted
	blurred.MultiSelectSelector = s.Blurred.MultiSelectSelector
	blurred.NextIndicator, blurred.PrevIndicator = t.Text, t.Text
	s.Blurred = blurred
	s.Group.Title = t.Title
	s.Group.Description = t.Muted
	return huh.ThemeFunc(func(bool) *huh.Styles { return s })
}

// Input returns the styles of a single-line input outside a form. Its cursor does not blink.
func (t *Theme) Input() textinput.Styles {
	state := textinput.StyleState{Prompt: t.Accent, Placeholder: t.Muted}
	return textinput.Styles{Focused: state, Blurred: state, Cursor: textinput.CursorStyle{Color: t.Accent.GetForeground()}}
}
