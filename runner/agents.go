package runner

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
)

// listConfiguredAgents returns the agents that settings define or use.
func listConfiguredAgents(settings config.Settings) []string {
	return append(slices.Sorted(maps.Keys(settings.Agents)), settings.AgentsUsed()...)
}

// listKnownAgents returns the built-in agents in order of preference, followed by the user's own.
func listKnownAgents(settings config.Settings) []string {
	names := agent.Names()
	for _, name := range listConfiguredAgents(settings) {
		if _, known := agent.ForSettings(settings, name); known && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// ListInstalledAgents returns the agents whose programs exist, in order of preference.
func ListInstalledAgents(settings config.Settings) []string {
	return slices.DeleteFunc(listKnownAgents(settings), func(name string) bool {
		_, err := exec.LookPath(settings.AgentProgram(name).Command)
		return err != nil
	})
}

func checkAgentNames(settings config.Settings) error {
	names := listConfiguredAgents(settings)
	for _, role := range config.Roles() {
		names = append(names, settings.AgentModelFor(role).Agent)
	}
	for _, name := range names {
		_, known := agent.ForSettings(settings, name)
		_, builtIn := agent.Lookup(name)
		format := settings.AgentProgram(name).Format
		switch {
		case name != "" && !known:
			knownNames := listKnownAgents(settings)
			return fmt.Errorf("there is no agent %q; did you mean %q? The agents are %s. For another, give acp:COMMAND, or set agents.NAME.command in %s",
				name, config.ClosestName(name, knownNames), strings.Join(knownNames, ", "), config.UserFile())
		case format != "" && builtIn:
			return fmt.Errorf("agent %s is built in, and takes no format; use a name other than agents.%[1]s for your own command", name)
		case format != "" && !slices.Contains(agent.Formats(), format):
			return fmt.Errorf("agents.%s.format cannot be %q; give one of: %s", name, format, strings.Join(agent.Formats(), ", "))
		}
	}
	return nil
}

// ResolveAgents sets settings.Agent to the preferred installed agent if it is empty.
// It returns an error if an agent that the lane would use is not installed, or cannot be held to the spending limits.
func ResolveAgents(settings *config.Settings) error {
	if err := checkAgentNames(*settings); err != nil {
		return err
	}
	installed := ListInstalledAgents(*settings)
	if settings.Agent == "" {
		if len(installed) == 0 {
			return errors.New("no agent is installed; install Claude Code (npm install -g @anthropic-ai/claude-code), " +
				"Codex (npm install -g @openai/codex) or another of: " + strings.Join(agent.Names()[2:], ", "))
		}
		settings.Agent = installed[0]
	}
	for _, name := range settings.AgentsUsed() {
		command := settings.AgentProgram(name).Command
		isInstalled := slices.Contains(installed, name)
		switch {
		case !isInstalled && strings.HasPrefix(name, config.ACPPrefix):
			return fmt.Errorf("the program %q was not found; install it, or give acp:COMMAND with its absolute path", command)
		case !isInstalled:
			return fmt.Errorf("the program %q was not found; install it, or set agents.%s.command in %s", command, name, config.UserFile())
		case strings.Contains(command, "/") && !filepath.IsAbs(command):
			// The lane runs the program from another working directory.
			absolute, _ := filepath.Abs(command)
			setAgentCommand(settings, name, absolute)
		}
	}
	return checkLimitsEnforceable(*settings, settings.AgentModelsUsed()...)
}

// setAgentCommand replaces settings.Agents with a modified copy, because other settings may share the map.
func setAgentCommand(settings *config.Settings, name, command string) {
	var program config.Agent
	if configured := settings.Agents[name]; configured != nil {
		program = *configured
	}
	program.Command = command
	agents := map[string]*config.Agent{}
	maps.Copy(agents, settings.Agents)
	agents[name] = &program
	settings.Agents = agents
}
