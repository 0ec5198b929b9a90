package panes

import (
	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/themes"
)

// DrawWelcome explains how to start while there are no lanes. newKey is the key that
// starts a lane, or "" if it is unbound. A small screen shows only the first step.
func DrawWelcome(t *themes.Theme, size Size, newKey string) []string {
	drawCommand := func(command string) string { return t.Muted.Render("$ ") + t.Accent.Render(command) }
	title := t.Title.Render("No lanes yet")
	start := drawCommand("nightlane run")
	if newKey != "" {
		start = "Press " + t.Badge.Render(newKey) + " and type a goal."
	}
	lines := []string{
		title,
		"",
		"A lane gives one goal to a coding agent, on its own branch,",
		"and commits each step that passes your tests. It keeps running",
		"after you quit, and its questions appear in the inbox.",
		"",
		start,
		"",
		t.Muted.Render("Or start one from a shell, and it appears here:"),
		drawCommand(`nightlane run "raise the test coverage of the parser"`),
		"",
		t.Muted.Render("Or write a backlog for the crew, starting with:"),
		drawCommand("nightlane init"),
		"",
		t.Muted.Render("Or first watch a scripted demo, which costs nothing:"),
		drawCommand("nightlane demo"),
	}
	if MaxWidth(lines) > size.Width || len(lines) > size.Height {
		lines = []string{title, start}
	}
	return centerBlock(lipgloss.JoinVertical(lipgloss.Left, lines...), size)
}
