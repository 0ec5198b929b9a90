package panes

import (
	"cmp"
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// Detail describes the selected iteration: first the runner's evidence, then the agent's own report.
// It returns nil until History has that iteration.
func (p Review) Detail(t *themes.Theme, width int) []string {
	it, loaded := p.findIteration(p.Rows[p.Selected])
	if !loaded {
		return nil
	}
	lines := wrapWithPrefix("", text.Head(formatIterationSummary(it), maxLineBytes), t.Strong, width)
	lines = append(lines, "")
	addField := func(label, value string, style lipgloss.Style) {
		const labelWidth = 9
		if value != "" {
			prefix := t.Muted.Render(fitWidth(label, labelWidth))
			lines = append(lines, wrapWithPrefix(prefix, text.Head(value, maxLineBytes), style, width)...)
		}
	}
	if it.Commit == "" {
		addField("Shelved", cmp.Or(it.Detail, humanize(string(it.Failure)), "rolled back"), t.Error)
	}
	if p.Target != "" {
		prediction := p.predictionSpan(t, it.N)
		addField("Applies", prediction.text, prediction.style)
	}
	if len(it.Checks) == 0 {
		addField("Gates", "none ran", t.Warning)
	}
	for _, check := range it.Checks {
		if check.Passed {
			addField("Gate", JoinPhrases("pass: "+check.Command, formatDuration(check.Duration)), t.Success)
		} else {
			addField("Gate", check.DescribeFailure(), t.Error)
		}
	}
	addField("Flags", formatFlags(it.Flags), t.Warning)
	addField("Question", it.Result.Question.Text, t.Warning)
	if it.Metric != nil {
		addField("Metric", fmt.Sprintf("%g", *it.Metric), t.Text)
	}
	addField("Size", it.Size.String(), t.Text)
	addField("Cost", JoinPhrases(it.Usage.DescribeCost(), formatTokens(it.Usage), formatElapsed(it.StartedAt, it.EndedAt)), t.Text)
	addField("Agent", it.Agent, t.Text)
	if findings := DrawFindings(t, p.Lane, width); len(findings) > 0 {
		lines = slices.Concat(lines, []string{"", t.Strong.Render("Lane summary")}, findings, []string{""})
	}
	for _, change := range it.Result.Changes {
		addField("Changes", change, t.Text)
	}
	for _, learning := range it.Result.Learnings {
		addField("Learned", learning, t.Text)
	}
	return lines
}

func formatTokens(usage ledger.Usage) string { return text.FormatCount(usage.Tokens()) + " tokens" }
