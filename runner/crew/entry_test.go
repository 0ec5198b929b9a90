package crew

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

func TestBuildEntries_DerivesStatus(t *testing.T) {
	chain := formatChecklist("a", "b (after: a)")
	for name, tc := range map[string]struct {
		markdown   string
		lanes      []status.Lane
		rejections map[string]string
		expected   string
	}{
		"no lanes":                {markdown: chain, expected: "ready waiting"},
		"active predecessor":      {markdown: chain, lanes: []status.Lane{newLane("a", ledger.StateRunning)}, expected: "working waiting"},
		"asking predecessor":      {markdown: chain, lanes: []status.Lane{newLane("a", ledger.StateAsking)}, expected: "asking waiting"},
		"failed predecessor":      {markdown: chain, lanes: []status.Lane{newLane("a", ledger.StateFailed)}, expected: "stuck blocked"},
		"goal met":                {markdown: chain, lanes: []status.Lane{newLane("a", ledger.StateDone, withGoalMet)}, expected: "done ready<a"},
		"done without goal":       {markdown: chain, lanes: []status.Lane{newLane("a", ledger.StateDone)}, expected: "done blocked"},
		"landed predecessor":      {markdown: chain, lanes: []status.Lane{newLane("a", ledger.StateDone, withLandedCommit)}, expected: "landed ready<a"},
		"rejected predecessor":    {markdown: chain, rejections: map[string]string{parseEntry("a").fingerprint: "no"}, expected: "stuck blocked"},
		"checked despite failure": {markdown: "- [x] a\n- [ ] b (after: a)", lanes: []status.Lane{newLane("a", ledger.StateFailed)}, expected: "landed ready"},
		"dependency cycle":        {markdown: formatChecklist("a (after: b)", "b (after: a)", "c (after: c)"), expected: "blocked blocked blocked"},
		"invalid items":           {markdown: formatChecklist("a", "a", "b (after: x)", "c (max_cots: 1)"), expected: "ready blocked blocked blocked"},
	} {
		var statuses []string
		for _, entry := range parseEntries(tc.markdown, tc.lanes, tc.rejections) {
			description := string(entry.Status)
			for _, dependency := range entry.dependencies {
				description += "<" + dependency.ID
			}
			statuses = append(statuses, description)
		}
		assertEqual(t, name, strings.Join(statuses, " "), tc.expected)
	}
}

func TestFingerprintItem_MatchesStoredValues(t *testing.T) {
	entry := parseEntry("Parse dates (agent: codex)\n  Weeks too.")
	assertEqual(t, "fingerprint", entry.fingerprint, "fc6b39057553b908")
}

func TestScopesOverlap_ComparesLiteralPrefixes(t *testing.T) {
	for globs, expected := range map[[2]string]bool{
		{"src/**", "src/deep/*.go"}: true,
		{"**/*.go", "docs"}:         true,
		{"src", "src/"}:             true,
		{"src", "src2"}:             false,
		{"src/a/**", "src/b/**"}:    false,
	} {
		assertEqual(t, fmt.Sprint(globs), scopesOverlap(globs[:1], globs[1:]), expected)
	}
}

func TestMergeDraft_NeverLoosensUserContract(t *testing.T) {
	draft := status.ContractDraft{Intent: "bug", Scope: []string{"**"}, MustNot: []string{"drafted"}, Accept: []string{"drafted"}}
	assertEqual(t, "overrides without a user contract", fmt.Sprint(mergeDraft(draft, config.Contract{}, nil)),
		"[{intent [bug]} {scope [**]} {must_not [drafted]} {accept [drafted]}]")

	contract := config.Contract{Scope: config.List{"src"}, MustNot: config.List{"user"}, Accept: config.List{"user"}}
	itemOverrides := []config.Override{{Key: "intent", Values: []string{"refactor"}}}
	assertEqual(t, "overrides with a user contract", fmt.Sprint(mergeDraft(draft, contract, itemOverrides)),
		"[{must_not [user drafted]} {accept [user drafted]}]")
}
