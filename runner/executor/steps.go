package executor

import (
	"context"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// stepOutputBytes is how much of a command's output a [Step] retains.
const stepOutputBytes = 8 << 10

// Step is the result of one command in [RunSteps].
type Step struct {
	ledger.Check
	// Setup is set for a setup command, and unset for a verify command.
	Setup bool
	// Output is a bounded excerpt without control sequences.
	Output string
}

// RunSteps runs settings.Setup in workspace up to the first failure, and then, if none failed, all of settings.Verify.
// iteration_timeout applies to each command. reportProgress is called before each command starts.
func RunSteps(ctx context.Context, workspace Workspace, settings config.Settings, reportProgress func(string)) ([]Step, error) {
	env, closeEnvironment, err := workspace.openEnvironment(settings)
	if err != nil {
		return nil, err
	}
	defer closeEnvironment()
	// max_time bounds a lane's own work. It must not prevent the user from verifying or landing that work.
	settings.Limits.Time = 0
	executor := workspace.newExecutor(&contextController{ctx: ctx, settings: settings})
	logPath := workspace.logDir.Path("output.log")
	var steps []Step
	for i, command := range slices.Concat(settings.Setup, settings.Verify) {
		isSetup := i < len(settings.Setup)
		if isSetup {
			reportProgress("setup: " + command)
		} else {
			reportProgress("verify: " + command)
		}
		result, err := executor.RunCommand(env, ShellArgv(command), logPath)
		if err != nil {
			return steps, err
		}
		result.Command = command
		steps = append(steps, Step{Check: result.Check, Setup: isSetup, Output: store.ReadExcerpt(logPath, stepOutputBytes)})
		if isSetup && !result.Passed {
			break
		}
	}
	return steps, ctx.Err()
}

// ListDenials returns the denials of steps, without duplicates.
func ListDenials(steps []Step) []ledger.Denial {
	var denials []ledger.Denial
	for _, step := range steps {
		denials = append(denials, step.Denials...)
	}
	return ledger.DeduplicateDenials(denials)
}
