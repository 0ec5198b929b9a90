package forms

import (
	"fmt"

	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// LandMode selects the whole lane or the picked commits, and whether to squash them.
type LandMode struct{ Whole, Squash bool }

// LandInput is the result of [NewLand].
type LandInput struct {
	Mode LandMode
	// Onto is the target branch. Empty means the lane's base branch.
	Onto string
}

// NewLand returns the form that selects a landing mode and a target branch.
// The default mode is the picked commits, or the whole lane if pickedCount is 0.
func NewLand(lane status.Lane, pickedCount int, input *LandInput) Form {
	input.Mode.Whole = pickedCount == 0
	var modes []huh.Option[LandMode]
	if pickedCount > 0 {
		picks := text.Pluralize(pickedCount, "picked commit")
		modes = append(modes,
			huh.NewOption("Cherry-pick "+picks, LandMode{}),
			huh.NewOption("Squash "+picks, LandMode{Squash: true}))
	}
	if lane.UnlandedCount() > 0 {
		id := text.SingleLine(lane.ID, 30)
		modes = append(modes,
			huh.NewOption(fmt.Sprintf("Merge all of %s", id), LandMode{Whole: true}),
			huh.NewOption(fmt.Sprintf("Squash all of %s", id), LandMode{Whole: true, Squash: true}))
	}
	form := newForm("Land",
		huh.NewSelect[LandMode]().Title("Merge or cherry-pick").Options(modes...).Value(&input.Mode),
		huh.NewInput().
			Title("Target branch").
			Description("Updated only after you confirm the verified result.").
			Placeholder(text.SingleLine(lane.BaseBranch, 200)).
			Value(&input.Onto))
	form.Submit = "build and verify"
	return form
}
