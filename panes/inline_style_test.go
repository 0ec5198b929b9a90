package panes

import (
	"testing"

	"charm.land/lipgloss/v2"
)

func TestRenderInline_EqualsLipglossRender(t *testing.T) {
	plain := lipgloss.NewStyle()
	styles := []lipgloss.Style{
		plain,
		plain.Bold(true),
		plain.Faint(true).Italic(true),
		plain.Foreground(lipgloss.Color("3")).Reverse(true),
		plain.Foreground(lipgloss.Color("#112233")).Bold(true),
		plain.Background(lipgloss.Color("#445566")),
	}
	for _, style := range styles {
		for _, base := range styles {
			expected := style.Inherit(base).Render("a 中")
			if actual := renderInline("a 中", &style, &base); actual != expected {
				t.Errorf("renderInline = %q, expected %q", actual, expected)
			}
		}
	}
}
