package executor

import (
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

func TestCheckLimits(t *testing.T) {
	limited := config.Settings{Limits: config.Limits{
		Time:             config.Duration(8 * time.Hour),
		IterationTimeout: config.Duration(time.Hour),
		IdleTimeout:      config.Duration(10 * time.Minute),
		Tokens:           1000,
		Cost:             5,
	}}
	overageAllowed := limited
	overageAllowed.AllowOverage = true
	shortIdleTimeout := config.Settings{Limits: config.Limits{IdleTimeout: config.Duration(time.Second)}}
	runningAgent := func(state agentState) programState { return programState{agent: &state} }
	continueFor := func(d time.Duration) limitDecision { return limitDecision{recheckAfter: d} }
	abort := func(failure ledger.Failure, limit ledger.Reason) limitDecision {
		return limitDecision{terminate: true, failure: failure, exceededLimit: limit}
	}
	usageAtLimit := ledger.Usage{Output: 1000}
	tests := []struct {
		name     string
		settings config.Settings
		program  programState
		expected limitDecision
	}{
		{"zero limits never expire", config.Settings{}, programState{totalTime: 99 * time.Hour, agent: &agentState{idleTime: time.Hour, totalUsage: usageAtLimit}}, continueFor(noTimeout)},
		{"command has no idle timeout", limited, programState{runTime: 20 * time.Minute}, continueFor(40 * time.Minute)},
		{"command reaches iteration_timeout", limited, programState{runTime: time.Hour}, abort(ledger.FailureTimeout, "")},
		{"max_time is the earliest expiry", limited, programState{totalTime: 8*time.Hour - time.Second}, continueFor(time.Second)},
		{"max_time precedes iteration_timeout", limited, programState{totalTime: 8 * time.Hour, runTime: time.Hour}, abort(ledger.FailureTimeout, ledger.ReasonMaxTime)},
		{"agent is within idle_timeout", limited, runningAgent(agentState{idleTime: 4 * time.Minute}), continueFor(6 * time.Minute)},
		{"agent reaches idle_timeout", limited, runningAgent(agentState{idleTime: 10 * time.Minute}), abort(ledger.FailureIdleTimeout, "")},
		{"running tool suspends idle_timeout", limited, runningAgent(agentState{progress: agent.Progress{Busy: true}, idleTime: time.Hour}), continueFor(10 * time.Minute)},
		{"agent reaches max_tokens", limited, runningAgent(agentState{totalUsage: usageAtLimit}), abort(ledger.FailureBudget, ledger.ReasonMaxTokens)},
		{"agent reaches max_cost", limited, runningAgent(agentState{totalUsage: ledger.Usage{Cost: ledger.KnownCost(5)}}), abort(ledger.FailureBudget, ledger.ReasonMaxCost)},
		{"overage is refused", limited, runningAgent(agentState{progress: agent.Progress{Overage: true}}), abort(ledger.FailureUsageLimit, "")},
		{"overage is allowed", overageAllowed, runningAgent(agentState{progress: agent.Progress{Overage: true}}), continueFor(10 * time.Minute)},
		{"interrupt is requested", limited, runningAgent(agentState{interruptRequested: true}), abort(ledger.FailureInterrupted, "")},
		{"short provider retry continues", limited, runningAgent(agentState{progress: agent.Progress{Retrying: true}}), continueFor(agent.UsageLimitWaitThreshold)},
		{"long provider retry is left to the parser", limited, runningAgent(agentState{progress: agent.Progress{Retrying: true}, idleTime: agent.UsageLimitWaitThreshold}), abort("", "")},
		{"provider retry is no idle timeout", shortIdleTimeout, runningAgent(agentState{progress: agent.Progress{Retrying: true}, idleTime: time.Second}), abort("", "")},
		{"closing event overrides every limit", limited, programState{totalTime: 9 * time.Hour, agent: &agentState{progress: agent.Progress{Closed: true}, totalUsage: usageAtLimit}}, continueFor(exitGracePeriod)},
		{"exit grace period expires", limited, runningAgent(agentState{progress: agent.Progress{Closed: true}, timeSinceClosed: exitGracePeriod}), abort("", "")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if actual := checkLimits(test.settings, test.program); actual != test.expected {
				t.Errorf("checkLimits = %+v, expected %+v", actual, test.expected)
			}
		})
	}
}
