package themes

import "charm.land/lipgloss/v2"

// Theme has a style for each role. It is immutable, so goroutines may share it
// and a cache may use its address as a key.
type Theme struct {
	Text, Strong, Muted, Faint lipgloss.Style
	Accent, Info               lipgloss.Style
	Success, Warning, Error    lipgloss.Style
	// Title styles the heading of the focused element, and Key the name of a key.
	Title, Key lipgloss.Style
	// Selected is inherited by the cells of the selected row.
	Selected lipgloss.Style
	// Added and Removed are inherited by the lines of a diff.
	Added, Removed lipgloss.Style
	// Badge and Caution style short labels on a coloured background.
	Badge, Caution lipgloss.Style
	// Border is the border of an unfocused pane, and Focused that of the focused pane.
	Border, Focused lipgloss.Border

	palette palette
}

func newTheme(p palette) *Theme {
	t := &Theme{
		Strong:  lipgloss.NewStyle().Bold(true),
		Muted:   foregroundStyle(p.muted).Faint(p.muted == ""),
		Faint:   foregroundStyle(p.faint).Faint(p.faint == ""),
		Accent:  foregroundStyle(p.accent),
		Info:    foregroundStyle(p.info),
		Success: foregroundStyle(p.success),
		Warning: foregroundStyle(p.warning),
		Error:   foregroundStyle(p.failure),
		Title:   foregroundStyle(p.accent).Bold(true),
		Key:     foregroundStyle(p.accent).Bold(true),

		Selected: lipgloss.NewStyle().Bold(true),
		Badge:    p.badgeStyle(p.accent),
		Caution:  p.badgeStyle(p.warning),
		Border:   lipgloss.RoundedBorder(),
		Focused:  lipgloss.RoundedBorder(),
		palette:  p,
	}
	if p.selection != "" {
		t.Selected = lipgloss.NewStyle().Background(lipgloss.Color(p.selection))
	}
	t.Added, t.Removed = p.diffLineStyle(p.success), p.diffLineStyle(p.failure)
	if p.accent == "" {
		// Without an accent colour, a thick border marks the focus.
		t.Focused = lipgloss.ThickBorder()
	}
	return t
}

func foregroundStyle(color string) lipgloss.Style {
	if color == "" {
		return lipgloss.NewStyle()
	}
	return lipgloss.NewStyle().Foreground(lipgloss.Color(color))
}

// diffLineStyle blends a little of color into the background. ANSI colours
// cannot be blended, so a palette of those sets the foreground instead.
func (p palette) diffLineStyle(color string) lipgloss.Style {
	if len(p.selection) != len("#RRGGBB") {
		return foregroundStyle(color)
	}
	return lipgloss.NewStyle().Background(lipgloss.Blend1D(10, lipgloss.Color(p.selection), lipgloss.Color(color))[1])
}

func (p palette) badgeStyle(color string) lipgloss.Style {
	style := foregroundStyle(color).Reverse(true)
	if p.onAccent != "" {
		style = foregroundStyle(p.onAccent).Background(lipgloss.Color(color))
	}
	return style.Bold(true).Padding(0, 1)
}
