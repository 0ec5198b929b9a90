package forms

import (
	"slices"
	"strings"

	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// Approval is the result of [NewApprove]: the candidates to accept, or feedback for a redraft.
type Approval struct {
	// Chosen contains the values of the checked boxes: candidate indexes and dismissOption.
	Chosen   []int
	Feedback string
}

// dismissOption is the value of the checkbox that rejects every candidate.
const dismissOption = -1

// IsDismissed reports whether the user checked only the box that dismisses the proposal.
func (a Approval) IsDismissed() bool { return len(a.Chosen) == 1 && a.Chosen[0] == dismissOption }

// SelectedIndexes returns the indexes of the checked candidates.
func (a Approval) SelectedIndexes() []int {
	return slices.DeleteFunc(slices.Clone(a.Chosen), func(i int) bool { return i == dismissOption })
}

// NewApprove returns the form that lists the candidates of proposal as checkboxes.
// Its help text is the body of the candidate under the cursor.
func NewApprove(proposal status.Proposal, approval *Approval) Form {
	var options []huh.Option[int]
	for i, candidate := range proposal.Candidates {
		options = append(options, huh.NewOption(text.SingleLine(candidate.Label(), 300), i))
	}
	options = append(options, huh.NewOption("None: dismiss the proposal", dismissOption))
	list := huh.NewMultiSelect[int]().
		Title(text.SingleLine(proposal.Summary(), 200)).
		Filterable(false).
		Options(options...).
		Value(&approval.Chosen).
		Height(min(len(proposal.Candidates), 9) + 2)
	fields := []huh.Field{list}
	if proposal.Goal != "" {
		fields = append(fields, huh.NewInput().Title("Or give feedback to request a new draft").Value(&approval.Feedback))
	}
	form := newForm("Proposal "+proposal.ID, fields...)
	form.Submit = "send"
	form.HelpText = func() string {
		if i, ok := list.Hovered(); ok && i != dismissOption {
			return strings.TrimSpace(proposal.Candidates[i].Body)
		}
		return ""
	}
	return form
}

// ProposeInput is the result of [NewPropose].
type ProposeInput struct {
	Goal string
	// Lenses requests three drafts with different priorities instead of one.
	Lenses bool
}

// NewPropose returns the form that collects a goal for which an agent drafts backlog items.
func NewPropose(input *ProposeInput) Form {
	form := newForm("Propose",
		huh.NewInput().Title("Goal for which an agent drafts backlog items").Placeholder("Add CSV export").Value(&input.Goal),
		huh.NewSelect[bool]().Title("Drafts").Value(&input.Lenses).Options(
			huh.NewOption("One", false),
			huh.NewOption("Three: smallest path, architecture first, risk first", true)))
	form.Submit = "draft"
	return form
}
