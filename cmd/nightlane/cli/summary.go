package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// This file formats the facts about a lane that more than one command prints.

// formatState returns the lane's state, and whether it has landed or is archived.
func formatState(lane status.Lane) string { return string(lane.State) + formatStateSuffix(lane) }

func formatStateSuffix(lane status.Lane) (suffix string) {
	commitCount := len(lane.Commits())
	landedCount := commitCount - lane.UnlandedCount()
	if lane.AllCommitsLanded() {
		suffix = ", landed"
	} else if landedCount > 0 {
		suffix = fmt.Sprintf(", %d of %d landed", landedCount, commitCount)
	}
	if lane.IsArchived() {
		suffix += ", archived"
	}
	return suffix
}

// formatStatusLine returns the lane's id, its state, and the reason for that state.
func formatStatusLine(lane status.Lane) string {
	line := lane.ID + " " + string(lane.State)
	if lane.Reason != "" {
		line += " (" + string(lane.Reason) + ")"
	}
	line += formatStateSuffix(lane)
	if detail := lane.StatusDetail(); detail != "" {
		line += ": " + detail
	}
	return line
}

type laneListJSON struct {
	Lanes []laneJSON `json:"lanes"`
}

func printStatusLines(app *App, lanes []status.Lane, asJSON bool) error {
	if asJSON {
		return app.printJSON(laneListJSON{Lanes: mapSlice(lanes, newLaneJSON)})
	}
	if len(lanes) == 0 {
		return nil
	}
	return app.printText(strings.Join(mapSlice(lanes, formatStatusLine), "\n"))
}

func formatGates(lane status.Lane) string {
	summary := lane.GateSummary()
	if summary.Status == ledger.GatesUnverified {
		return summary.String() + ": " + ledger.FlagUnverified.Description()
	}
	return summary.String()
}

// formatIterationCount includes the current iteration, and the limit if there is one, as in "3/25".
func formatIterationCount(lane status.Lane) string {
	count := lane.CountedIterations()
	if lane.Current != nil {
		count++
	}
	if limit := lane.Settings.Limits.Iterations; limit > 0 {
		return fmt.Sprintf("%d/%d", count, limit)
	}
	return strconv.Itoa(count)
}

func formatIteration(lane status.Lane, it ledger.Iteration) string {
	if lane.HasLanded(it.N) {
		return it.Summary() + " [landed]"
	}
	return it.Summary()
}

func formatActiveTime(lane status.Lane) string {
	return text.FormatDuration(lane.ActiveDurationAt(time.Now()))
}

func formatUsage(usage ledger.Usage) string {
	if !usage.Cost.Known {
		return text.FormatCount(usage.Tokens()) + " tokens, cost unknown"
	}
	return fmt.Sprintf("%s tokens, %s", text.FormatCount(usage.Tokens()), usage.DescribeCost())
}

// formatOptions prefixes each option of a question with its letter.
func formatOptions(options []string, recommendedLetter string) []string {
	lines := make([]string, len(options))
	for i, option := range options {
		letter := ledger.OptionLetter(i)
		lines[i] = letter + ") " + option
		if letter == recommendedLetter {
			lines[i] += " (recommended)"
		}
	}
	return lines
}

// formatQuestionEffect describes what the lane does while question is unanswered.
func formatQuestionEffect(question status.Item) string {
	if question.Blocking {
		return "the lane is waiting for the answer"
	}
	return "the lane continued on an assumption, with " + text.Pluralize(len(question.DependentCommits), "dependent commit")
}

// formatResumeHint returns the command that resumes a lane that has ended, or the reason why none does.
func formatResumeHint(lane status.Lane) string {
	for _, action := range lane.ListNextActions(nil) {
		if action.Command == "resume" {
			return "to continue, run: " + action.String()
		}
	}
	if refusal := lane.CheckResume(); refusal != nil {
		return refusal.Message()
	}
	// ListNextActions omits resume for a lane that is archived or has landed, although the command applies.
	return fmt.Sprintf("to continue, run: nightlane resume %d", lane.Number())
}

func newFindingRow(finding status.Finding) []string {
	return []string{finding.Label, text.SingleLine(finding.Text, 4000)}
}

// summarizeLane measures the lane's changes, and calls [formatSummary]. The size is omitted if git fails.
func summarizeLane(r *runner.Runner, lane status.Lane) string {
	size, err := r.MeasureChanges(lane)
	if err != nil {
		size = ledger.Size{}
	}
	return formatSummary(lane, size)
}

// formatSummary describes the result of a lane that has ended, and the commands that apply next.
func formatSummary(lane status.Lane, size ledger.Size) string {
	commits := text.Pluralize(len(lane.Commits()), "commit") + " on " + lane.HeadBranch()
	if size.Files > 0 {
		commits += ", " + size.String()
	}
	spent := fmt.Sprintf("%s in %s, %s tokens, cost %s",
		text.Pluralize(len(lane.Iterations), "iteration"), formatActiveTime(lane), text.FormatCount(lane.Usage.Tokens()), lane.Usage.DescribeCost())
	rows := [][]string{{"commits", commits}, {"gates", formatGates(lane)}, {"spent", spent}}
	rows = append(rows, mapSlice(lane.Findings(), newFindingRow)...)
	if shelves := listShelves(lane); len(shelves) > 0 {
		rows = append(rows, []string{"shelved", text.Pluralize(len(shelves), "attempt") + "; latest: git show " + shelves[len(shelves)-1]})
	}
	for _, question := range lane.OpenQuestions() {
		options := strings.Join(formatOptions(question.Options, question.Recommended), "; ")
		rows = append(rows, []string{"question", question.Text}, []string{"", options})
	}
	if lane.Head != lane.BaseCommit {
		rows = append(rows, []string{"diff", fmt.Sprintf("git log -p %s..%s", git.ShortID(lane.BaseCommit), lane.HeadBranch())})
	}
	rows = append(rows, []string{"notes", fmt.Sprintf("nightlane notes %d", lane.Number())})
	label := "next"
	for _, action := range lane.ListNextActions(nil) {
		rows = append(rows, []string{label, action.String()})
		label = ""
	}
	return formatStatusLine(lane) + "\n" + formatTable("  ", rows, 0)
}

func listShelves(lane status.Lane) (refs []string) {
	for _, it := range lane.Iterations {
		if it.Shelf != "" {
			refs = append(refs, it.Shelf)
		}
	}
	return refs
}
