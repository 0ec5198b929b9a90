package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// StandaloneCall is a call of an agent outside a lane's process: a proposal, a plan, gardening or conflict resolution.
type StandaloneCall struct {
	// Request needs no AgentModel and no FilePrefix, which are set for each attempt. Request.Dir is created if missing.
	Request Request
	Brief   []byte
	// CheckBudget returns an error if agentModel must not be called. It runs before each attempt.
	CheckBudget func(agentModel config.AgentModel) error
	// RecordIntent stores request before the agent starts, so that a crash loses no usage.
	// removeIntent is called after RecordCall.
	RecordIntent func(request Request) (removeIntent func(), err error)
	// ParseAnswer consumes the outcome of an attempt that did not fail. It returns a failure if the answer is invalid.
	ParseAnswer func(outcome agent.Outcome) (failure ledger.Failure, detail string)
	// RecordCall stores each finished attempt.
	RecordCall func(call ledger.AuxiliaryCall) error
}

// CallError reports a standalone call that gave no valid answer.
type CallError struct{ ledger.AuxiliaryCall }

func (e CallError) Error() string {
	message := fmt.Sprintf("the %s call failed (%s): %s", e.Role, e.Failure, e.Detail)
	for _, denial := range e.Denials {
		message += "; " + denial.DescribeRemedy()
	}
	return message
}

// RunStandaloneCall runs call in workspace. It switches to a fallback agent at a usage limit, and repeats the call
// once if the answer is invalid. It never waits for the provider: if every agent is at its limit, the [CallError]
// contains the reset time. max_time, max_tokens and max_cost apply to the sum of the attempts.
func RunStandaloneCall(ctx context.Context, workspace Workspace, call StandaloneCall) error {
	env, closeEnvironment, err := workspace.openEnvironment(call.Request.Settings)
	if err != nil {
		return err
	}
	defer closeEnvironment()
	controller := &contextController{ctx: ctx, settings: call.Request.Settings}
	last, err := RetryCall(&standaloneCaller{call: call, env: env, controller: controller, executor: workspace.newExecutor(controller)})
	if err == nil && last.Failure != "" {
		return CallError{AuxiliaryCall: last}
	}
	return err
}

// standaloneCaller is the [Caller] of a [StandaloneCall].
type standaloneCaller struct {
	call       StandaloneCall
	env        Environment
	controller *contextController
	executor   *Executor
}

func (c *standaloneCaller) SelectAgent(int) (config.AgentModel, error) {
	request := c.call.Request
	agentModel, usageLimit, err := FindAvailableAgent(request.Settings.AgentCandidates(string(request.Role)))
	if err != nil {
		return agentModel, err
	}
	if usageLimit != nil {
		detail := fmt.Sprintf("%s; try again after %s", usageLimit.Detail, usageLimit.Until.Local().Format("Mon 15:04:05"))
		return agentModel, c.newCallError(ledger.FailureUsageLimit, detail)
	}
	if limit := ledger.ExceededLimit(request.Settings.Limits, c.executor.Clock.Elapsed(), c.controller.usage); limit != "" {
		return agentModel, c.newCallError(ledger.FailureBudget, newLimitError(limit, request.Settings).Error())
	}
	return agentModel, c.call.CheckBudget(agentModel)
}

func (c *standaloneCaller) newCallError(failure ledger.Failure, detail string) CallError {
	return CallError{AuxiliaryCall: ledger.AuxiliaryCall{Role: c.call.Request.Role, Failure: failure, Detail: detail}}
}

func (c *standaloneCaller) RunAttempt(agentModel config.AgentModel) (Attempt, error) {
	startedAt := time.Now().UTC()
	request := c.call.Request
	request.AgentModel = agentModel
	request.FilePrefix = fmt.Sprintf("%s-%d", request.Role, startedAt.UnixNano())
	if err := os.MkdirAll(string(request.Dir), 0o700); err != nil {
		return Attempt{}, err
	}
	removeIntent, err := c.call.RecordIntent(request)
	if err != nil {
		return Attempt{}, err
	}
	defer removeIntent()
	if err := request.WriteBrief(c.call.Brief); err != nil {
		return Attempt{}, err
	}
	result, runErr := c.executor.RunAgent(c.env, request)
	c.controller.usage = c.controller.usage.Add(result.Usage)
	finished := ledger.AuxiliaryCall{
		Role:       request.Role,
		AgentModel: agentModel,
		FilePrefix: request.FilePrefix,
		At:         startedAt,
		Usage:      result.Usage,
		Failure:    result.Failure,
		Detail:     result.Detail,
		Denials:    result.Denials,
	}
	if finished.Failure == "" {
		finished.Failure, finished.Detail = c.call.ParseAnswer(result.Outcome)
	}
	if _, ok := errors.AsType[*LimitError](runErr); ok {
		runErr = CallError{AuxiliaryCall: finished}
	}
	recordErr := c.call.RecordCall(finished)
	return Attempt{AuxiliaryCall: finished, ResetAt: result.ResetAt}, cmp.Or(recordErr, runErr, c.controller.ctx.Err())
}

// HandleProviderFailure continues only after a usage limit, when SelectAgent may find a fallback.
func (c *standaloneCaller) HandleProviderFailure(attempt Attempt, retryCount int) error {
	candidates := c.call.Request.Settings.AgentCandidates(string(attempt.Role))
	if attempt.Failure == ledger.FailureUsageLimit && retryCount <= len(candidates) {
		return nil
	}
	return CallError{AuxiliaryCall: attempt.AuxiliaryCall}
}

// PrepareSecondAttempt repeats only a call whose answer was malformed. A timeout is final, since a user or the crew is waiting.
func (c *standaloneCaller) PrepareSecondAttempt(attempt Attempt) bool {
	if attempt.Failure != ledger.FailureBadResult {
		return false
	}
	c.call.Brief = fmt.Appendf(slices.Clip(c.call.Brief), "\nAn earlier attempt failed: %s. End with the JSON object.\n", attempt.Detail)
	return true
}
