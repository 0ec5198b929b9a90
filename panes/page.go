package panes

import (
	"strings"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
)

// Page is text that is shown verbatim, such as a brief or the output of commands.
type Page struct {
	lines []string
	// runs maps the index of each command's heading line to the command.
	runs map[int]status.GateRun
}

// Add appends content, which must be sanitised. It splits very long lines, so that the cost of drawing a block is bounded.
func (p *Page) Add(content string) {
	for line := range strings.Lines(content) {
		for len(line) > maxLineBytes {
			end := runeBoundary(line, maxLineBytes)
			p.lines = append(p.lines, line[:end])
			line = line[end:]
		}
		p.lines = append(p.lines, strings.TrimSuffix(line, "\n"))
	}
}

// AddRun appends a command and its output.
func (p *Page) AddRun(run status.GateRun, output string) {
	if p.runs == nil {
		p.runs = map[int]status.GateRun{}
	} else {
		p.lines = append(p.lines, "")
	}
	p.runs[len(p.lines)] = run
	p.lines = append(p.lines, "$ "+run.Command)
	p.Add(output)
}

// IsEmpty reports whether p has no lines.
func (p Page) IsEmpty() bool { return len(p.lines) == 0 }

// Blocks returns a block for each line.
func (p Page) Blocks(t *themes.Theme, width int) Blocks {
	return Blocks{Count: len(p.lines), Draw: func(i int) []string {
		if run, ok := p.runs[i]; ok {
			return drawRunHeading(t, run, width)
		}
		lines := wrapText(p.lines[i], width)
		if p.runs == nil && isHeading(p.lines[i]) {
			for y := range lines {
				lines[y] = t.Title.Render(lines[y])
			}
		}
		return lines
	}}
}

func drawRunHeading(t *themes.Theme, run status.GateRun, width int) []string {
	var result string
	if run.Running {
		result = t.Info.Render("running")
	} else if check := run.Check; check.Passed || check.TimedOut || check.Log != "" {
		result = drawCheckResult(t, check)
	}
	return []string{drawTitledRule(t, t.Info.Render(run.Stage)+"  "+t.Strong.Render(sanitizeLine(run.Command)), result, width)}
}

// String returns the page without styles.
func (p Page) String() string { return strings.Join(p.lines, "\n") }
