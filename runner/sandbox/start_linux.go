package sandbox

import (
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/nightlane/nightlane/runner/sandbox/namespace"
)

// startRestricted applies policy to one thread and forks cmd from that thread.
// The other threads of this process are not restricted.
func startRestricted(cmd *exec.Cmd, policy Policy) error {
	rulesetFD, err := createRuleset(policy)
	if err != nil {
		return err
	}
	defer unix.Close(rulesetFD)
	return namespace.RunOnTemporaryThread(func() error {
		if err := namespace.RestrictThread(rulesetFD); err != nil {
			return err
		}
		return cmd.Start()
	})
}
