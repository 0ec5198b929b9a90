package demo

import (
	"os"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// reviewAnswer is the structured answer of a review or a progress check.
type reviewAnswer struct {
	Verdict    ledger.Verdict `json:"verdict"`
	Notes      string         `json:"notes"`
	Acceptance []bool         `json:"acceptance,omitempty"`
}

func (a scriptedAgent) runRole(role ledger.Role) error {
	switch role {
	case ledger.RolePlan:
		return a.draftContract()
	case ledger.RolePropose:
		return a.proposeItems()
	case ledger.RoleResolve:
		return a.resolveConflicts()
	case ledger.RoleProgress:
		return a.checkProgress()
	case ledger.RoleReview:
		return a.reviewLane()
	default:
		return a.runIteration()
	}
}

// loadCurrentLane returns the lane in NIGHTLANE_LANE and its script, which is empty for a lane that the user added.
func loadCurrentLane() (status.Lane, laneScript, error) {
	script, err := loadScript()
	if err != nil {
		return status.Lane{}, laneScript{}, err
	}
	laneRunner, err := runner.Open(".")
	if err != nil {
		return status.Lane{}, laneScript{}, err
	}
	lane, err := laneRunner.FindLane(os.Getenv("NIGHTLANE_LANE"))
	if err != nil {
		return status.Lane{}, laneScript{}, err
	}
	if lane.Number() > len(script.Lanes) {
		return lane, laneScript{}, nil
	}
	return lane, script.Lanes[lane.Number()-1], nil
}

// runIteration runs the next turn of the current lane's script.
func (a scriptedAgent) runIteration() error {
	lane, script, err := loadCurrentLane()
	if err != nil {
		return err
	}
	turn := script.selectTurn(lane.Iterations).filterByAnswer(lane.Questions)
	if os.Getenv(interactiveVariable) != "true" {
		turn.Result.Question.Blocking = false
	}
	iteration := lane.LatestIteration().N
	// An answer reaches the agent as an instruction. If the user chose an option, the script follows it.
	followsChosenOption := slices.ContainsFunc(lane.Questions, func(question ledger.QuestionRecord) bool {
		return question.Reply.Letter != "" && question.LastAffectedIteration+1 == iteration
	})
	for _, instruction := range lane.Instructions {
		if instruction.DeliveredIteration == iteration && !followsChosenOption {
			const message = "Your instruction is in my brief. A real agent would follow it; I only follow my script."
			turn.Steps = slices.Insert(turn.Steps, 0, scriptStep{Message: message})
		}
	}
	return a.runTurn(turn)
}

// draftContract returns the same contract for every goal.
func (a scriptedAgent) draftContract() error {
	a.runStep(scriptStep{ReadPath: "tally"})
	return a.stream.writeResult(status.ContractDraft{
		Intent:  config.IntentFeature,
		Scope:   []string{"tally", "lib/**", "test.sh", "README.md"},
		MustNot: []string{"Change the format of expenses.csv"},
		Accept:  []string{"The goal has a test", "The README describes it"},
	})
}

// proposeItems returns the same backlog items for every goal.
func (a scriptedAgent) proposeItems() error {
	a.runStep(scriptStep{ReadPath: "README.md"})
	const body = "The demo's script proposes this item for any goal, and changes no file for it."
	return a.stream.writeResult(map[string][]status.Candidate{"items": {
		{Title: "Export the totals as CSV", Body: body},
		{Title: "Reject invalid dates", Body: body},
	}})
}

// checkProgress always lets the lane continue.
func (a scriptedAgent) checkProgress() error {
	a.runStep(scriptStep{ReadPath: "test.sh"})
	return a.stream.writeResult(reviewAnswer{Verdict: ledger.VerdictContinue, Notes: "Each commit contributes to the goal."})
}

// reviewLane approves the current lane only if it has completed its script.
func (a scriptedAgent) reviewLane() error {
	lane, script, err := loadCurrentLane()
	if err != nil {
		return err
	}
	a.runStep(scriptStep{ReadPath: "test.sh"})
	if !lane.LastFinished().Result.Done {
		return a.stream.writeResult(reviewAnswer{
			Verdict: ledger.VerdictRequestChanges,
			Notes:   "The lane stopped before its work was complete.",
		})
	}
	answer := reviewAnswer{
		Verdict:    ledger.VerdictApprove,
		Notes:      script.ReviewNotes,
		Acceptance: slices.Repeat([]bool{true}, len(lane.Settings.Accept)),
	}
	if script.ReviewNotes != "" {
		answer.Verdict = ledger.VerdictApproveWithNotes
	}
	return a.stream.writeResult(answer)
}

// conflictMarkerPattern matches the conflict markers in a file, and the base section of a diff3-style conflict.
var conflictMarkerPattern = text.LazyRegexp(`(?m)^(?:<{7} .*|>{7} .*|(?:\|{7} (?s:.*?)\n)?={7})\n`)

// resolveConflicts resolves every conflict in the current directory by keeping both sides.
func (a scriptedAgent) resolveConflicts() error {
	files, err := git.New(".").Output("grep", "--files-with-matches", "^<<<<<<< ")
	if err != nil {
		return err
	}
	turn := turnScript{Result: ledger.Result{Success: true, Summary: "Kept the lines of both sides"}}
	for file := range strings.SplitSeq(files, "\n") {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		resolved := conflictMarkerPattern().ReplaceAllString(string(content), "")
		turn.Steps = append(turn.Steps, scriptStep{WritePath: file, NewText: resolved})
	}
	return a.runTurn(turn)
}
