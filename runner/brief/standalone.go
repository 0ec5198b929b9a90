package brief

import (
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/ledger"
)

// This file has the briefs of the agent calls that belong to no lane, and the JSON schemas of their answers.

const stringArraySchema = `{"type":"array","items":{"type":"string"}}`

// Lenses lists the design priorities from which competing drafts of a proposal are written.
func Lenses() []string { return []string{"smallest path", "architecture first", "risk first"} }

// ProposeInput is the input of [RenderPropose].
type ProposeInput struct {
	Goal, Rules string
	// Lens is one of [Lenses], or empty if only one draft is written.
	Lens string
	// Queued has the titles of the items that are already in the backlog.
	Queued []string
	// Earlier has the titles in the previous draft, and Feedback has the user's comments on that draft.
	Earlier, Feedback []string
	MaxItems          int
}

// RenderPropose renders the brief of a call that drafts backlog items for a goal.
func RenderPropose(input ProposeInput) []byte { return mustRender("propose", input) }

// ProposeSchema is the JSON schema of the answer to [RenderPropose].
const ProposeSchema = `{"type":"object","additionalProperties":false,"required":["items"],"properties":{"items":{"type":"array","items":` +
	`{"type":"object","additionalProperties":false,"required":["title","body"],"properties":{"title":{"type":"string"},"body":{"type":"string"}}}}}}`

// GardenInput is the input of [RenderGarden].
type GardenInput struct {
	// Redraft has the questions for which the user requested other options.
	Redraft []GardenQuestion
	// Questions has the open questions that may be stale.
	Questions []GardenQuestion
	// Defects has the titles of the open defects.
	Defects []string
}

// GardenQuestion is a question with its inbox ID and the goal of its lane.
type GardenQuestion struct {
	ID, Goal string
	ledger.QuestionRecord
}

// RenderGarden renders the brief of a call that redrafts questions and finds stale questions and fixed defects.
// The crew stores a fingerprint of the output, so a change to the template causes one more garden call.
func RenderGarden(input GardenInput) []byte { return mustRender("garden", input) }

const reasonArraySchema = `{"type":"array","items":{"type":"object","additionalProperties":false,"required":["id","why"],` +
	`"properties":{"id":{"type":"string"},"why":{"type":"string"}}}}`

// GardenSchema is the JSON schema of the answer to [RenderGarden].
const GardenSchema = `{"type":"object","additionalProperties":false,"required":["redrafts","stale","fixed"],` +
	`"properties":{"stale":` + reasonArraySchema + `,"fixed":` + reasonArraySchema +
	`,"redrafts":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["id","text","options","recommended"],"properties":{` +
	`"id":{"type":"string"},"text":{"type":"string"},"options":` + stringArraySchema + `,"recommended":{"type":"string"}}}}}}`

// RenderInit renders the brief of a call that drafts a repository's settings, starting from the detected commands.
func RenderInit(detected gate.Commands) []byte { return mustRender("init", detected) }

// InitSchema is the JSON schema of the answer to [RenderInit].
const InitSchema = `{"type":"object","additionalProperties":false,"required":["setup","verify","rules","items"],` +
	`"properties":{"setup":` + stringArraySchema + `,"verify":` + stringArraySchema +
	`,"rules":` + stringArraySchema + `,"items":` + stringArraySchema + `}}`

// RenderPlan renders the brief of a call that drafts the contract for goal.
func RenderPlan(goal string) []byte { return mustRender("plan", goal) }

// PlanSchema is the JSON schema of the answer to [RenderPlan].
const PlanSchema = `{"type":"object","additionalProperties":false,"required":["intent","scope","must_not","accept"],"properties":{` +
	`"intent":{"type":"string","enum":["bug","feature","refactor","explore","prototype"]},` +
	`"scope":` + stringArraySchema + `,"must_not":` + stringArraySchema + `,"accept":` + stringArraySchema + `}}`

// PlanReviewInput is the input of [RenderPlanReview].
type PlanReviewInput struct {
	// Item is the text of the backlog item, and Rules is the repository's rules.
	Item, Rules string
	// The remaining fields are the drafted contract.
	Intent                 string
	Scope, MustNot, Accept []string
}

// RenderPlanReview renders the brief of a call that checks whether a backlog item authorises a drafted contract.
func RenderPlanReview(input PlanReviewInput) []byte { return mustRender("plan_review", input) }
