package forms

import (
	"fmt"

	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// NewFork returns the form that collects an optional instruction for a fork of lane after iteration.
func NewFork(lane status.Lane, iteration int, instruction *string) Form {
	return newForm("Fork", huh.NewInput().
		Title(fmt.Sprintf("Fork %s after iteration %d", text.SingleLine(lane.ID, 200), iteration)).
		Description("Starts a new lane with the same goal and notes.").
		Placeholder("What should it do differently? Optional.").
		Value(instruction))
}
