package brief

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"text/template"
	"text/template/parse"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/ledger"
)

// TestTemplates_RenderEveryBranch checks the Go field names in the templates, which the compiler does not.
// A missing field fails the rendering, and a branch that no input reaches fails the test. Both outcomes of
// every condition are required, so every operand of the short-circuiting "and" and "or" is evaluated.
func TestTemplates_RenderEveryBranch(t *testing.T) {
	templates := parseTemplates()
	markers := instrumentTemplates(templates)
	original := loadTemplates
	loadTemplates = func() *template.Template { return templates }
	t.Cleanup(func() { loadTemplates = original })

	output := bytes.Join(slices.Concat(renderStandaloneBriefs(), renderLaneBriefs(t)), nil)
	for _, marker := range markers {
		if !bytes.Contains(output, []byte(marker)) {
			t.Errorf("no test input reaches %s", marker)
		}
	}
	for _, artifact := range []string{"<no value>", "<nil>", "%!"} {
		if bytes.Contains(output, []byte(artifact)) {
			t.Errorf("a brief contains %q", artifact)
		}
	}
}

// instrumentTemplates makes each branch of templates print a unique marker, and returns the markers.
func instrumentTemplates(templates *template.Template) (markers []string) {
	for _, tmpl := range templates.Templates() {
		// contract.md.tmpl consists of definitions, and its own body is empty.
		if tmpl.Tree == nil || parse.IsEmptyTree(tmpl.Root) {
			continue
		}
		markers = append(markers, instrumentList(tmpl.Tree, tmpl.Root, "template "+tmpl.Name())...)
	}
	return markers
}

func instrumentList(tree *parse.Tree, list *parse.ListNode, label string) []string {
	marker := "[" + label + "]"
	markers := []string{marker}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		default:
			continue
		}
		location, _ := tree.ErrorContext(branch.Pipe)
		condition := fmt.Sprintf("%s {{%s}}", location, branch.Pipe)
		markers = append(markers, instrumentList(tree, branch.List, condition+" true")...)
		// An empty range evaluates nothing more, and a struct such as Settings is never false.
		canBeFalse := branch.NodeType != parse.NodeRange && branch.Pipe.String() != ".Lane.Settings"
		if branch.ElseList == nil && canBeFalse {
			branch.ElseList = &parse.ListNode{NodeType: parse.NodeList}
		}
		if branch.ElseList != nil {
			markers = append(markers, instrumentList(tree, branch.ElseList, condition+" false")...)
		}
	}
	list.Nodes = append(list.Nodes, &parse.TextNode{NodeType: parse.NodeText, Text: []byte(marker)})
	return markers
}

func renderStandaloneBriefs() [][]byte {
	list := []string{"a", "b"}
	question := GardenQuestion{ID: "1.2", Goal: "goal"}
	question.Options = list
	questionWithFeedback := question
	questionWithFeedback.Reply.Text = "feedback"

	briefs := [][]byte{
		RenderPlan("goal"),
		RenderFollowUp(nil, "problem"),
		RenderResolve("goal", "main", "abc", "subject", list),
		RenderInit(gate.Commands{}),
		RenderInit(gate.Commands{Setup: list, Verify: list}),
		RenderPlanReview(PlanReviewInput{}),
		RenderPlanReview(PlanReviewInput{Rules: "rules", Scope: list, MustNot: list, Accept: list}),
		RenderGarden(GardenInput{}),
		RenderGarden(GardenInput{Redraft: []GardenQuestion{question, questionWithFeedback}, Questions: []GardenQuestion{question}, Defects: list}),
		RenderPropose(ProposeInput{}),
	}
	for _, lens := range Lenses() {
		briefs = append(briefs, RenderPropose(ProposeInput{Rules: "rules", Lens: lens, Queued: list, Earlier: list, Feedback: list}))
	}
	return briefs
}

// renderLaneBriefs renders the three briefs of a lane for each of [newLaneVariants], with and without optional data.
func renderLaneBriefs(t *testing.T) (briefs [][]byte) {
	t.Helper()
	iteration := &ledger.Iteration{}
	commits := []ledger.IterationSummary{{}, {Flags: []ledger.Flag{ledger.FlagEditsCI}, Metric: new(1.5)}}
	add := func(name string, data any) {
		output, err := render(name, data)
		if err != nil {
			t.Fatal(err)
		}
		briefs = append(briefs, output)
	}
	for _, lane := range newLaneVariants() {
		contract := contractData{Lane: lane, Goal: "goal"}
		for _, data := range []iterationData{
			{Next: "next", Notes: "notes", Interrupted: iteration, Shelved: iteration},
			{State: "state", MissingEvidence: []string{"missing"}, CheckOutputs: []checkOutput{{}}},
			{RequestedChanges: "changes"},
			{Repair: iteration},
			{Repair: iteration, IsLastRepair: true},
		} {
			data.contractData = contract
			add("work", data)
		}
		add("review", reviewData{contractData: contract, Commits: commits})
		add("progress", reviewData{contractData: contract, IsDiffTruncated: true})
	}
	return briefs
}

func newLaneVariants() []*ledger.LaneState {
	list := config.List{"a", "b"}
	checks := []ledger.Check{{Passed: true}, {}}
	newLane := func(contract config.Contract) *ledger.LaneState {
		lane := &ledger.LaneState{}
		lane.Settings.Contract = contract
		return lane
	}

	full := newLane(config.Contract{
		Intent: config.IntentFeature, Check: "check", Metric: "metric", Minimize: true, MaxNewFiles: new(0),
		Scope: list, Protect: list, HighRisk: list, MustNot: list, Accept: list,
		Require: map[string]*config.Document{"changelog": {}, "adr": {When: config.List{config.WhenHighRisk}}},
	})
	full.Settings.StopWhen = "condition"
	full.Settings.Verify = list
	full.Settings.CommitMessage = "conventional"
	full.Settings.Sandbox.Enabled = true
	full.Sandbox.Layers = []string{"network"}
	full.Rules = "rules"
	full.BaselineFailures = list[:1]
	full.BaseMetric = new(2.5)
	full.Checks = checks
	full.Head = "abc"
	full.Evidence = ledger.Evidence{Commit: full.Head, Checks: checks, Missing: list, Flags: []ledger.Flag{ledger.FlagEditsCI, ledger.FlagAssumed}}
	full.Instructions = []ledger.Instruction{{Text: "instruction"}}
	full.AuxiliaryCalls = []ledger.AuxiliaryCall{{Role: ledger.RoleReview, Review: ledger.ReviewResult{Verdict: ledger.VerdictApprove}}}
	full.Denials = []ledger.DenialRecord{
		{Denial: ledger.Denial{Kind: ledger.DenialHost, Target: "denied.test"}, Status: ledger.DenialOpen},
		{Denial: ledger.Denial{Kind: ledger.DenialHost, Target: "allowed.test"}, Status: ledger.DenialAllowed},
	}
	full.Questions = []ledger.QuestionRecord{
		{Question: ledger.Question{Text: "open"}},
		{Question: ledger.Question{Text: "recommended", Options: list, Recommended: ledger.OptionLetter(0)}},
	}

	return []*ledger.LaneState{
		full,
		newLane(config.Contract{Intent: config.IntentBug}),
		newLane(config.Contract{Intent: config.IntentBug, Check: "check"}),
		newLane(config.Contract{Intent: config.IntentRefactor, Metric: "metric", Maximize: true}),
		newLane(config.Contract{Intent: config.IntentExplore}),
		{Head: "abc", InitialTree: "tree"},
		{InitialTree: "tree", LandingConflict: &ledger.LandingConflict{}},
		{InitialTree: "tree", LandingConflict: &ledger.LandingConflict{Files: list}},
	}
}
