package status

import (
	"slices"
	"testing"
)

func TestParseChoice_ValidAndInvalidInput(t *testing.T) {
	proposal := Proposal{ID: "p1", Candidates: make([]Candidate, 3)}
	for choice, expected := range map[string][]int{"1,3": {0, 2}, "c，A": {0, 2}, "2 2": {1}, "All": {0, 1, 2}, "none": nil} {
		if actual, err := proposal.ParseChoice(choice); err != nil || !slices.Equal(actual, expected) {
			t.Errorf("ParseChoice(%q) = %v, %v; expected %v", choice, actual, err, expected)
		}
	}
	for _, choice := range []string{"", "4", "1,x", "none,1", "all,1,2"} {
		if actual, err := proposal.ParseChoice(choice); err == nil {
			t.Errorf("ParseChoice(%q) = %v, expected an error", choice, actual)
		}
	}
}
