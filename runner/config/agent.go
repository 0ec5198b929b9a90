package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// ACPPrefix precedes the name or the command line of an agent that uses the Agent Client Protocol.
const ACPPrefix = "acp:"

// Agent overrides how a built-in agent is started, or defines a custom agent.
type Agent struct {
	Command string `json:"command,omitempty"`
	Args    List   `json:"args,omitempty"`
	// Format is the output format of a custom agent.
	Format string `json:"format,omitempty"`
}

// builtinACPArgs returns the arguments that start the built-in agent name in ACP mode, or nil if it has no such mode.
func builtinACPArgs(name string) List {
	switch name {
	case "gemini", "copilot":
		return List{"--acp"}
	case "opencode":
		return List{"acp"}
	}
	return nil
}

// parseAgentName converts an agent's name to lower case. It preserves the case of a command line after [ACPPrefix].
func parseAgentName(s string) (string, error) {
	if !strings.HasPrefix(strings.ToLower(s), ACPPrefix) {
		return strings.ToLower(s), nil
	}
	target := strings.TrimSpace(s[len(ACPPrefix):])
	if name := strings.ToLower(target); builtinACPArgs(name) != nil {
		target = name
	}
	if len(splitCommand(target)) == 0 {
		return "", errors.New("expected a name or one simple command after acp:, such as acp:gemini")
	}
	return ACPPrefix + target, nil
}

// splitCommand splits commandLine into shell words. It returns nil unless commandLine is one simple command.
func splitCommand(commandLine string) []string {
	fields, _ := shell.Fields(commandLine, nil)
	return fields
}

// AgentProgram returns the command, the extra arguments and the output format of agent, including the user's overrides.
func (s Settings) AgentProgram(agent string) Agent {
	program := s.defaultProgram(agent)
	if override := s.Agents[agent]; override != nil {
		program.Command = cmp.Or(override.Command, program.Command)
		program.Args = slices.Concat(program.Args, override.Args)
		program.Format = override.Format
	}
	return program
}

// defaultProgram returns the program of agent before the overrides in s.Agents[agent].
func (s Settings) defaultProgram(agent string) Agent {
	target, isACP := strings.CutPrefix(agent, ACPPrefix)
	switch {
	case agent == "cursor":
		return Agent{Command: "cursor-agent"}
	case agent == "rovodev":
		return Agent{Command: "acli"}
	case !isACP:
		return Agent{Command: agent}
	case builtinACPArgs(target) != nil:
		// The user's arguments for this CLI apply to its non-ACP mode, so only the command is reused.
		return Agent{Command: s.AgentProgram(target).Command, Args: builtinACPArgs(target)}
	case s.hasAgentCommand(target):
		return s.AgentProgram(strings.ToLower(target))
	}
	if fields := splitCommand(target); len(fields) > 0 {
		return Agent{Command: fields[0], Args: fields[1:]}
	}
	return Agent{Command: agent}
}

// hasAgentCommand reports whether agents.NAME.command is set for name.
func (s Settings) hasAgentCommand(name string) bool {
	agent := s.Agents[strings.ToLower(name)]
	return agent != nil && agent.Command != ""
}

// CheckRepositoryOverrides returns an error if overrides, which come from a file
// in the repository, would start a program that the user has not configured.
func (s Settings) CheckRepositoryOverrides(overrides []Override) error {
	for _, override := range overrides {
		if slices.ContainsFunc(override.Values, func(value string) bool { return s.isUntrustedCommand(override.Key, value) }) {
			return fmt.Errorf("a repository cannot name a command as %s; define it as agents.NAME.command in %s, and use acp:NAME here", override.Key, UserFile())
		}
	}
	return nil
}

// isUntrustedCommand reports whether setting key to value would start a program that is neither built in nor defined in the user's file.
func (s Settings) isUntrustedCommand(key, value string) bool {
	if key != "agent" && key != "fallback" && key != "roles.*.agent" {
		return false
	}
	name, _ := parseAgentName(strings.TrimSpace(value))
	target, isACP := strings.CutPrefix(name, ACPPrefix)
	return isACP && builtinACPArgs(target) == nil && !s.hasAgentCommand(target)
}
