package executor

import (
	"errors"
	"fmt"
	"os"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/store"
)

// DiagnosticExcerptBytes is how much of a failed command's output is searched for the cause.
const DiagnosticExcerptBytes = 64 << 10

// CommandResult is the result of [Executor.RunCommand].
type CommandResult struct {
	// Check has no Command and no Log, which the caller names.
	ledger.Check
	// SandboxNotice explains a failure that the sandbox caused other than by a denial. It is also appended to the log.
	SandboxNotice string
}

// ShellArgv returns the arguments that run a command line from the user's settings.
func ShellArgv(command string) []string { return []string{"/bin/sh", "-c", command} }

// RunCommand runs argv in env, and writes its standard output and standard error to the file logPath.
// A non-zero exit code or a timeout is reported in the result, not as an error.
func (e *Executor) RunCommand(env Environment, argv []string, logPath string) (CommandResult, error) {
	if err := e.activatePrivateGit(env); err != nil {
		return CommandResult{}, err
	}
	log := store.NewLog(logPath)
	policy := env.buildPolicy(false)
	startedAt := e.Clock.Elapsed()
	job, err := e.startJob(env, proc.Spec{Argv: argv, Stdout: log, Sandbox: policy})
	if err != nil {
		return CommandResult{}, err
	}
	status, err := e.superviseJob(job, nil)
	result := CommandResult{Check: ledger.Check{
		Passed:   status.code == 0 && status.abortReason == "",
		ExitCode: status.code,
		TimedOut: status.abortReason == ledger.FailureTimeout,
		Duration: e.Clock.Elapsed() - startedAt,
	}}
	if err = errors.Join(err, log.Close()); err != nil {
		return result, err
	}
	result.Denials = env.findCommandDenials(policy, logPath, !result.Passed)
	if result.Passed {
		return result, nil
	}
	result.SandboxNotice = policy.ExplainNestedSandbox(store.ReadExcerpt(logPath, DiagnosticExcerptBytes))
	if result.SandboxNotice != "" {
		appendToLog(logPath, result.SandboxNotice)
	}
	for _, denial := range result.Denials {
		appendToLog(logPath, denial.DescribeRemedy())
	}
	return result, nil
}

// appendToLog adds message to a closed log, where the user and the repairing agent read it. Errors are ignored.
func appendToLog(logPath, message string) {
	file, err := os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	fmt.Fprintf(file, "\nnightlane: %s\n", message)
	_ = file.Close()
}
