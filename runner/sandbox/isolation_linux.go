package sandbox

import (
	"cmp"
	"os"
	"os/exec"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/nightlane/nightlane/runner/sandbox/namespace"
)

// detectLandlockABI returns the Landlock ABI version to use, or 0 if Landlock is unavailable.
func detectLandlockABI() int {
	version, err := landlock.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return limitLandlockABI(version)
}

// startProgram implements [Policy.StartIsolated].
func (i *isolation) startProgram(cmd *exec.Cmd, policy *Policy) (*namespace.Process, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	variables := cmd.Environ()
	mounts, err := i.prepareMounts(policy, cmd.Path, variables)
	if err != nil {
		return nil, err
	}
	rulesetFD, err := createRuleset(*policy)
	if err != nil {
		return nil, err
	}
	defer unix.Close(rulesetFD)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	stdin, _ := cmd.Stdin.(*os.File)
	stdout, _ := cmd.Stdout.(*os.File)
	stderr, _ := cmd.Stderr.(*os.File)
	return i.namespaces.Start(namespace.Program{
		Path:                cmd.Path,
		Args:                cmd.Args,
		Env:                 variables,
		Dir:                 cmd.Dir,
		Mounts:              mounts,
		ControllingTerminal: cmd.SysProcAttr != nil && cmd.SysProcAttr.Setctty,
		Stdin:               cmp.Or(stdin, null),
		Stdout:              cmp.Or(stdout, null),
		Stderr:              cmp.Or(stderr, null),
		RulesetFD:           rulesetFD,
	})
}
