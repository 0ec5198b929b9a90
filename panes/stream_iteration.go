package panes

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// drawIterationStart draws the notices since the previous iteration started, the title, and the delivered instructions.
func (r streamRenderer) drawIterationStart(it ledger.IterationSummary) []string {
	var previous ledger.IterationSummary
	if it.N != 1 {
		previous, _ = r.Lane.Iteration(it.N - 1)
	}
	lines := r.drawNotices(func(at time.Time) bool { return at.After(previous.StartedAt) && !at.After(it.StartedAt) })
	if it.N > 1 || len(lines) > 0 {
		lines = append(lines, "")
	}
	lines = append(lines, r.drawIterationTitle(it))
	return append(lines, r.drawInstructions(it.N, "You")...)
}

func (r streamRenderer) drawIterationTitle(it ledger.IterationSummary) string {
	t := r.theme
	title := t.Strong.Render(fmt.Sprintf("Iteration %d", it.N))
	if it.Role != ledger.RoleWork {
		title += " " + t.Warning.Render(sanitizeLine(string(it.Role)))
	}
	var totals string
	if !it.EndedAt.IsZero() {
		totals = formatElapsed(it.StartedAt, it.EndedAt)
	}
	if it.Usage.Cost.Known {
		totals = JoinPhrases(totals, it.Usage.DescribeCost())
	}
	if totals != "" {
		totals = t.Muted.Render(totals)
	}
	return drawTitledRule(t, title, totals, r.width)
}

// drawNotices draws the lane's notices whose time satisfies inRange.
func (r streamRenderer) drawNotices(inRange func(time.Time) bool) []string {
	var lines []string
	for _, notice := range r.Lane.Notices {
		if inRange(notice.At) {
			lines = append(lines, r.drawMessage(notice.At, "Warning", notice.Text)...)
		}
	}
	return lines
}

// drawInstructions draws the instructions that were delivered in iteration. Iteration 0 selects the undelivered ones.
func (r streamRenderer) drawInstructions(iteration int, label string) []string {
	var lines []string
	for _, instruction := range r.Lane.Instructions {
		if instruction.DeliveredIteration == iteration {
			lines = append(lines, r.drawMessage(instruction.At, label, instruction.Text)...)
		}
	}
	return lines
}

func (r streamRenderer) drawMessage(at time.Time, label, body string) []string {
	return r.drawRow(streamRow{
		time:     at,
		label:    newSpan(label, r.theme.Warning),
		body:     newSpan(body, r.theme.Text),
		maxLines: maxMessageLines,
	})
}

// drawIterationEnd draws the question, the checks and the outcome of a finished iteration.
func (r streamRenderer) drawIterationEnd(it ledger.Iteration) []string {
	t := r.theme
	var rows []streamRow
	if it.SkippedLines > 0 {
		body := text.Pluralize(it.SkippedLines, "line") + " of output that could not be parsed"
		rows = append(rows, streamRow{label: newSpan("Skipped", t.Warning), body: newSpan(body, t.Muted)})
	}
	if question := it.Result.Question.Text; question != "" {
		rows = append(rows, streamRow{label: newSpan("Question", t.Warning.Bold(true)), body: newSpan(question, t.Text), maxLines: maxOutputLines})
	}
	for _, check := range it.Checks {
		rows = append(rows, streamRow{label: newSpan("Verify", t.Info), body: newSpan(check.Command, t.Text), result: drawCheckResult(t, check)})
	}
	var lines []string
	for _, row := range append(rows, r.outcomeRow(it)) {
		lines = append(lines, r.drawRow(row)...)
	}
	return lines
}

func (r streamRenderer) outcomeRow(it ledger.Iteration) streamRow {
	t := r.theme
	row := streamRow{time: it.EndedAt, label: newSpan(outcomeLabel(it.Outcome), outcomeMarker(it.Outcome).span(t).style.Bold(true))}
	if it.Outcome != ledger.OutcomeCommitted {
		row.body = newSpan(cmp.Or(it.Detail, it.Result.Summary, humanize(string(it.Failure))), t.Text)
		row.maxLines = maxOutputLines
		return row
	}
	row.body = newSpan(git.ShortID(it.Commit)+" "+it.Result.Summary, t.Text)
	for _, flag := range it.Flags {
		row.result += t.Warning.Render(sanitizeLine(flag.Label())) + "  "
	}
	row.result += r.drawLineCounts(it.Size.Added, it.Size.Removed)
	return row
}

func outcomeLabel(outcome ledger.Outcome) string {
	switch outcome {
	case ledger.OutcomeCommitted:
		return "Commit"
	case ledger.OutcomeRepairing:
		return "Repair"
	case ledger.OutcomeShelved:
		return "Shelved"
	case ledger.OutcomeUnchanged:
		return "No diff"
	case ledger.OutcomeRetrying:
		return "Retry"
	}
	return string(outcome)
}

// drawCurrentStatus draws the notices since the latest iteration started, the undelivered instructions, and the lane's state.
func (r streamRenderer) drawCurrentStatus() []string {
	t := r.theme
	lane := r.Lane
	startedAt := lane.LatestIteration().StartedAt
	lines := r.drawNotices(func(at time.Time) bool { return at.After(startedAt) })
	lines = append(lines, r.drawInstructions(0, "Queued")...)
	style := stateStyle(t, lane.State)
	detail := lane.describeState()
	if lane.State == ledger.StateRunning {
		if detail == "" {
			return lines
		}
		return append(lines, r.drawRow(streamRow{label: newSpan("Running", style), body: newSpan(detail, t.Muted)})...)
	}
	if len(lines)+len(r.Entries) > 0 {
		lines = append(lines, "")
	}
	return append(lines, r.drawRow(streamRow{
		label:    newSpan(capitalize(string(lane.State)), style.Bold(true)),
		body:     newSpan(detail, t.Text),
		maxLines: 2 * maxMessageLines,
	})...)
}
