package panes

import (
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// Preflight shows the checks that run before a lane starts.
type Preflight struct {
	Request runner.StartRequest
	// Plan is nil until the first checks have passed.
	Plan *runner.LaunchPlan
	// InScope lists the files of the base commit that match the scope.
	InScope []string
	// Activity describes the running check. It is empty when the preflight has finished.
	Activity string
	Steps    []executor.Step
	Err      error
}

// maxFailedOutputLines limits the output of a failed step. npm uses the last few lines for the path of its log.
const maxFailedOutputLines = 6

// Draw returns all lines, each exactly width wide.
func (p Preflight) Draw(t *themes.Theme, width int) []string {
	list := &checklist{theme: t, width: width, labelWidth: 9}
	if p.Plan != nil {
		p.addPlanRows(list)
		p.addDenialRows(list)
		p.addStepRows(list)
	}
	if p.Activity != "" {
		list.addRow(checkRunning, "Running", sanitizeLine(p.Activity))
	}
	if p.Err != nil {
		list.addRow(checkFailed, "Error", p.Err.Error())
	}
	if p.Plan != nil {
		list.addRow(checkInfo, "Limits", formatLimits(p.Plan.Settings.Limits))
		for _, notice := range p.Plan.Notices {
			list.addRow(checkWarning, "Warning", notice)
		}
	}
	request := p.Request
	if len(request.Goal) > maxLineBytes {
		request.Goal = text.Head(request.Goal, maxLineBytes/8)
	}
	return FitLines(slices.Concat(
		[]string{t.Strong.Render(truncate(sanitizeLine(p.Request.Goal), width)), ""},
		list.lines,
		[]string{"", t.Muted.Render("Equivalent command:")},
		wrapWithPrefix(t.Muted.Render("$ "), request.CommandLine(), t.Accent, width),
	), width)
}

func (p Preflight) addPlanRows(list *checklist) {
	settings := p.Plan.Settings
	list.addRow(checkPassed, "Agent", settings.Agent+" is installed")
	list.addRow(checkPassed, "Base", joinNonEmpty("@", p.Plan.BaseBranch, git.ShortID(p.Plan.BaseCommit)))
	scope := sanitizeLine(settings.Scope.String())
	if len(p.InScope) > 0 {
		files := sanitizeLine(text.JoinTruncated(p.InScope, ", "))
		list.addRow(checkPassed, "Scope", fmt.Sprintf("%s matches %s: %s", scope, text.Pluralize(len(p.InScope), "file"), files))
	} else if scope != "" {
		list.addRow(checkWarning, "Scope", scope+" matches no file yet, so the lane can only add files")
	}
	for _, criterion := range settings.Accept {
		list.addRow(checkInfo, "Accept", sanitizeLine(criterion))
	}
	for _, prohibition := range settings.MustNot {
		list.addRow(checkInfo, "Must not", sanitizeLine(prohibition))
	}
}

// addDenialRows precedes the rows of the steps, whose output can fill a small screen.
func (p Preflight) addDenialRows(list *checklist) {
	for _, group := range ledger.GroupDenials(executor.ListDenials(p.Steps)) {
		list.addRow(checkWarning, "Sandbox", "denies "+ledger.DescribeDenials(group))
	}
}

func (p Preflight) addStepRows(list *checklist) {
	for _, step := range p.Steps {
		if step.Passed {
			list.addRow(checkPassed, stepLabel(step), sanitizeLine(step.Command)+" passes on the base")
			continue
		}
		list.addRow(checkFailed, stepLabel(step), sanitizeLine(step.Command)+" fails on the base")
		output := wrapText(text.Tail(step.Output, maxLineBytes), list.width-list.indent())
		for _, line := range lastLines(output, maxFailedOutputLines) {
			list.lines = append(list.lines, spaces(list.indent())+list.theme.Muted.Render(line))
		}
	}
}

// formatLimits lists the limits that stop a lane.
func formatLimits(limits config.Limits) string {
	iterations, duration, cost := "no iteration limit", "no time limit", "no cost limit"
	var tokens string
	if limits.Iterations > 0 {
		iterations = text.Pluralize(int(limits.Iterations), "iteration")
	}
	if limits.Time > 0 {
		duration = limits.Time.String() + " of work"
	}
	if limits.Cost > 0 {
		cost = fmt.Sprintf("$%.2f", float64(limits.Cost))
	}
	if limits.Tokens > 0 {
		tokens = text.FormatCount(int64(limits.Tokens)) + " tokens"
	}
	return joinNonEmpty(", ", iterations, duration, cost, tokens)
}
