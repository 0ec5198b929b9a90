package sandbox

import (
	"os/exec"
	"slices"
)

// startRestricted starts cmd through sandbox-exec, which applies policy to itself and then executes the program.
func startRestricted(cmd *exec.Cmd, policy Policy) error {
	const sandboxExec = "/usr/bin/sandbox-exec"
	cmd.Args = slices.Concat([]string{sandboxExec}, buildSeatbeltArgs(policy), []string{"--", cmd.Path}, cmd.Args[1:])
	cmd.Path = sandboxExec
	return cmd.Start()
}
