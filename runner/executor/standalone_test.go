package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/store"
)

// Shell commands for a scripted agent that prints Claude Code's events.
const (
	printAnswer  = `echo '{"type":"result","subtype":"success","result":"","structured_output":{"ok":true},"total_cost_usd":0.5}'`
	printNothing = `echo '{"type":"result","subtype":"success","result":"no object","total_cost_usd":0.5}'`
	printUsage   = `echo '{"type":"assistant","message":{"id":"m1","content":[],"usage":{"input_tokens":900,"output_tokens":200}}}'`
	blockForever = "exec sleep 600"
)

func newTestWorkspace(t *testing.T) Workspace {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return NewCheckoutWorkspace(t.TempDir(), store.Dir(t.TempDir()))
}

func newScriptedAgent(script string) *config.Agent {
	return &config.Agent{Command: "/bin/sh", Args: config.List{"-c", script}, Format: "claude"}
}

func newAgentSettings(script string, limits config.Limits) config.Settings {
	return config.Settings{AgentModel: config.AgentModel{Agent: "primary"}, Agents: map[string]*config.Agent{"primary": newScriptedAgent(script)}, Limits: limits}
}

// runProposalCall runs a standalone call and returns the attempts that it recorded.
func runProposalCall(ctx context.Context, t *testing.T, workspace Workspace, settings config.Settings) ([]ledger.AuxiliaryCall, error) {
	t.Helper()
	var recorded []ledger.AuxiliaryCall
	openIntents := 0
	err := RunStandaloneCall(ctx, workspace, StandaloneCall{
		Request:     Request{Settings: settings, Role: ledger.RolePropose, Dir: workspace.logDir},
		Brief:       []byte("the brief\n"),
		CheckBudget: func(config.AgentModel) error { return nil },
		RecordIntent: func(Request) (func(), error) {
			openIntents++
			return func() { openIntents-- }, nil
		},
		ParseAnswer: func(outcome agent.Outcome) (ledger.Failure, string) {
			if outcome.Answer == nil {
				return ledger.FailureBadResult, "answer is missing"
			}
			return "", ""
		},
		RecordCall: func(call ledger.AuxiliaryCall) error {
			if openIntents != 1 {
				t.Errorf("%d intents exist while the call is recorded, expected 1", openIntents)
			}
			recorded = append(recorded, call)
			return nil
		},
	})
	return recorded, err
}

func TestRunStandaloneCall_AppliesLimits(t *testing.T) {
	const short = config.Duration(100 * time.Millisecond)
	tests := []struct {
		name     string
		script   string
		limits   config.Limits
		expected ledger.Failure
	}{
		{"idle_timeout", blockForever, config.Limits{IdleTimeout: short}, ledger.FailureIdleTimeout},
		{"iteration_timeout", blockForever, config.Limits{IterationTimeout: short}, ledger.FailureTimeout},
		{"max_time", blockForever, config.Limits{Time: short}, ledger.FailureTimeout},
		{"max_tokens", printUsage + "; " + blockForever, config.Limits{Tokens: 1000}, ledger.FailureBudget},
		{"max_cost forbids a second attempt", printNothing, config.Limits{Cost: 0.25}, ledger.FailureBudget},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			recorded, err := runProposalCall(t.Context(), t, newTestWorkspace(t), newAgentSettings(test.script, test.limits))
			if callErr, ok := errors.AsType[CallError](err); !ok || callErr.Failure != test.expected {
				t.Errorf("error = %v, expected a CallError with failure %s", err, test.expected)
			}
			if len(recorded) != 1 {
				t.Errorf("recorded %d attempts, expected 1", len(recorded))
			}
		})
	}
}

func TestRunStandaloneCall_RepeatsAfterInvalidAnswer(t *testing.T) {
	script := fmt.Sprintf("if grep -q 'answer is missing'; then %s; else %s; fi", printAnswer, printNothing)
	recorded, err := runProposalCall(t.Context(), t, newTestWorkspace(t), newAgentSettings(script, config.Limits{}))
	if err != nil || len(recorded) != 2 || recorded[0].Failure != ledger.FailureBadResult {
		t.Errorf("recorded %+v with error %v, expected a bad result and then a success", recorded, err)
	}
}

func TestRunStandaloneCall_AtUsageLimit(t *testing.T) {
	workspace := newTestWorkspace(t)
	if err := budget.RecordUsageLimit("primary", "limit reached", time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	settings := newAgentSettings(printAnswer, config.Limits{})
	recorded, err := runProposalCall(t.Context(), t, workspace, settings)
	if callErr, _ := errors.AsType[CallError](err); callErr.Failure != ledger.FailureUsageLimit || len(recorded) != 0 {
		t.Errorf("without a fallback: recorded %+v with error %v, expected a usage limit and no attempt", recorded, err)
	}
	settings.Fallback = config.List{"fallback"}
	settings.Agents["fallback"] = newScriptedAgent(printAnswer)
	recorded, err = runProposalCall(t.Context(), t, workspace, settings)
	if err != nil || len(recorded) != 1 || recorded[0].Agent != "fallback" {
		t.Errorf("with a fallback: recorded %+v with error %v, expected one call of the fallback", recorded, err)
	}
}

func TestRunStandaloneCall_CancelledContextIsRecorded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	recorded, err := runProposalCall(ctx, t, newTestWorkspace(t), newAgentSettings(blockForever, config.Limits{}))
	if !errors.Is(err, context.Canceled) || len(recorded) != 1 || recorded[0].Failure != ledger.FailureInterrupted {
		t.Errorf("recorded %+v with error %v, expected one interrupted attempt and context.Canceled", recorded, err)
	}
}

func TestRunSteps(t *testing.T) {
	tests := []struct {
		name     string
		settings config.Settings
		expected []string
	}{
		{"failed setup ends the run", config.Settings{Setup: config.List{"echo a; exit 3", "true"}, Verify: config.List{"true"}}, []string{"setup=true passed=false timedOut=false a"}},
		{"failed verify command does not", config.Settings{Verify: config.List{"echo a >&2; false", "echo b"}}, []string{"setup=false passed=false timedOut=false a", "setup=false passed=true timedOut=false b"}},
		{"iteration_timeout applies", config.Settings{Verify: config.List{blockForever}, Limits: config.Limits{IterationTimeout: 1}}, []string{"setup=false passed=false timedOut=true "}},
		{"max_time does not apply", config.Settings{Verify: config.List{"true"}, Limits: config.Limits{Time: 1}}, []string{"setup=false passed=true timedOut=false "}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			steps, err := RunSteps(t.Context(), newTestWorkspace(t), test.settings, func(string) {})
			var actual []string
			for _, step := range steps {
				actual = append(actual, fmt.Sprintf("setup=%t passed=%t timedOut=%t %s", step.Setup, step.Passed, step.TimedOut, strings.TrimSpace(step.Output)))
			}
			if err != nil || !slices.Equal(actual, test.expected) {
				t.Errorf("RunSteps = %q, %v; expected %q", actual, err, test.expected)
			}
		})
	}
}

func TestRunSteps_TerminatesBackgroundProcesses(t *testing.T) {
	settings := config.Settings{Verify: config.List{"sleep 600 & echo $!"}}
	steps, err := RunSteps(t.Context(), newTestWorkspace(t), settings, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(steps[0].Output))
	if err != nil || proc.IsAlive(pid) {
		t.Errorf("background process %q is still alive (parse error: %v)", steps[0].Output, err)
	}
}

func TestNewEnvironment_InteractiveAllowsCredentialPrompts(t *testing.T) {
	const noPrompt = "GIT_TERMINAL_PROMPT=0"
	t.Setenv("GIT_DIR", os.TempDir())
	t.Setenv("GIT_TERMINAL_PROMPT", "1")
	for _, interactive := range []bool{false, true} {
		variables := NewEnvironment(EnvironmentOptions{Interactive: interactive}).Env
		if actual := slices.Contains(variables, noPrompt); actual == interactive {
			t.Errorf("Interactive=%t: contains %s = %t", interactive, noPrompt, actual)
		}
		if slices.Contains(variables, "GIT_DIR="+os.TempDir()) {
			t.Errorf("Interactive=%t: GIT_DIR is inherited", interactive)
		}
	}
}

func TestRequest_KeepsStoredJSONKeys(t *testing.T) {
	encoded, err := json.Marshal(Request{AgentModel: config.AgentModel{Agent: "claude", Model: "opus"}})
	if err != nil {
		t.Fatal(err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &fields); err != nil {
		t.Fatal(err)
	}
	expected := strings.Fields("Earlier Folder Hook Lane N ReadOnly Role Schema Session Settings Stem agent model")
	if actual := slices.Sorted(maps.Keys(fields)); !slices.Equal(actual, expected) {
		t.Errorf("keys = %v, expected %v", actual, expected)
	}
}
