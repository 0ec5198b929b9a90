package panes

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// renderInline applies the colours and attributes of style to text, which must be one line. Properties that style does
// not set are inherited from base. Unlike [lipgloss.Style.Render], it does no box layout, which would take most of the
// time of a frame with hundreds of spans.
func renderInline(text string, style, base *lipgloss.Style) string {
	if text == "" {
		return ""
	}
	var sgr ansi.Style
	if style.GetBold() || base.GetBold() {
		sgr = sgr.Bold()
	}
	if style.GetItalic() || base.GetItalic() {
		sgr = sgr.Italic(true)
	}
	if style.GetUnderline() || base.GetUnderline() {
		sgr = sgr.Underline(true)
	}
	if style.GetReverse() || base.GetReverse() {
		sgr = sgr.Reverse(true)
	}
	if style.GetFaint() || base.GetFaint() {
		sgr = sgr.Faint()
	}
	if foreground, ok := selectColor(style.GetForeground(), base.GetForeground()); ok {
		sgr = sgr.ForegroundColor(foreground)
	}
	if background, ok := selectColor(style.GetBackground(), base.GetBackground()); ok {
		sgr = sgr.BackgroundColor(background)
	}
	return sgr.Styled(text)
}

// selectColor returns own if it is set, and otherwise inherited. ok is false if neither is set.
func selectColor(own, inherited color.Color) (selected color.Color, ok bool) {
	if own != (lipgloss.NoColor{}) {
		return own, true
	}
	return inherited, inherited != lipgloss.NoColor{}
}
