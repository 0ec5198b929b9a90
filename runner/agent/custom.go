package agent

import (
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// Formats returns the output formats that a custom agent command may use.
func Formats() []string {
	cliFormats := slices.DeleteFunc(Names(), func(name string) bool { return name == rovodev{}.Name() })
	return append([]string{"text", "acp"}, cliFormats...)
}

// custom is the adapter for a user-defined command that reads the brief on stdin.
type custom struct {
	name string
	// format is the adapter of the CLI whose output format the command uses, or nil for plain text.
	format Adapter
}

func (c custom) Name() string                  { return c.name }
func (custom) InteractiveArgs(string) []string { return nil }

func (c custom) NewParser() Parser {
	if c.format == nil {
		return &textParser{}
	}
	return c.format.NewParser()
}

func (c custom) Capabilities() Capabilities {
	// Copilot's token counts are in a session log that only the built-in adapter can locate.
	if c.format == nil || c.format == (copilot{}) {
		return Capabilities{}
	}
	builtin := c.format.Capabilities()
	return Capabilities{ReportsTokens: builtin.ReportsTokens, ReportsCost: builtin.ReportsCost}
}

func (c custom) StatePaths() StatePaths {
	if c.format == nil {
		return StatePaths{}
	}
	return c.format.StatePaths()
}

func (custom) Command(call Call) (Command, error) {
	args := call.buildUserArgs("--model")
	if call.Model != "" {
		// Move the model flag to the end, because the user's arguments may start with a subcommand or a script.
		args = slices.Concat(args[2:], args[:2])
	}
	return Command{Args: args}, nil
}

func (c custom) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "sign in to " + c.name + ", or correct its API key",
		ledger.FailureBilling: "add credit to the account that " + c.name + " uses",
		ledger.FailureConfig: "check the command and the model of " + c.name +
			", and that sandbox.allow_write lists the directories in which the agent stores its state",
	}[failure]
}
