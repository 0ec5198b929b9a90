package forms

import (
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// SteerInput is the result of [NewSteer].
type SteerInput struct {
	Text string
	// Interrupt ends the current agent call, so that the instruction applies immediately.
	Interrupt bool
}

// NewSteer returns the form that collects an instruction for lane.
func NewSteer(lane status.Lane, input *SteerInput) Form {
	instruction := newTextArea(&input.Text)
	instruction.title = "Instruction for " + text.SingleLine(lane.ID, 200)
	instruction.placeholder = "Example: do not change internal/"
	instruction.validate = func(value string) error {
		_, err := runner.NormalizeInstruction(value)
		return err
	}
	if !lane.State.IsActive() || lane.Current == nil {
		return newForm("Steer", instruction)
	}
	return newForm("Steer", instruction, huh.NewSelect[bool]().
		Title("When").
		Options(huh.NewOption("From the next iteration", false), huh.NewOption("Now: interrupt the agent and keep its changes", true)).
		Value(&input.Interrupt))
}
