package panes

import (
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// drawFindingList draws each finding on at most maxLines lines. Consecutive findings with one label show it once.
func drawFindingList(t *themes.Theme, findings []status.Finding, width, maxLines int) []string {
	labelWidth := 9
	for _, finding := range findings {
		labelWidth = max(labelWidth, len(finding.Label)+1)
	}
	var lines []string
	for i, finding := range findings {
		label := capitalize(finding.Label)
		if i > 0 && findings[i-1].Label == finding.Label {
			label = ""
		}
		style := t.Text
		switch finding.Severity {
		case status.SeverityOK:
			style = t.Success
		case status.SeverityWarning:
			style = t.Warning
		case status.SeverityInfo:
		}
		wrapped := wrapWithPrefix(t.Muted.Render(fitWidth(label, labelWidth)), text.Head(finding.Text, maxLineBytes), style, width)
		lines = append(lines, truncateLines(wrapped, maxLines)...)
	}
	return lines
}

// DrawFindings draws the verdict, evidence, flags and conclusion of lane.
func DrawFindings(t *themes.Theme, lane *LaneRow, width int) []string {
	return drawFindingList(t, lane.Findings(), width, maxLineBytes)
}

// DrawContract draws the contract and the metric plot of lane, which precede its notes.
// It leaves at least a third of size.Height for the notes.
func DrawContract(t *themes.Theme, lane *LaneRow, size Size) []string {
	height := size.Height*2/3 - 1
	if height < 3 || size.Width < 20 {
		return nil
	}
	plot := drawMetricPlot(t, lane, Size{Width: size.Width, Height: min(height/2, 6)})
	height -= len(plot)
	findings := slices.Insert(lane.ContractFindings(), 0, status.Finding{Label: "goal", Text: lane.Title})
	lines := drawFindingList(t, findings, size.Width, 3)
	if len(lines) > height {
		lines = drawFindingList(t, findings, size.Width, 1)
	}
	if len(lines) > height {
		omitted := fmt.Sprintf("and %d more", len(lines)-height+1)
		lines = append(lines[:height-1], t.Muted.Render(truncate(omitted, size.Width)))
	}
	return slices.Concat(lines, plot, []string{drawRule(t, size.Width)})
}
