package lane

import (
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/hook"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// newIterationRequest returns the request for the agent call of it.
func newIterationRequest(r *recorder, it *ledger.Iteration) executor.Request {
	request := newRequest(r, it.ResumedSession)
	request.Role = it.Role
	request.AgentModel = config.AgentModel{Agent: it.Agent, Model: it.Model}
	request.Iteration = it.N
	request.FilePrefix = store.IterationFilePrefix(it.N)
	request.Schema = selectResultSchema(r.state.Settings)
	request.Hook = hook.BuildCommand(r.state.Worktree, r.state.Settings.Contract)
	return request
}

// newAuxiliaryRequest returns the request for call, without a schema.
func newAuxiliaryRequest(r *recorder, call *ledger.AuxiliaryCall) executor.Request {
	request := newRequest(r, call.ResumedSession)
	request.Role = call.Role
	request.AgentModel = call.AgentModel
	request.Iteration = call.AfterIteration
	request.FilePrefix = call.FilePrefix
	request.ReadOnly = call.Role != ledger.RoleWork && call.Role != ledger.RoleRepair
	return request
}

// newRequest returns the fields that all requests of the lane share. session is the conversation to resume, or "".
func newRequest(r *recorder, session string) executor.Request {
	request := executor.Request{Settings: r.state.Settings, Lane: r.state.ID, Dir: store.Dir(r.dir), Session: session}
	if session != "" {
		request.SessionUsage = r.state.SessionUsage(session, r.history)
	}
	return request
}

// selectResultSchema returns the JSON schema of an iteration's result.
func selectResultSchema(settings config.Settings) string {
	if settings.RequiresConclusion() {
		return agent.ConclusionSchema()
	}
	return agent.ResultSchema
}

// findResumableSession returns the conversation of it if its agent can resume that, and otherwise "".
func findResumableSession(settings config.Settings, it *ledger.Iteration) string {
	adapter, ok := agent.ForSettings(settings, it.Agent)
	if !ok || !adapter.Capabilities().SupportsResume || it.Failure == ledger.FailureContextTooLong {
		return ""
	}
	return it.Session
}

// applyOutcome copies the outcome of the agent call to it.
func applyOutcome(it *ledger.Iteration, outcome agent.Outcome) {
	it.Session = outcome.Session
	it.Usage = outcome.Usage
	it.ResetAt = outcome.ResetAt
	it.Result, it.Failure, it.Detail = outcome.ParseResult()
}

// setFailure marks it as failed.
func setFailure(it *ledger.Iteration, failure ledger.Failure, detail string) {
	it.Failure = failure
	it.Detail = detail
}
