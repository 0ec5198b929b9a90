package agent

import (
	"slices"

	"github.com/nightlane/nightlane/runner/bridge"
)

// acp is the adapter for any agent that implements the Agent Client Protocol.
type acp struct {
	custom
	// cliName is the name of the agent's program. It identifies a CLI that also has a built-in adapter.
	cliName string
}

func (acp) NewParser() Parser { return &bridgeParser{} }

// Capabilities sets ReportsTokens only for CLIs whose counts have been verified,
// because the protocol makes usage optional and does not define its meaning.
func (a acp) Capabilities() Capabilities {
	capabilities := Capabilities{ReportsTokens: a.cliName == "gemini" || a.cliName == "copilot"}
	if builtin, ok := Lookup(a.cliName); ok {
		capabilities.KeyVariables = builtin.Capabilities().KeyVariables
	}
	return capabilities
}

func (a acp) StatePaths() StatePaths {
	if builtin, ok := Lookup(a.cliName); ok {
		return builtin.StatePaths()
	}
	return StatePaths{}
}

// Command also enables a known CLI's read-only mode, because the bridge
// can deny only the tool calls for which the agent requests permission.
func (a acp) Command(call Call) (command Command, err error) {
	options := bridge.Options{Protocol: bridge.ProtocolACP, Model: call.Model, ReadOnly: call.ReadOnly}
	switch a.cliName {
	case "gemini":
		if command, err = (gemini{}).Command(call); err != nil {
			return command, err
		}
		command.Args = removeFlags(command.Args, "--output-format")
		options.Model = "" // command.Args selects the model.
	case "copilot":
		command.Args = call.buildUserArgs("--model")
		options.Model = "" // command.Args selects the model.
	case "opencode":
		if command, err = (opencode{}).Command(call); err != nil {
			return command, err
		}
		command.Args = slices.Concat(call.Args, []string{"--print-logs", "--log-level", "ERROR"})
		if call.ReadOnly {
			options.Mode = opencodeReadOnlyAgent
		}
	default:
		command.Args = call.Args
	}
	command.Wrapper, err = options.BuildArgv()
	return command, err
}
