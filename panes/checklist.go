package panes

import (
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/themes"
)

// checkStatus selects the icon of a checklist row.
type checkStatus int

const (
	checkInfo checkStatus = iota
	checkPassed
	checkFailed
	checkWarning
	checkRunning
)

func (s checkStatus) drawIcon(t *themes.Theme) string {
	switch s {
	case checkPassed:
		return t.Success.Render("✓")
	case checkFailed:
		return t.Error.Render("✗")
	case checkWarning:
		return t.Warning.Render("!")
	case checkRunning:
		return t.Warning.Render("…")
	default:
		return t.Muted.Render("·")
	}
}

// checklist collects rows that consist of an icon, a label and wrapped text.
type checklist struct {
	theme             *themes.Theme
	width, labelWidth int
	// maxRowLines, if positive, makes each row one paragraph of at most that many lines.
	maxRowLines int
	lines       []string
}

func (c *checklist) addRow(status checkStatus, label, body string) {
	t := c.theme
	prefix := status.drawIcon(t) + " " + t.Muted.Render(fitWidth(label, c.labelWidth))
	if c.maxRowLines == 0 {
		c.lines = append(c.lines, wrapWithPrefix(prefix, body, t.Text, c.width)...)
		return
	}
	c.lines = append(c.lines, truncateLines(wrapWithPrefix(prefix, sanitizeLine(body), t.Text, c.width), c.maxRowLines)...)
}

// indent returns the column at which the text of a row starts.
func (c *checklist) indent() int { return gutterWidth + c.labelWidth }

func stepLabel(step executor.Step) string {
	if step.Setup {
		return "Setup"
	}
	return "Verify"
}
