package panes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// Landing shows the progress of a landing on Branch.
type Landing struct {
	Branch, From     string
	Applied, Skipped []landing.Pick
	Method           landing.Method
	ResolvedCount    int
	// Conflict blocks the landing, if it is set. ConflictLines is [ExtractConflictHunks] of its first file.
	Conflict      *landing.Conflict
	ConflictLines []string
	// AgentSummary is the agent's description of the last conflict that it resolved.
	AgentSummary string
	Steps        []executor.Step
	// Warnings are reasons not to land.
	Warnings []string
	// Activity describes the running operation, if any.
	Activity string
	// Ready means that the landing needs only the user's confirmation.
	Ready bool
	Err   error
}

// Head returns the checklist, which stays above the scrollable detail.
func (l Landing) Head(t *themes.Theme, width int) []string {
	list := &checklist{theme: t, width: width, labelWidth: 10, maxRowLines: 3}
	switch {
	case l.Method == landing.MethodMerge && len(l.Applied) > 0:
		list.addRow(checkPassed, "Merge", "all of "+l.Applied[0].Lane)
	case l.Method == landing.MethodSquash:
		addPickRows(list, checkPassed, "Squash", l.Applied)
	default:
		addPickRows(list, checkPassed, "Commits", l.Applied)
	}
	addPickRows(list, checkInfo, "Skipped", l.Skipped)
	if l.ResolvedCount > 0 {
		files := text.Pluralize(l.ResolvedCount, "conflicting file")
		list.addRow(checkPassed, "Resolved", joinNonEmpty("; agent's summary: ", files, l.AgentSummary))
	}
	if l.Conflict != nil {
		list.addRow(checkFailed, "Conflict", l.Conflict.Error())
	}
	for _, step := range l.Steps {
		if step.Passed {
			list.addRow(checkPassed, stepLabel(step), step.Command+" passes on the result")
		}
	}
	if l.Ready && len(l.Steps) == 0 && len(l.Applied) > 0 {
		list.addRow(checkWarning, "Verify", "there is no verify command, so the result is unverified")
	}
	if l.Conflict == nil && len(l.Warnings) > 0 {
		list.addRow(checkWarning, "Warnings", strings.Join(l.Warnings, ". "))
	}
	switch {
	case l.Activity != "":
		list.addRow(checkRunning, "Running", l.Activity)
	case l.Err != nil:
		list.addRow(checkFailed, "Error", l.Err.Error())
	case l.Ready && len(l.Applied) == 0:
		list.addRow(checkInfo, "Result", "nothing is left to land")
	case l.Ready:
		list.addRow(checkPassed, "Ready", fmt.Sprintf("%s has not moved yet; %s lands this", l.Branch, keymap.ModalLanding.Key(keymap.Submit)))
	}
	return list.lines
}

// addPickRows adds a row for each pick, or one row with their count if there are more than three.
func addPickRows(list *checklist, status checkStatus, label string, picks []landing.Pick) {
	if len(picks) > 3 {
		list.addRow(status, label, text.Pluralize(len(picks), "commit"))
		return
	}
	for _, pick := range picks {
		list.addRow(status, label, truncate(git.ShortID(pick.Commit)+" "+sanitizeLine(pick.Subject), list.width-list.indent()))
		label = ""
	}
}

// Detail returns the conflict if there is one, and otherwise the output of the first failed step.
func (l Landing) Detail(t *themes.Theme, width int) Blocks {
	if l.Conflict != nil {
		return conflictBlocks(t, l.ConflictLines, l.Branch, width)
	}
	var page Page
	if i := slices.IndexFunc(l.Steps, func(step executor.Step) bool { return !step.Passed }); i >= 0 {
		page.Add(text.Clean(l.Steps[i].Output))
	}
	return page.Blocks(t, width)
}

// Draw returns the checklist, then the part of the detail that is visible at position.
func (l Landing) Draw(t *themes.Theme, size Size, position Scroll) []string {
	lines := l.Head(t, size.Width)
	detail := l.Detail(t, size.Width)
	if detailHeight := size.Height - len(lines) - 1; detail.Count > 0 && detailHeight > 0 {
		lines = slices.Concat(lines, []string{""}, position.Window(detail, detailHeight))
	}
	return FitLines(firstLines(lines, size.Height), size.Width)
}
