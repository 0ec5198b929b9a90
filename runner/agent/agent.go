// Package agent drives coding-agent CLIs through one interface: it builds
// their command lines, and parses their output into common events and an outcome.
package agent

import (
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// Adapter contains everything that is specific to one agent CLI.
type Adapter interface {
	// Name returns the agent's name in the config and on the command line.
	Name() string
	// Command builds the command line of one non-interactive call. It may write files to [Call.TempDir].
	Command(Call) (Command, error)
	// StatePaths returns the paths that the sandbox must leave writable for the CLI.
	StatePaths() StatePaths
	// NewParser returns a parser for the output of one call.
	NewParser() Parser
	// InteractiveArgs returns the arguments that open the CLI's interactive mode.
	// If session is not empty, they resume that session.
	InteractiveArgs(session string) []string
	// Capabilities returns the optional features that the CLI supports.
	Capabilities() Capabilities
	// Remedy returns instructions for a failure that requires user action, and "" for any other failure.
	Remedy(ledger.Failure) string
}

// Capabilities describes the features in which agent CLIs differ.
type Capabilities struct {
	// ReportsTokens and ReportsCost determine whether token and cost limits can be enforced.
	ReportsTokens, ReportsCost bool
	// SupportsResume is true if the CLI accepts [Call.Session].
	SupportsResume bool
	// CumulativeUsage is true if a resumed call reports the usage of the whole session.
	CumulativeUsage bool
	// KeyVariables are the environment variables that make the CLI bill an API key instead of a subscription.
	KeyVariables []string
	// SignInCheck are arguments with which the CLI exits 0 only if it is signed in, without calling a model.
	// It is nil if the CLI has no such command.
	SignInCheck []string
}

// Call contains the parameters of one agent call.
type Call struct {
	// Model overrides any model flag in Args. If both are empty, the CLI uses its default model.
	Model string
	// Args are the user's extra arguments. A permission flag among them replaces all default permission flags.
	Args []string
	// Schema is the JSON schema of the answer, or empty for a plain-text answer.
	Schema string
	// Session is the ID of the session to resume, or empty for a new session.
	Session string
	// ReadOnly selects the CLI mode in which the agent can read files but not change them.
	ReadOnly bool
	// Sandboxed is true if the call runs in Nightlane's sandbox, inside which the CLI's sandbox cannot start.
	Sandboxed bool
	// AllowedTools are additional tools that run without a prompt. A read-only call ignores them.
	AllowedTools []string
	// Checkout is the user's working tree, which may contain the CLI's local settings. It may be empty.
	Checkout string
	// TempDir is a private directory that exists until the call ends.
	TempDir string
	// Hook is an optional shell command that runs before each tool call that writes, and may deny it.
	Hook string
}

// Command describes how to start a call. The caller must pass the brief as a regular
// file on stdin, connect stdout to a raw PTY, and capture stderr separately.
type Command struct {
	// Wrapper is an optional command that receives the program and Args as its last arguments.
	Wrapper []string
	// Args excludes the program name.
	Args []string
	// Env is appended to the environment.
	Env []string
	// ParseStderr, if not nil, converts a stderr line to an event line for the parser. It returns nil to ignore the line.
	ParseStderr func(line []byte) []byte
	// Preamble contains complete lines that the parser must receive before the CLI's output.
	// They supply information that the output lacks.
	Preamble string
}

func listBuiltinAdapters() []Adapter {
	return []Adapter{claude{}, codex{}, opencode{}, gemini{}, copilot{}, pi{}, cursor{}, rovodev{}}
}

// Names returns the names of the built-in agents in order of preference.
func Names() []string {
	var names []string
	for _, adapter := range listBuiltinAdapters() {
		names = append(names, adapter.Name())
	}
	return names
}

// Lookup returns the built-in adapter called name.
func Lookup(name string) (Adapter, bool) {
	for _, adapter := range listBuiltinAdapters() {
		if adapter.Name() == name {
			return adapter, true
		}
	}
	return nil, false
}

// ForSettings returns the adapter for the agent called name: a built-in agent,
// an ACP agent, or a custom command that settings defines.
func ForSettings(settings config.Settings, name string) (Adapter, bool) {
	if builtin, ok := Lookup(name); ok {
		return builtin, true
	}
	program := settings.AgentProgram(name)
	cliName, hasACPPrefix := strings.CutPrefix(name, config.ACPPrefix)
	if hasACPPrefix || program.Format == "acp" {
		if _, isBuiltin := Lookup(cliName); !isBuiltin {
			cliName = filepath.Base(program.Command)
		}
		return acp{custom: custom{name: name}, cliName: cliName}, true
	}
	if definition := settings.Agents[name]; definition == nil || definition.Command == "" {
		return nil, false
	}
	format, _ := Lookup(program.Format)
	return custom{name: name, format: format}, true
}
