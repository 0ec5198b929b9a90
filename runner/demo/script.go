package demo

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/nightlane/nightlane/runner/ledger"
)

//go:embed night.yaml
var scriptYAML []byte

// demoScript contains the demo's project and everything that the agent does to it.
type demoScript struct {
	// InitialFiles maps each path in the first commit to its content.
	InitialFiles map[string]string `json:"initial_files"`
	// ConcurrentChanges are the files that are committed to main after the lanes have started.
	ConcurrentChanges map[string]string `json:"concurrent_changes"`
	// Lanes are started in order, so lane number n uses Lanes[n-1].
	Lanes []laneScript `json:"lanes"`
}

// laneScript contains one lane's goal and a turn for each of its iterations.
type laneScript struct {
	Goal string `json:"goal"`
	// Accept are the lane's acceptance items.
	Accept []string `json:"accept"`
	// ReviewNotes are the notes that the reviewer adds to its approval.
	ReviewNotes string       `json:"review_notes"`
	Turns       []turnScript `json:"turns"`
}

// turnScript is one agent call.
type turnScript struct {
	Steps  []scriptStep  `json:"steps"`
	Result ledger.Result `json:"result"`
}

// scriptStep is one action of the agent. Exactly one of Reasoning, Message, ReadPath, WritePath, EditPath and Command is set.
type scriptStep struct {
	Reasoning string `json:"reasoning"`
	Message   string `json:"message"`
	ReadPath  string `json:"read"`
	// WritePath is the file whose content becomes NewText.
	WritePath string `json:"write"`
	// EditPath is the file in which NewText replaces OldText.
	EditPath string `json:"edit"`
	OldText  string `json:"old"`
	NewText  string `json:"new"`
	// Command is a shell command, which is really executed.
	Command string `json:"run"`
	// Option, if set, limits the step to that answer to the lane's question.
	Option string `json:"option"`
}

// loadScript decodes night.yaml. It converts the YAML to JSON first, so that the keys of
// a result are the JSON tags of [ledger.Result] and do not depend on its Go field names.
func loadScript() (script demoScript, err error) {
	var document map[string]any
	if err := yaml.Unmarshal(scriptYAML, &document); err != nil {
		return script, fmt.Errorf("parse demo script: %w", err)
	}
	data, err := json.Marshal(document)
	if err != nil {
		return script, fmt.Errorf("convert demo script to JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&script); err != nil {
		return script, fmt.Errorf("decode demo script: %w", err)
	}
	return script, nil
}

// selectTurn returns the turn that follows the finished iterations. An interrupted turn
// runs again. After a kill, the script returns to the first turn whose work was rolled back.
func (s laneScript) selectTurn(finished []ledger.IterationSummary) turnScript {
	// rollbackIndex is the first turn whose work is uncommitted.
	index, rollbackIndex := 0, 0
	for _, iteration := range finished {
		switch {
		case iteration.Outcome == ledger.OutcomeRepairing:
			index++
		case iteration.Failure == "" || iteration.Failure == ledger.FailureAgent:
			index++
			rollbackIndex = index
		case !iteration.Outcome.RetainsChanges():
			index = rollbackIndex
		}
	}
	if index < len(s.Turns) {
		return s.Turns[index]
	}
	return turnScript{
		Steps:  []scriptStep{{Message: "I am the demo's scripted agent, and my script has no more steps for this lane."}},
		Result: ledger.Result{Success: true, Done: true, Summary: "Nothing more is scripted"},
	}
}

// filterByAnswer returns t without the steps for other options than the answer
// to the latest of questions. An unanswered question uses its recommended option.
func (t turnScript) filterByAnswer(questions []ledger.QuestionRecord) turnScript {
	var option string
	if len(questions) > 0 {
		latest := questions[len(questions)-1]
		option = cmp.Or(latest.Reply.Letter, latest.Recommended)
	}
	t.Steps = slices.DeleteFunc(slices.Clone(t.Steps), func(step scriptStep) bool { return step.Option != "" && step.Option != option })
	return t
}
