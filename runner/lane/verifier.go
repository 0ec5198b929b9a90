package lane

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/scratch"
	"github.com/nightlane/nightlane/runner/store"
)

// logExcerptBytes is how much of a log is searched for a metric's value or for git's error.
const logExcerptBytes = 4 << 10

// verifier runs the verify, check and metric commands. In its methods, iteration is the number in the log file names,
// and is 0 for the baseline.
type verifier struct {
	state    *ledger.LaneState
	dir      store.LaneDir
	repo     git.Git
	recorder *recorder
	programs *programRunner
	cleaner  *cleaner
}

// verifyCompletionClaim collects evidence if the last iteration has an unverified claim that the goal is met.
func (v *verifier) verifyCompletionClaim() error {
	if !policy.NeedsEvidence(v.state) {
		return nil
	}
	return v.collectEvidence()
}

// collectEvidence determines what the head commit lacks to meet the goal, and records that.
func (v *verifier) collectEvidence() (err error) {
	iteration := len(v.state.Iterations)
	checks := v.state.Checks
	// The status is pending if the user has moved the branch since the verify commands last ran.
	if v.state.GateStatus() == ledger.GatesPending {
		checks, err = v.verifyHead(iteration)
		if err != nil {
			return err
		}
	}
	evidence, err := gate.CollectEvidence(v.repo, v.state, checks, func(commit string, commands []string) ([]ledger.Check, error) {
		if v.state.IsHead(commit) {
			return v.runOnHead(iteration, ledger.StepCheck, commands)
		}
		return v.runInScratch(commit, ledger.StepBaseSetup, ledger.StepBaseVerify, commands)
	})
	if err != nil {
		return err
	}
	return v.recorder.recordEvent(ledger.Event{Type: ledger.EventEvidenceRecorded, Evidence: &evidence, Checks: checks})
}

// verifyWork runs the verify commands on the worktree's uncommitted work.
// It stops at the first failure of a command that did not already fail on the base.
func (v *verifier) verifyWork(iteration int) (gate.VerifyResult, error) {
	run := v.newStepFunc(v.programs.newWorktreeEnvironment(), iteration, ledger.StepVerify)
	return gate.Verify(v.state.Settings.Verify, v.state.BaselineFailures, run)
}

// verifyHead runs all verify commands on the head commit.
func (v *verifier) verifyHead(iteration int) ([]ledger.Check, error) {
	return v.runOnHead(iteration, ledger.StepVerify, v.state.Settings.Verify)
}

// runOnHead runs commands in the worktree, which must be at the head commit, and then resets it to that commit.
func (v *verifier) runOnHead(iteration int, kind ledger.StepKind, commands []string) ([]ledger.Check, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	startedAt := time.Now()
	checks, err := v.runAll(v.programs.newWorktreeEnvironment(), iteration, kind, commands)
	return checks, v.cleaner.resetAfterCommands(iteration, startedAt, err)
}

// runInScratch runs the setup commands and then commands on commit, in a scratch worktree.
// If setup fails, it returns no checks and no error.
func (v *verifier) runInScratch(commit string, setupKind, verifyKind ledger.StepKind, commands []string) ([]ledger.Check, error) {
	if err := v.recorder.recordStep(ledger.Step{Kind: ledger.StepCreateScratch}, "creating a scratch worktree"); err != nil {
		return nil, err
	}
	checkout := git.Repo{Git: git.New(v.state.Checkout), CommonDir: v.repo.Dir}
	temporary, err := scratch.Create(checkout, filepath.Dir(v.state.Worktree), commit, v.state.Settings.Copy, v.state.Settings.Sandbox)
	if err != nil {
		return nil, err
	}
	defer temporary.Close()
	env := v.programs.newEnvironment(temporary.Layout)
	iteration := len(v.state.Iterations)
	setupChecks, err := v.runAll(env, iteration, setupKind, v.state.Settings.Setup)
	if err != nil || len(ledger.FailedChecks(setupChecks)) > 0 {
		return nil, err
	}
	return v.runAll(env, iteration, verifyKind, commands)
}

// runAll runs every command, including those after a failure.
func (v *verifier) runAll(env executor.Environment, iteration int, kind ledger.StepKind, commands []string) ([]ledger.Check, error) {
	allowedFailures := commands
	result, err := gate.Verify(commands, allowedFailures, v.newStepFunc(env, iteration, kind))
	return result.Checks, err
}

// newStepFunc returns the function with which [gate.Verify] runs each command.
func (v *verifier) newStepFunc(env executor.Environment, iteration int, kind ledger.StepKind) func(int, string) (ledger.Check, error) {
	return func(index int, command string) (ledger.Check, error) {
		return v.programs.runStep(env, ledger.Step{Kind: kind, Index: index}, command, store.CommandLogName(iteration, string(kind), index))
	}
}

// measureMetric runs the metric command. If that fails or prints no number, value is nil and problem is the reason.
func (v *verifier) measureMetric(iteration int) (value *float64, problem string, err error) {
	env := v.programs.newWorktreeEnvironment()
	check, err := v.programs.runStep(env, ledger.Step{Kind: ledger.StepMetric}, v.state.Settings.Metric, store.MetricLogName(iteration))
	if err != nil {
		return nil, "", err
	}
	if !check.Passed {
		return nil, "the metric " + check.DescribeFailure(), nil
	}
	number, ok := gate.ParseMetric(store.ReadExcerpt(v.dir.Path(check.Log), logExcerptBytes))
	if !ok {
		return nil, fmt.Sprintf("the metric `%s` printed no number on its last line", check.Command), nil
	}
	return &number, "", nil
}
