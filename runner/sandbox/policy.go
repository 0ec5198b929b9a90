package sandbox

import (
	"os/exec"

	"github.com/nightlane/nightlane/runner/sandbox/namespace"
)

// Policy describes the restrictions on one program and its descendants. A nil *Policy restricts nothing.
type Policy struct {
	// Write lists the writable files and directories. The paths must not contain symbolic links.
	Write []string
	// ReadOnly lists paths under those in Write that must not be writable. Landlock alone cannot enforce this.
	ReadOnly []string
	// Hidden lists the files and directories whose content is unreadable.
	Hidden []string
	// Readable lists paths under those in Hidden that are readable. The paths in Write are readable too.
	Readable []string
	// Env lists NAME=VALUE entries that direct the program's temporary files to a writable directory.
	Env []string

	isolation *isolation
	// rulesets may be nil.
	rulesets *rulesetCache
	layout   Layout
}

// IsIsolated reports whether the program must be started with [Policy.StartIsolated].
func (p *Policy) IsIsolated() bool { return p != nil && p.isolation != nil }

// StartIsolated is like [Policy.Start], but starts cmd in a new session in the sandbox's namespaces, where only one
// program runs at a time. Each standard stream of cmd must be an *os.File or nil. Wait on the result, not on cmd.
func (p *Policy) StartIsolated(cmd *exec.Cmd) (*namespace.Process, error) {
	cmd.Env = append(cmd.Env, p.Env...)
	return p.isolation.startProgram(cmd, p)
}

// Start starts cmd under the policy, without namespaces. cmd.Env must be set, because Start appends p.Env to it.
func (p *Policy) Start(cmd *exec.Cmd) error {
	if p == nil {
		return cmd.Start()
	}
	cmd.Env = append(cmd.Env, p.Env...)
	return startRestricted(cmd, *p)
}
