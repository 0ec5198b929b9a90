package forms

import (
	"fmt"
	"strings"

	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// Confirmation is a yes-or-no form. The default answer is no.
type Confirmation struct {
	Form
	field *huh.Confirm
}

// IsConfirmed reports whether the user answered yes.
func (c Confirmation) IsConfirmed() bool { return c.field.GetValue() == true }

// newConfirmation uses verb as the frame's title and as the label of the yes button.
func newConfirmation(verb, question, description string) Confirmation {
	field := huh.NewConfirm().
		Title(text.SingleLine(question, 300)).
		Description(text.Clean(description)).
		Affirmative(verb).
		Negative("Cancel").
		WithButtonAlignment(lipgloss.Left)
	return Confirmation{Form: newForm(verb, field), field: field}
}

// formatList returns the first items on one line each, followed by the number of omitted items.
func formatList(items []string) string {
	const maxItems = 6
	var lines strings.Builder
	for _, item := range items[:min(len(items), maxItems)] {
		fmt.Fprintf(&lines, "  %s\n", text.SingleLine(item, 200))
	}
	if len(items) > maxItems {
		fmt.Fprintf(&lines, "  and %d more\n", len(items)-maxItems)
	}
	return lines.String()
}

// NewUndo asks whether to undo the landing in record. subjects are the subjects of its commits.
func NewUndo(record landing.Record, subjects []string) Confirmation {
	question := fmt.Sprintf("Undo the landing of %s on %s?", record.At.Local().Format("Mon 15:04"), record.Branch)
	effect := fmt.Sprintf("Resets %s to %s. If the branch has later commits, or the landing was pushed, adds a revert commit instead.",
		record.Branch, git.ShortID(record.From))
	return newConfirmation("Undo", question, formatList(subjects)+effect)
}

// NewArchive asks whether to archive lanes. restoreHint is the key or command that restores a lane.
func NewArchive(lanes []status.Lane, restoreHint string) Confirmation {
	items := make([]string, len(lanes))
	for i, lane := range lanes {
		items[i] = lane.ID
		if count := lane.UnlandedCount(); count > 0 {
			items[i] += ": " + text.Pluralize(count, "commit") + " not landed"
		}
	}
	question := fmt.Sprintf("Archive %s?", text.Pluralize(len(lanes), "finished lane"))
	effect := fmt.Sprintf("Their worktrees are removed; %s restores a lane.\n%s", restoreHint, runner.ArchiveWarning)
	return newConfirmation("Archive", question, formatList(items)+effect)
}

// NewRewind asks whether to rewind lane to the end of iteration.
func NewRewind(lane status.Lane, iteration int) Confirmation {
	laterCommitCount := 0
	for _, it := range lane.Iterations {
		if it.N > iteration && it.IsOnBranch() {
			laterCommitCount++
		}
	}
	effect := fmt.Sprintf("Archives %s and any changed files.", text.Pluralize(laterCommitCount, "later commit"))
	if lane.State.IsActive() {
		effect = "Kills the lane first. " + effect
	}
	return newConfirmation("Rewind", fmt.Sprintf("Rewind %s to iteration %d?", lane.ID, iteration), effect)
}

// NewKill asks whether to kill lane, and describes the work that is kept.
// The form opens immediately, and shows the number of changed files once git has counted them.
func NewKill(lane status.Lane) Confirmation {
	describe := func(shelving string) string {
		return fmt.Sprintf("Keeps %s and %s.\nYou can resume it later.", text.Pluralize(len(lane.Commits()), "commit"), shelving)
	}
	describeWithCount := func() string {
		if count := lane.CountUncommitted(); count > 0 {
			return describe("shelves " + text.Pluralize(count, "changed file"))
		}
		return describe("has no changed files to shelve")
	}
	confirmation := newConfirmation("Kill", fmt.Sprintf("Kill %s?", lane.ID), describe("shelves any changed files"))
	confirmation.field.DescriptionFunc(describeWithCount, lane.ID)
	return confirmation
}

// NewCrew asks whether to stop the crew if it is running, or to start it otherwise.
func NewCrew(running bool) Confirmation {
	verb, effect := "Start", "The crew runs backlog items during its scheduled hours, and keeps running after you quit."
	if running {
		verb, effect = "Stop", "Its lanes stop after their current iterations, and resume when the crew starts again."
	}
	confirmation := newConfirmation(verb, verb+" the crew?", effect)
	confirmation.Title = "Crew"
	return confirmation
}
