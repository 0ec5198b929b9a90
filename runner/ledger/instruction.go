package ledger

import (
	"fmt"
	"slices"
	"time"
)

// Instruction is text from the user that every later brief contains.
type Instruction struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	// DeliveredIteration is the first iteration whose brief contained the instruction, or 0 while it is queued.
	DeliveredIteration int `json:"delivered,omitempty"`
	// ConfirmsAssumption is set for a reply that selects the option that the lane assumed.
	ConfirmsAssumption bool `json:"-"`
	// Answer is set for a reply to a question. Unlike Text, it contains only what the user selected or wrote.
	Answer string `json:"-"`
}

// DeliveryStatus describes whether the agent has received the instruction.
func (i Instruction) DeliveryStatus() string {
	if i.DeliveredIteration == 0 {
		return "queued"
	}
	return fmt.Sprintf("delivered in iteration %d", i.DeliveredIteration)
}

// HasUndeliveredInstructions reports whether a queued instruction may require more work.
func (l *LaneState) HasUndeliveredInstructions() bool {
	return slices.ContainsFunc(l.Instructions, func(i Instruction) bool { return i.DeliveredIteration == 0 && !i.ConfirmsAssumption })
}
