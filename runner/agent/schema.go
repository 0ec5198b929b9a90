package agent

import "strings"

// ResultSchema is the JSON schema of a [ledger.Result]. It uses the strict subset of
// JSON Schema: every property is required, and additional properties are not allowed.
const ResultSchema = `{"type":"object","additionalProperties":false,` +
	`"required":["success","summary","key_changes_made","key_learnings","done","next","state","commit_type","question"],"properties":{` +
	`"success":{"type":"boolean","description":"True if this iteration's work should be kept, or nothing needed changing. False rolls back every change."},` +
	`"summary":{"type":"string","description":"What this iteration did, or why it failed, in one line under 72 characters. It becomes the commit subject."},` +
	`"key_changes_made":{"type":"array","items":{"type":"string"},"description":"The changes that matter to a reviewer, one short sentence each."},` +
	`"key_learnings":{"type":"array","items":{"type":"string"},"description":"New facts that would save a later iteration time. Empty if there are none."},` +
	`"done":{"type":"boolean","description":"True only if the whole goal is now met."},` +
	`"next":{"type":"string","description":"What remains, starting with the next step. Empty when done."},` +
	`"state":{"type":"string","description":"Working memory, such as a plan or checklist, passed verbatim to the next iteration. At most 4000 bytes."},` +
	`"commit_type":{"type":"string","enum":` + commitTypeEnum + `,"description":"The Conventional Commits type of the change."},` +
	`"question":{"description":"A decision that only the user can make. Usually null.","anyOf":[{"type":"null"},` +
	`{"type":"object","additionalProperties":false,"required":["text","options","recommended","blocking"],"properties":{` +
	`"text":{"type":"string","description":"The question, clear to someone who has not followed the work."},` +
	`"options":{"type":"array","items":{"type":"string"},"description":"Two to four answers, without letters: they are shown as A, B and so on."},` +
	`"recommended":{"type":"string","description":"The letter of the option you would choose."},` +
	`"blocking":{"type":"boolean","description":"True only if no useful work is possible without the answer."}}}]}}}`

const commitTypeEnum = `["feat","fix","refactor","perf","test","docs","build","ci","style","chore","revert"]`

// ConclusionSchema returns [ResultSchema] with the additional properties of a lane whose evidence is a written conclusion.
func ConclusionSchema() string {
	schema := strings.Replace(ResultSchema, `"question"],`, `"question","conclusion","not_verified"],`, 1)
	return strings.TrimSuffix(schema, "}}") +
		`,"conclusion":{"type":"string","description":"When done: what you found, and what you recommend. Else empty."},` +
		`"not_verified":{"type":"string","description":"When done: what you did not or could not verify. Else empty."}}}`
}

const unrequestedProperty = `"unrequested":{"type":"array","items":{"type":"integer"},"description":"The numbers of the iterations whose commits the goal did not ask for."}`

// ReviewSchema is the JSON schema of a reviewer's [ledger.ReviewResult].
const ReviewSchema = `{"type":"object","additionalProperties":false,"required":["notes","acceptance","unrequested","verdict"],"properties":{` +
	`"notes":{"type":"string","description":"What you found, worst first, each with its file. For request_changes, exactly what must change."},` +
	`"acceptance":{"type":"array","items":{"type":"boolean"},"description":"For each acceptance item, in order, whether the code meets it."},` +
	unrequestedProperty + `,"verdict":{"type":"string","enum":["approve","approve_with_notes","request_changes","escalate"]}}}`

// ProgressSchema is the JSON schema of the [ledger.ReviewResult] of a progress check.
const ProgressSchema = `{"type":"object","additionalProperties":false,"required":["notes","unrequested","verdict"],"properties":{` +
	`"notes":{"type":"string","description":"Why, in a sentence or two that the user will read."},` +
	unrequestedProperty + `,"verdict":{"type":"string","enum":["continue","goal_met","no_progress"]}}}`
