// Package themes defines every colour of the workstation. A palette assigns a colour
// to each role, and a [Theme] derives from it the lipgloss, huh and glamour styles.
package themes

import (
	"fmt"
	"slices"
	"strings"
)

// palette has a hex or ANSI colour for each role. An empty string selects the terminal's default.
// Body text and the background always use the defaults, so a frame that is drawn before
// the background colour is known is readable on both dark and light terminals.
type palette struct {
	name      string
	muted     string // secondary text
	faint     string // borders and rules
	accent    string // focus, keys and headings
	onAccent  string // text on a badge
	selection string // background of the selected row
	info      string
	success   string
	warning   string
	failure   string
	syntax    string // the chroma style of code blocks
}

func palettes() []palette {
	return []palette{
		{
			name: "night", muted: "#8A8FA8", faint: "#474B63", accent: "#A78BFA", onAccent: "#16161E", selection: "#30303C",
			info: "#6CC5F0", success: "#5FD7A0", warning: "#F2C46D", failure: "#FF6E8A", syntax: "catppuccin-mocha",
		},
		{
			name: "day", muted: "#666B85", faint: "#B9BCD0", accent: "#6B3FD9", onAccent: "#FFFFFF", selection: "#EBE6FC",
			info: "#0A6FAE", success: "#0B7A4E", warning: "#946200", failure: "#C9244C", syntax: "catppuccin-latte",
		},
		{
			name: "ember", muted: "#A39384", faint: "#574B42", accent: "#FF9F5A", onAccent: "#1F1813", selection: "#3B2F27",
			info: "#86BDB0", success: "#B1C96B", warning: "#F0CB62", failure: "#F7705F", syntax: "gruvbox",
		},
		{
			name: "paper", muted: "#75695B", faint: "#C7BBA8", accent: "#A8480F", onAccent: "#FFFBF2", selection: "#F1E6D2",
			info: "#1F6C78", success: "#4F7214", warning: "#8A6400", failure: "#B3261E", syntax: "gruvbox-light",
		},
		{name: "terminal", faint: "8", accent: "5", info: "6", success: "2", warning: "3", failure: "1"},
		{name: "mono"},
	}
}

// Names returns the valid values of the theme setting.
func Names() []string {
	names := []string{"auto"}
	for _, p := range palettes() {
		names = append(names, p.name)
	}
	return names
}

// Choice contains the themes for dark and light backgrounds. They are identical unless the setting is auto.
type Choice struct{ Dark, Light *Theme }

// Choose resolves the theme setting. If noColor is set (NO_COLOR), every valid name selects mono.
func Choose(name string, noColor bool) (Choice, error) {
	switch {
	case !slices.Contains(Names(), name):
		return Choice{}, fmt.Errorf("there is no theme %q; set theme to one of: %s", name, strings.Join(Names(), ", "))
	case noColor:
		name = "mono"
	case name == "auto":
		return Choice{Dark: themeByName("night"), Light: themeByName("day")}, nil
	}
	theme := themeByName(name)
	return Choice{Dark: theme, Light: theme}, nil
}

func themeByName(name string) *Theme {
	all := palettes()
	return newTheme(all[slices.IndexFunc(all, func(p palette) bool { return p.name == name })])
}

// ForBackground returns the theme for a dark or a light background.
func (c Choice) ForBackground(dark bool) *Theme {
	if dark {
		return c.Dark
	}
	return c.Light
}

// IsAdaptive reports whether the theme depends on the terminal's background colour.
func (c Choice) IsAdaptive() bool { return c.Dark != c.Light }
