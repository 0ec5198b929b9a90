package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// reportWriter formats reports as plain text or as Markdown.
type reportWriter struct {
	strings.Builder
	markdown bool
}

func (w *reportWriter) writeLine(plainPrefix, markdownPrefix, content string) {
	content = text.SingleLine(content, 2000)
	if w.markdown {
		w.WriteString(markdownPrefix + text.EscapeMarkdown(content) + "\n")
	} else {
		w.WriteString(plainPrefix + content + "\n")
	}
}

func (w *reportWriter) writeTitle(title string) { w.writeLine("", "# ", title) }

func (w *reportWriter) writeHeading(heading string) {
	w.writeLine("\n", "\n## ", heading)
	if w.markdown {
		w.WriteString("\n")
	}
}

func (w *reportWriter) writeItem(item string) { w.writeLine("  ", "- ", item) }

func (w *reportWriter) writeSubitem(item string) { w.writeLine("    ", "  - ", item) }

func (w *reportWriter) writeNextCommand(command string) {
	if w.markdown {
		fmt.Fprintf(w, "- next: `%s`\n", command)
	} else {
		w.writeItem("next: " + command)
	}
}

func (w *reportWriter) writeReport(report *status.Report) {
	title := report.Repository
	if !report.Since.IsZero() {
		title += " since " + report.Since.Local().Format("Mon 2 Jan 15:04")
	}
	if report.StateErr != nil {
		title += " (incomplete)"
	}
	w.writeTitle(title + ": " + formatReportTotals(report))
	w.writeQuestions(report.Questions)
	for _, proposal := range report.Proposals {
		w.writeHeading(proposal.ID + ": " + proposal.Summary())
		w.writeNextCommand(formatShowProposalCommand(proposal.ID))
	}
	for _, laneReport := range report.Lanes {
		w.writeLane(laneReport)
	}
	if len(report.Calls) > 0 {
		usage := ledger.SumUsageSince(report.Calls, time.Time{})
		w.writeHeading(fmt.Sprintf("Outside the lanes: %s, %s", text.Pluralize(len(report.Calls), "call"), formatUsage(usage)))
		w.writeCallDenials(report.Calls)
	}
}

// writeCallDenials lists what was denied to calls, which belong to no lane and so have no inbox item.
func (w *reportWriter) writeCallDenials(calls []ledger.AuxiliaryCall) {
	var denials []ledger.Denial
	for _, call := range calls {
		denials = append(denials, call.Denials...)
	}
	for _, denial := range ledger.DeduplicateDenials(denials) {
		w.writeItem(denial.DescribeRemedy())
	}
}

func formatReportTotals(report *status.Report) string {
	isEmpty := len(report.Lanes)+len(report.Questions)+len(report.Calls)+len(report.Proposals) == 0
	if isEmpty && report.StateErr == nil {
		return "nothing to report"
	}
	var commitCount, landedCount, failureCount, unpricedCount int
	for _, laneReport := range report.Lanes {
		commitCount += laneReport.CommitCount
		landedCount += laneReport.LandedCount
		failureCount += laneReport.FailureCount
		if !laneReport.Usage.Cost.Known && laneReport.Usage.Tokens() > 0 {
			unpricedCount++
		}
	}
	totals := fmt.Sprintf("%s, %s (%d landed), %s, %s", text.Pluralize(len(report.Lanes), "lane"),
		text.Pluralize(commitCount, "commit"), landedCount, text.Pluralize(failureCount, "failure"), formatUsage(report.Usage))
	if unpricedCount > 0 && report.Usage.Cost.Known {
		totals += " and the unknown cost of " + text.Pluralize(unpricedCount, "lane")
	}
	return totals
}

func (w *reportWriter) writeQuestions(questions []status.Item) {
	if len(questions) > 0 {
		w.writeHeading("Questions")
	}
	for _, question := range questions {
		w.writeItem(fmt.Sprintf("%s asks (%s): %s", question.Lane, question.ID, question.Text))
		for _, option := range formatOptions(question.Options, question.Recommended) {
			w.writeSubitem("option " + option)
		}
		w.writeSubitem(formatQuestionEffect(question))
	}
}

func (w *reportWriter) writeLane(report status.LaneReport) {
	lane := report.Lane
	w.writeHeading(fmt.Sprintf("%s: %s, %s", lane.ID, formatState(lane), formatUsage(report.Usage)))
	w.writeItem(fmt.Sprintf("goal (%s): %s", lane.Settings.Agent, lane.Title))
	if detail := lane.StatusDetail(); detail != "" {
		w.writeItem("detail: " + detail)
	}
	if lane.Race != "" {
		w.writeItem("in the race that started with " + lane.Race)
	}
	for _, conflict := range report.Conflicts {
		w.writeItem(conflict.String())
	}
	if lane.GateStatus() == ledger.GatesFail {
		w.writeItem("gates: " + formatGates(lane))
	}
	w.writeFindings(report)
	commitsTitle := fmt.Sprintf("%s, %d landed", text.Pluralize(report.CommitCount, "commit"), report.LandedCount)
	w.writeIterations(lane, commitsTitle, report.CommitCount, report.Committed)
	w.writeIterations(lane, text.Pluralize(report.FailureCount, "failure"), report.FailureCount, report.Failed)
	for _, action := range report.NextActions {
		w.writeNextCommand(action.String())
	}
}

func (w *reportWriter) writeFindings(report status.LaneReport) {
	isUncounted := func(flag ledger.Flag) bool { return report.FlagCounts[flag] == 0 }
	for _, finding := range report.Lane.Findings() {
		// The list of flags is redundant if each of them has a count below.
		if len(finding.Flags) == 0 || slices.ContainsFunc(finding.Flags, isUncounted) {
			w.writeItem(finding.Label + ": " + finding.Text)
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(report.FlagCounts)) {
		w.writeItem(fmt.Sprintf("flagged %s: %s (%s)", flag.Label(), text.Pluralize(report.FlagCounts[flag], "commit"), flag.Description()))
	}
}

// writeIterations lists latest, which are the last of totalCount iterations, under title.
func (w *reportWriter) writeIterations(lane status.Lane, title string, totalCount int, latest []ledger.Iteration) {
	if totalCount == 0 {
		return
	}
	if totalCount > len(latest) {
		title = fmt.Sprintf("%s; the last %d follow, and all are in: nightlane show %s", title, len(latest), lane.ID)
	}
	w.writeItem(title)
	for _, it := range latest {
		w.writeSubitem(fmt.Sprintf("iteration %d: %s", it.N, text.SingleLine(formatIteration(lane, it), 300)))
	}
}
