package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/themes"
)

// Review lists a lane's commits and shelved attempts, and predicts how each would apply to Target.
type Review struct {
	Lane     *LaneRow
	Rows     []*ledger.IterationSummary
	Selected int
	// History has the details of the iterations that have been loaded.
	History ledger.History
	// Picked has the iteration numbers that the user selected for landing.
	Picked []int
	Target string
	// Predictions maps an iteration number to its prediction, once that is computed.
	Predictions map[int]landing.Prediction
}

// Draw returns the headings and the page of rows that contains the selection.
func (p Review) Draw(t *themes.Theme, size Size) []string {
	byRow := func(toCell func(*themes.Theme, *ledger.IterationSummary) cell) func(int) cell {
		return func(i int) cell { return toCell(t, p.Rows[i]) }
	}
	summaryCell := func(i int) cell {
		it, _ := p.findIteration(p.Rows[i])
		return newCell(sanitizeToWidth(formatIterationSummary(it), size.Width), t.Text)
	}
	columns := []column{
		{heading: "PICK", cell: byRow(p.checkboxCell)},
		{heading: "#", cell: func(i int) cell { return newCell(strconv.Itoa(p.Rows[i].N), t.Muted) }},
		{heading: "COMMIT", minPaneWidth: 60, cell: byRow(commitCell)},
		{heading: "SUMMARY", width: fillWidth, cell: summaryCell},
		{heading: "SIZE", minPaneWidth: 70, cell: func(i int) cell { return diffStatCell(t, p.Rows[i].Size.Added, p.Rows[i].Size.Removed) }},
		{heading: "GATES", minPaneWidth: 50, cell: byRow(p.checksCell)},
		{heading: "COST", minPaneWidth: 90, cell: func(i int) cell { return newCell(p.Rows[i].Usage.DescribeCost(), t.Muted) }},
		{heading: "FLAGS", minPaneWidth: 104, cell: func(i int) cell { return newCell(truncate(formatFlags(p.Rows[i].Flags), 22), t.Warning) }},
		// The width is fixed, so that the other columns do not move when a prediction arrives.
		{
			heading: "ONTO " + truncate(sanitizeLine(p.Target), 12),
			width:   max(size.Width/4, 1),
			cell:    func(i int) cell { return cell{p.predictionSpan(t, p.Rows[i].N)} },
		},
	}
	return table{columns: columns, rowCount: len(p.Rows), selected: p.Selected, showHeadings: true}.draw(t, size)
}

// FormatReview returns the reviewer's verdict on the head commit of lane, or "" if there is none.
func FormatReview(lane *LaneRow) string {
	verdict := sanitizeLine(lane.HeadVerdict().Label())
	if verdict == "" || len(lane.Settings.Accept) == 0 {
		return verdict
	}
	metCount := 0
	for _, criterion := range lane.AcceptanceCriteria() {
		if criterion.Met != nil && *criterion.Met {
			metCount++
		}
	}
	return fmt.Sprintf("%s · acceptance %d/%d", verdict, metCount, len(lane.Settings.Accept))
}

func (p Review) checkboxCell(t *themes.Theme, it *ledger.IterationSummary) cell {
	switch {
	case p.Lane.HasLanded(it.N):
		return newCell(" ✓", t.Success)
	case slices.Contains(p.Picked, it.N):
		return newCell("[x]", t.Key)
	}
	return newCell("[ ]", t.Muted)
}

func commitCell(t *themes.Theme, it *ledger.IterationSummary) cell {
	switch {
	case it.Rewound:
		return newCell("rewound", t.Warning)
	case it.Commit == "":
		return newCell("shelved", t.Error)
	}
	return newCell(git.ShortID(it.Commit), t.Muted)
}

// findIteration combines summary with its detail from History. loaded is false if History does not have the detail yet.
func (p Review) findIteration(summary *ledger.IterationSummary) (it ledger.Iteration, loaded bool) {
	if summary.N > len(p.History) {
		return ledger.Iteration{IterationSummary: *summary}, false
	}
	return ledger.Iteration{IterationSummary: *summary, IterationDetail: p.History[summary.N-1].IterationDetail}, true
}

func formatIterationSummary(it ledger.Iteration) string {
	return cmp.Or(it.Result.Summary, it.Detail, humanize(string(it.Failure)))
}

func formatFlags(flags []ledger.Flag) string {
	labels := make([]string, len(flags))
	for i, flag := range flags {
		labels[i] = sanitizeLine(flag.Label())
	}
	return joinNonEmpty(", ", labels...)
}

// checksCell shows the combined result of the checks that the runner ran on an iteration.
func (p Review) checksCell(t *themes.Theme, summary *ledger.IterationSummary) cell {
	it, loaded := p.findIteration(summary)
	switch {
	case !loaded:
		return newCell("…", t.Muted)
	case len(it.Checks) == 0:
		return newCell("none", t.Warning)
	case len(ledger.FailedChecks(it.Checks)) > 0:
		return newCell("fail", t.Error)
	}
	return newCell("pass", t.Success)
}

// predictionSpan shows how the commit of iteration would apply to Target.
func (p Review) predictionSpan(t *themes.Theme, iteration int) span {
	if p.Lane.HasLanded(iteration) {
		return newSpan("landed", t.Success)
	}
	prediction := p.Predictions[iteration]
	switch prediction.Status {
	case landing.ApplyClean:
		return newSpan("clean", t.Success)
	case landing.ApplyPresent:
		return newSpan(prediction.String(), t.Muted)
	case landing.ApplyConflict:
		return newSpan(sanitizeLine("conflict "+strings.Join(prediction.Files, ", ")), t.Error)
	case landing.ApplyNeedsCommits:
		var required []string
		for _, row := range p.Rows {
			if slices.Contains(prediction.RequiredCommits, row.Commit) {
				required = append(required, fmt.Sprintf("#%d", row.N))
			}
		}
		return newSpan("needs "+strings.Join(required, ", "), t.Warning)
	}
	return newSpan("…", t.Muted)
}
