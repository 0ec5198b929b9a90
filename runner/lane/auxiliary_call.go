package lane

import (
	"fmt"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

// auxiliaryCaller makes a lane's agent calls that are not iterations.
type auxiliaryCaller struct {
	state     *ledger.LaneState
	dir       store.LaneDir
	recorder  *recorder
	scheduler *scheduler
	programs  *programRunner
	cleaner   *cleaner
}

// runAuxiliaryCall runs the agent named in call on callBrief, and appends its start and finish events to the ledger.
// parseOutcome runs before the finish event, and must set call.Failure and call.Detail.
func (a *auxiliaryCaller) runAuxiliaryCall(
	call *ledger.AuxiliaryCall, callBrief []byte, schema string, parseOutcome func(agent.Outcome),
) (agent.Outcome, error) {
	request := newAuxiliaryRequest(a.recorder, call)
	request.Schema = schema
	call.At = time.Now().UTC()
	if err := request.WriteBrief(callBrief); err != nil {
		return agent.Outcome{}, err
	}
	if err := a.recorder.recordEvent(ledger.Event{Type: ledger.EventAuxiliaryCallStarted, AuxiliaryCall: new(*call)}); err != nil {
		return agent.Outcome{}, err
	}
	result, runErr := a.programs.runAgent(request)
	call.Usage = result.Usage
	call.Session = result.Session
	parseOutcome(result.Outcome)
	if err := a.recorder.recordEvent(ledger.Event{Type: ledger.EventAuxiliaryCallFinished, AuxiliaryCall: call}); err != nil {
		return result.Outcome, err
	}
	return result.Outcome, runErr
}

// requestMissingResult makes one follow-up call that asks the agent of it for the result that it omitted.
func (a *auxiliaryCaller) requestMissingResult(it *ledger.Iteration) error {
	call := ledger.AuxiliaryCall{
		Role:           it.Role,
		AgentModel:     config.AgentModel{Agent: it.Agent, Model: it.Model},
		ResumedSession: findResumableSession(a.state.Settings, it),
		FilePrefix:     store.IterationFilePrefix(it.N) + ".again",
		AfterIteration: it.N,
	}
	// A new conversation needs the iteration's brief as context.
	var iterationBrief []byte
	if call.ResumedSession == "" {
		iterationBrief, _ = os.ReadFile(a.dir.BriefPath(it.N))
	}
	followUp := brief.RenderFollowUp(iterationBrief, it.Detail)
	outcome, err := a.runAuxiliaryCall(&call, followUp, selectResultSchema(a.state.Settings), func(outcome agent.Outcome) {
		_, call.Failure, call.Detail = outcome.ParseResult()
	})
	// If the CLI refused only the follow-up's command line, the iteration keeps its original failure.
	if call.Failure != ledger.FailureConfig || err != nil {
		it.Result, it.Failure, it.Detail = outcome.ParseResult()
	}
	return err
}

// reviewRequest describes a call in which a read-only agent gives a verdict on the lane's head commit.
type reviewRequest struct {
	role   ledger.Role
	brief  []byte
	schema string
	// verdicts are the valid answers.
	verdicts []ledger.Verdict
}

// requestReview obtains a verdict in a new conversation. It waits for the provider's limits, and repeats the call
// once after an invalid answer. If there is no verdict, the returned call has the last failure.
func (a *auxiliaryCaller) requestReview(request reviewRequest) (ledger.AuxiliaryCall, error) {
	return executor.RetryCall(reviewAttempts{auxiliaryCaller: a, request: request})
}

// reviewAttempts is the [executor.Caller] of one [reviewRequest].
type reviewAttempts struct {
	*auxiliaryCaller
	request reviewRequest
}

func (r reviewAttempts) SelectAgent(retryCount int) (config.AgentModel, error) {
	agentModel, err := r.scheduler.waitForAgent(r.request.role)
	if err != nil {
		return agentModel, err
	}
	if err := r.scheduler.checkSpending(); err != nil {
		return agentModel, err
	}
	// A stopping lane makes the first attempt, but does not retry after the provider has failed.
	if r.state.Stopping && retryCount > 0 {
		return agentModel, newStopError(policy.NewRequestedStop(r.state))
	}
	return agentModel, nil
}

func (r reviewAttempts) RunAttempt(agentModel config.AgentModel) (executor.Attempt, error) {
	call := ledger.AuxiliaryCall{
		Role:           r.request.role,
		AgentModel:     agentModel,
		FilePrefix:     fmt.Sprintf("%s-%d", r.request.role, len(r.state.AuxiliaryCalls)+1),
		Commit:         r.state.Head,
		AfterIteration: len(r.state.Iterations),
	}
	outcome, err := r.runAuxiliaryCall(&call, r.request.brief, r.request.schema, func(outcome agent.Outcome) {
		call.Review, call.Failure, call.Detail = outcome.ParseReview(r.request.verdicts...)
	})
	// Without the sandbox, only the CLI's read-only mode prevented writes to the worktree.
	err = r.cleaner.resetAfterCommands(call.AfterIteration, call.At, err)
	return executor.Attempt{AuxiliaryCall: call, ResetAt: outcome.ResetAt}, err
}

func (r reviewAttempts) HandleProviderFailure(attempt executor.Attempt, retryCount int) error {
	switch {
	case attempt.Failure.RequiresUserAction():
		return r.scheduler.handleUnusableAgent(attempt.Role, attempt.Agent, attempt.Failure, attempt.Detail)
	case attempt.Failure == ledger.FailureUsageLimit:
		// SelectAgent chooses a fallback or waits for the reset.
		return nil
	default:
		return r.scheduler.waitForProvider(budget.RetryAt(attempt.ResetAt, retryCount), attempt.Failure, attempt.Detail)
	}
}

func (reviewAttempts) PrepareSecondAttempt(executor.Attempt) bool { return true }
