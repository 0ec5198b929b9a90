package executor

import (
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// OpenSandbox opens the sandbox that settings configure, with access to what their agents and the build tools
// of the user's working tree checkout need. It returns nil if the sandbox is disabled.
func OpenSandbox(settings config.Settings, checkout string) (*sandbox.Sandbox, error) {
	if !settings.Sandbox.Enabled {
		return nil, nil //nolint:nilnil // a nil Sandbox is valid
	}
	agentNames := settings.AgentsUsed()
	for _, role := range config.Roles() {
		agentNames = append(agentNames, settings.AgentModelFor(role).Agent)
	}
	slices.Sort(agentNames)
	requirements := sandbox.Requirements{
		Caches:      agent.PrepareBuildCaches(checkout),
		Agents:      map[string]sandbox.AgentRequirements{},
		AgentStores: agent.ListStateStores(),
		Commands:    slices.Concat(settings.Setup, settings.Verify),
		Checkout:    checkout,
	}
	for _, name := range slices.Compact(agentNames) {
		if _, ok := agent.ForSettings(settings, name); !ok {
			continue
		}
		program := settings.AgentProgram(name)
		requirements.Agents[name] = agent.DescribeSandboxRequirements(settings, name)
		requirements.Endpoints = append(requirements.Endpoints, requirements.Agents[name].Endpoints...)
		requirements.Commands = slices.Concat(requirements.Commands, []string{program.Command}, program.Args)
	}
	return sandbox.Open(settings.Sandbox, requirements)
}

// withholdSecrets returns a copy of e without the variables that its sandbox withholds, and without git's credential helpers.
func (e Environment) withholdSecrets() Environment {
	if e.Sandbox == nil {
		return e
	}
	e.Env, e.withheldEntries = e.Sandbox.FilterEnv(e.Env)
	e.Withheld = listVariableNames(e.withheldEntries)
	// An empty value resets the list of helpers.
	e.Env = git.Git{Env: e.Env}.WithConfig("credential.helper", "").Env
	return e
}

// forAgent returns a copy of e in which the agent called name has its provider's variables and credential files.
func (e Environment) forAgent(name string) Environment {
	var restored, withheld []string
	for _, entry := range e.withheldEntries {
		if variable, _, _ := strings.Cut(entry, "="); e.Sandbox.IsProviderVariable(name, variable) {
			restored = append(restored, entry)
		} else {
			withheld = append(withheld, entry)
		}
	}
	e.agentName = name
	e.withheldEntries = withheld
	e.Withheld = listVariableNames(withheld)
	return e.WithVariables(restored...)
}

// listVariableNames returns the names of the NAME=value entries.
func listVariableNames(entries []string) []string {
	var names []string
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	return names
}
