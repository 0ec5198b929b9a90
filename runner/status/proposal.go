package status

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// Proposal is a set of changes that an agent drafted. A change takes effect only when the user approves it.
type Proposal struct {
	// ID is the proposal's id in the inbox: "p" followed by a number.
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Goal is the text that the proposal was drafted for. It is empty for a proposal of the garden role.
	Goal       string      `json:"goal"`
	Lenses     bool        `json:"lenses,omitempty"`
	Feedback   []string    `json:"feedback,omitempty"`
	Candidates []Candidate `json:"candidates"`
}

// Candidate is one change of a proposal: a new backlog item, or the removal of a question or a defect.
type Candidate struct {
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	// Lens names the draft that contains the candidate, if the proposal has several drafts.
	Lens string `json:"lens,omitempty"`
	// DropQuestion is the inbox id of a stale question to remove.
	DropQuestion string `json:"drop_question,omitempty"`
	// DropDefect is the title of a fixed defect to remove.
	DropDefect string `json:"drop_defect,omitempty"`
}

// Label returns the candidate's title, with its lens if it has one.
func (c Candidate) Label() string {
	if c.Lens != "" {
		return c.Title + " (" + c.Lens + ")"
	}
	return c.Title
}

// Summary describes the proposal in one line.
func (p Proposal) Summary() string {
	if p.Goal == "" {
		return text.Pluralize(len(p.Candidates), "removal") + " proposed"
	}
	return fmt.Sprintf("%s proposed for: %s", text.Pluralize(len(p.Candidates), "item"), ExtractTitle(p.Goal))
}

func (p Proposal) toItem() Item {
	item := Item{ID: p.ID, Kind: ItemProposal, Text: p.Summary(), At: p.At}
	for _, candidate := range p.Candidates {
		item.Options = append(item.Options, candidate.Label())
	}
	return item
}

// ParseChoice returns the indexes of the candidates that choice selects.
// choice is a comma-separated list of numbers or letters, "all", or "none".
func (p Proposal) ParseChoice(choice string) (indexes []int, err error) {
	words := strings.FieldsFunc(strings.ToUpper(choice), func(r rune) bool { return strings.ContainsRune(", ，", r) })
	slices.Sort(words)
	words = slices.Compact(words)
	if slices.Equal(words, []string{"NONE"}) {
		return nil, nil
	}
	all := slices.Equal(words, []string{"ALL"})
	for i := range p.Candidates {
		if all || slices.Contains(words, strconv.Itoa(i+1)) || slices.Contains(words, ledger.OptionLetter(i)) {
			indexes = append(indexes, i)
		}
	}
	if all || len(words) > 0 && len(indexes) == len(words) {
		return indexes, nil
	}
	return nil, fmt.Errorf("invalid choice %q for proposal %s; give numbers from 1 to %d (as in 1,3), all, or none", choice, p.ID, len(p.Candidates))
}
