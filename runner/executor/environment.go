package executor

import (
	"os"
	"os/exec"
	"slices"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// Environment is the working directory, the environment variables and the sandbox of a program.
type Environment struct {
	Dir string
	Env []string
	// Sandbox is nil for an unconfined program.
	Sandbox *sandbox.Sandbox
	// Withheld has the names of the user's variables that the sandbox has removed from Env.
	Withheld []string

	layout sandbox.Layout
	// withheldEntries are the NAME=value entries of Withheld.
	withheldEntries []string
	// agentName is empty unless the program is an agent.
	agentName string
}

// EnvironmentOptions are the parameters of [NewEnvironment].
type EnvironmentOptions struct {
	// Layout.Worktree is the working directory. Only the sandbox needs the other fields.
	Layout sandbox.Layout
	// Sandbox is nil for an unconfined program.
	Sandbox *sandbox.Sandbox
	// Interactive omits the git settings for unattended programs, such as the one that disables credential prompts.
	Interactive bool
}

// NewEnvironment builds the environment of every agent, command and git hook that Nightlane starts.
func NewEnvironment(options EnvironmentOptions) Environment {
	variables := git.Environ(os.Environ())
	if options.Interactive {
		variables = git.StripRepositoryEnv(os.Environ())
	}
	return Environment{
		Dir:     options.Layout.Worktree,
		Env:     agent.FilterEnv(variables),
		Sandbox: options.Sandbox,
		layout:  options.Layout,
	}.withholdSecrets()
}

// WithVariables returns a copy of e with the NAME=value entries appended.
func (e Environment) WithVariables(entries ...string) Environment {
	e.Env = slices.Concat(e.Env, entries)
	return e
}

// buildPolicy returns the sandbox policy for one program. A policy is not reused,
// because the previous program may have replaced the paths that it resolves.
func (e Environment) buildPolicy(readOnly bool) *sandbox.Policy {
	return e.Sandbox.BuildAgentPolicy(e.layout, readOnly, e.agentName)
}

// NewInteractiveCommand returns an unconfined, unsupervised command that the user runs on a terminal in dir,
// the worktree of the lane laneID. As with [exec.Command], the result's Err is set if program is not found.
func NewInteractiveCommand(dir, laneID, program string, args ...string) *exec.Cmd {
	env := NewEnvironment(EnvironmentOptions{Layout: sandbox.Layout{Worktree: dir}, Interactive: true})
	cmd := exec.Command(program, args...)
	cmd.Dir = env.Dir
	cmd.Env = env.WithVariables("PWD="+dir, laneVariable+"="+laneID).Env
	return cmd
}
