package panes

import (
	"strings"
	"testing"
)

func TestPalette_RanksNamesAboveLabels(t *testing.T) {
	commands := []Command{{Name: "pause", Hint: Hint{Label: "pause it, or resume it"}}, {Name: "page up"}, {Name: "resume all"}}
	for query, expected := range map[string]string{"": "pause,page up,resume all", "RESUME": "resume all,pause", "pgu": "page up", "page_up": "page up", "zz": ""} {
		var names []string
		for _, match := range (Palette{Commands: commands, Query: query}).Matches() {
			names = append(names, match.Str)
		}
		if actual := strings.Join(names, ","); actual != expected {
			t.Errorf("%q finds %q, expected %q", query, actual, expected)
		}
	}
}
