package forms

import (
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// NewAttach returns the form that selects the agent or a shell to open in lane's worktree.
func NewAttach(lane status.Lane, openShell *bool) Form {
	description := "The workstation returns when you exit."
	if lane.State.IsActive() {
		description = "The lane is paused until you exit."
	}
	return newForm("Attach", huh.NewSelect[bool]().
		Title("Attach to "+text.SingleLine(lane.ID, 200)).
		Description(description).
		Options(
			huh.NewOption("Open the lane's "+lane.Settings.Agent+" session", false),
			huh.NewOption("Open a shell in the worktree", true),
		).
		Value(openShell))
}
