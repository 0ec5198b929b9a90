package executor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/transcript"
)

// laneVariable is the environment variable that contains the lane's ID.
const laneVariable = "NIGHTLANE_LANE"

// overageDetail describes a call that was terminated because its subscription started to bill overage.
const overageDetail = "the subscription has started to bill overage; to continue at that price, set allow_overage in your user config"

// AgentResult is the result of [Executor.RunAgent].
type AgentResult struct {
	agent.Outcome
	// SkippedLines counts the lines of output that were not events.
	SkippedLines int
	// Denials are the accesses that the sandbox or the CLI denied during the call.
	Denials []ledger.Denial
	// SettingsChanges are the agent CLIs' settings files that changed during the call.
	SettingsChanges []sandbox.SettingsChange
}

// RunAgent runs the agent of request in env, on the brief that [Request.WriteBrief] has written.
// If a [LimitError] or an error from [Controller.Wait] terminates the agent, the result still contains its usage.
func (e *Executor) RunAgent(env Environment, request Request) (AgentResult, error) {
	call, err := openAgentCall(request, env.layout.Checkout)
	if err != nil {
		return AgentResult{}, err
	}
	env = env.forAgent(request.Agent)
	if err := e.activatePrivateGit(env); err != nil {
		return AgentResult{}, errors.Join(err, call.closeFiles())
	}
	call.spec.Sandbox = env.buildPolicy(request.ReadOnly)
	settingsBackup := env.Sandbox.BackUpSettings()
	job, err := e.startJob(env, call.spec)
	if err != nil {
		detail := fmt.Sprintf("%s could not be started: %v", request.Agent, err)
		return AgentResult{Outcome: agent.Outcome{Failure: ledger.FailureConfig, Detail: detail}}, call.closeFiles()
	}
	status, abortErr := e.superviseJob(job, call)
	closeErr := call.closeFiles()
	result := AgentResult{Outcome: request.buildOutcome(call.parser, status.code), SettingsChanges: settingsBackup.ListChanges()}
	if err := errors.Join(closeErr, call.updateUsageLimit(result.Outcome)); err != nil {
		return result, err
	}
	result.Denials = env.findAgentDenials(call, result.Outcome)
	result.SkippedLines = call.transcript.Status().SkippedLines
	if status.abortReason != "" {
		result.Failure = status.abortReason
		result.Detail = describeAbort(status.abortReason, abortErr, e.Controller.Settings().Limits)
	}
	return result, abortErr
}

// describeAbort explains why an agent was terminated. abortErr is the error that caused the termination, if any.
func describeAbort(reason ledger.Failure, abortErr error, limits config.Limits) string {
	switch {
	case abortErr != nil:
		return abortErr.Error()
	case reason == ledger.FailureUsageLimit:
		return overageDetail
	case reason == ledger.FailureIdleTimeout:
		return fmt.Sprintf("the agent was silent for %s (idle_timeout)", limits.IdleTimeout)
	case reason == ledger.FailureTimeout:
		return fmt.Sprintf("the agent did not finish within %s (iteration_timeout)", limits.IterationTimeout)
	}
	return "interrupted by a new instruction from the user"
}

// agentCall contains the command line and the open files of one call.
type agentCall struct {
	request    Request
	spec       proc.Spec
	parser     agent.Parser
	transcript *transcript.Writer
	stderr     *store.Log
	startedAt  time.Time
	// wasClosed is set if the closing event had arrived at the previous check.
	// closedAt is then the reading of the executor's clock when that event was first seen.
	wasClosed bool
	closedAt  time.Duration
}

// openAgentCall builds the command line for request and opens its files. checkout is the user's working tree.
// The caller must call closeFiles.
func openAgentCall(request Request, checkout string) (*agentCall, error) {
	adapter, err := request.Adapter()
	if err != nil {
		return nil, err
	}
	program := request.Settings.AgentProgram(request.Agent)
	command, err := adapter.Command(agent.Call{
		Model:        request.Model,
		ReadOnly:     request.ReadOnly,
		Session:      request.Session,
		Sandboxed:    request.Settings.Sandbox.Enabled,
		Args:         program.Args,
		AllowedTools: request.Settings.Sandbox.AllowTools,
		Checkout:     checkout,
		Schema:       request.Schema,
		Hook:         request.Hook,
		TempDir:      string(request.Dir),
	})
	if err != nil {
		return nil, err
	}
	stdin, err := os.Open(request.filePath(store.BriefSuffix))
	if err != nil {
		return nil, err
	}
	call := &agentCall{
		request:   request,
		parser:    adapter.NewParser(),
		stderr:    store.NewLog(request.filePath(store.StderrSuffix)),
		startedAt: time.Now(),
	}
	call.transcript, err = transcript.Create(request.filePath(store.TranscriptSuffix), call.parser)
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	_, _ = call.transcript.Write([]byte(command.Preamble))
	callVariables := []string{
		laneVariable + "=" + request.Lane,
		"NIGHTLANE_ITERATION=" + strconv.Itoa(request.Iteration),
		"NIGHTLANE_ROLE=" + string(request.Role),
	}
	call.spec = proc.Spec{
		Argv:   slices.Concat(command.Wrapper, []string{program.Command}, command.Args),
		Env:    slices.Concat(command.Env, callVariables),
		Stdin:  stdin,
		Stdout: call.transcript,
		Stderr: io.MultiWriter(call.stderr, call.transcript.StderrWriter(command.ParseStderr)),
		PTY:    true,
	}
	return call, nil
}

func (c *agentCall) closeFiles() error {
	return errors.Join(c.transcript.Close(), c.stderr.Close(), c.spec.Stdin.Close())
}

// updateUsageLimit records or clears the agent's usage limit, which the lanes of all repositories share.
func (c *agentCall) updateUsageLimit(outcome agent.Outcome) error {
	switch {
	case outcome.Failure == ledger.FailureUsageLimit:
		return budget.RecordUsageLimit(c.request.Agent, outcome.Detail, outcome.ResetAt)
	case outcome.Overage && !c.request.Settings.AllowOverage:
		return budget.RecordUsageLimit(c.request.Agent, overageDetail, outcome.ResetAt)
	case outcome.Failure == "":
		budget.ClearUsageLimit(c.request.Agent, c.startedAt)
	}
	return nil
}
