package ledger

import (
	"fmt"
	"slices"
	"testing"
)

func TestHasValidTarget_RejectsPatternsAndControlCharacters(t *testing.T) {
	for denial, expected := range map[Denial]bool{
		{Kind: DenialHost, Target: "localhost:5432"}:    true,
		{Kind: DenialHost, Target: "[::1]:5432"}:        true,
		{Kind: DenialHost, Target: "*.example.com"}:     false,
		{Kind: DenialTool, Target: "mcp__docs__lookup"}: true,
		{Kind: DenialTool, Target: "a,mcp__other"}:      false,
		{Kind: DenialTool, Target: "--flag"}:            false,
		{Kind: DenialVariable, Target: "*"}:             false,
		{Kind: DenialWrite, Target: "/a b/$(c)"}:        true,
		{Kind: DenialWrite, Target: "/a\x1b[2K"}:        false,
		{Kind: DenialRead, Target: "~/.ssh"}:            false,
		{Kind: "unknown", Target: "a"}:                  false,
	} {
		if actual := denial.HasValidTarget(); actual != expected {
			t.Errorf("HasValidTarget(%s %q) = %v, expected %v", denial.Kind, denial.Target, actual, expected)
		}
	}
}

func TestApplyDenied_DeduplicatesAndBoundsEachKind(t *testing.T) {
	var denials []Denial
	for i := range 4 * MaxDenialsPerKind {
		denials = append(denials, Denial{Kind: DenialHost, Target: fmt.Sprintf("host%d", i/2)})
	}
	var lane LaneState
	lane.applyDenied(Event{Denials: append(denials, Denial{Kind: DenialTool, Target: "host0"})})
	lane.applyDenied(Event{Denials: denials})
	if len(lane.Denials) != MaxDenialsPerKind+1 {
		t.Errorf("record count = %d, expected %d", len(lane.Denials), MaxDenialsPerKind+1)
	}
}

func TestApplyDenialsAllowed_LeavesEarlierCopyUnchanged(t *testing.T) {
	denials := []Denial{{Kind: DenialHost, Target: "a"}, {Kind: DenialHost, Target: "b"}}
	var lane LaneState
	lane.applyDenied(Event{Denials: denials})
	earlier := lane
	lane.applyDenialsAllowed(denials[:1])
	if !slices.Equal(lane.ListDenials(DenialOpen), denials[1:]) || lane.Settings.Sandbox.AllowHosts.String() != "a" {
		t.Errorf("denials = %v and allow_hosts = %q, expected only a to be allowed", lane.Denials, lane.Settings.Sandbox.AllowHosts)
	}
	if !slices.Equal(earlier.ListDenials(DenialOpen), denials) {
		t.Errorf("earlier copy has %v, expected %v to be open", earlier.Denials, denials)
	}
}
