package status

import (
	"io/fs"
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// GateRun is a command that a lane has run or is running, before or after an agent call.
type GateRun struct {
	// Stage is the heading to display: "Setup", "Base", "Verify", "Metric", "Commit" or "Check".
	Stage   string
	Command string
	// LogName is the record file with the command's output, and Size is its length. A silent command has no file.
	LogName string
	Size    int64
	// Check is zero if the result is not recorded.
	Check   ledger.Check
	Running bool
}

// ListGateRuns returns the commands of iteration n in the order in which they ran.
// For n <= 1, the list starts with the setup commands and the checks of the base commit.
func (l Lane) ListGateRuns(n int) []GateRun {
	it, _ := l.ReadIteration(n)
	builder := gateRunBuilder{lane: &l, checks: slices.Concat(it.Checks, l.BaseChecks, l.Evidence.Checks)}
	if n <= 1 {
		builder.addPreparation()
	}
	if n > 0 {
		builder.addIteration(n, it)
	}
	return builder.runs
}

// gateRunBuilder collects the commands that have run: those with a recorded check, a log file, or a completed phase.
type gateRunBuilder struct {
	lane   *Lane
	checks []ledger.Check
	// isCurrentPhase means that the lane's current step belongs to the commands being added.
	isCurrentPhase bool
	runs           []GateRun
}

func (b *gateRunBuilder) addPreparation() {
	lane := b.lane
	b.isCurrentPhase = true
	for i, command := range lane.Settings.Setup {
		run := GateRun{Stage: "Setup", Command: command, LogName: store.SetupLogName(i + 1), Check: ledger.Check{Passed: lane.Prepared}}
		b.addRun(run, ledger.Step{Kind: ledger.StepSetup, Index: i + 1}, lane.Prepared)
	}
	b.isCurrentPhase = !lane.Baselined
	b.addCommands("Base", 0, ledger.StepVerify, lane.Settings.Verify, lane.Baselined)
	b.addCommands("Base", 0, ledger.StepCheck, []string{lane.Settings.Check}, lane.Baselined && lane.Settings.Check != "")
	metric := GateRun{Stage: "Base", Command: lane.Settings.Metric, LogName: store.MetricLogName(0)}
	b.addRun(metric, ledger.Step{Kind: ledger.StepMetric}, lane.BaseMetric != nil)
}

func (b *gateRunBuilder) addIteration(n int, it ledger.Iteration) {
	settings := b.lane.Settings
	b.isCurrentPhase = b.lane.Current != nil && b.lane.Current.N == n
	b.addCommands("Verify", n, ledger.StepVerify, settings.Verify, false)
	metric := GateRun{Stage: "Metric", Command: settings.Metric, LogName: store.MetricLogName(n)}
	b.addRun(metric, ledger.Step{Kind: ledger.StepMetric}, it.Metric != nil)
	committed := it.Commit != ""
	commit := GateRun{Stage: "Commit", Command: "git commit", LogName: store.CommitLogName(n), Check: ledger.Check{Passed: committed}}
	b.addRun(commit, ledger.Step{Kind: ledger.StepCommit}, committed)

	// Evidence is collected after the iteration has finished.
	b.isCurrentPhase = b.lane.Baselined && b.lane.LatestIteration().N == n
	b.addCommands("Check", n, ledger.StepCheck, []string{settings.Check}, false)
	b.addCommands("Base", n, ledger.StepBaseSetup, settings.Setup, false)
	b.addCommands("Base", n, ledger.StepBaseVerify, settings.Verify, false)
}

func (b *gateRunBuilder) addCommands(stage string, n int, kind ledger.StepKind, commands []string, hasRun bool) {
	for i, command := range commands {
		run := GateRun{Stage: stage, Command: command, LogName: store.CommandLogName(n, string(kind), i+1)}
		b.addRun(run, ledger.Step{Kind: kind, Index: i + 1}, hasRun)
	}
}

// addRun adds run if hasRun is set, if the lane is at step, or if the run has a recorded check or a log file.
func (b *gateRunBuilder) addRun(run GateRun, step ledger.Step, hasRun bool) {
	run.Running = b.isCurrentPhase && b.lane.CurrentStep == step
	if index := slices.IndexFunc(b.checks, func(check ledger.Check) bool { return check.Log == run.LogName }); index >= 0 {
		run.Check = b.checks[index]
		run.Command = run.Check.Command
		hasRun = true
	}
	if info, err := fs.Stat(b.lane.Files, run.LogName); err == nil {
		run.Size = info.Size()
		hasRun = true
	}
	if hasRun || run.Running {
		b.runs = append(b.runs, run)
	}
}
