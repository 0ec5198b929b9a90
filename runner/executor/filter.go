package executor

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/proc"
)

// RunGitFilter implements [privategit.FilterSubcommand]. It runs a git filter on this process's standard streams,
// in a sandbox in which neither the worktree nor any git directory is writable.
func RunGitFilter(args []string) error {
	confinement, command, err := privategit.ParseFilterArgs(args)
	if err != nil {
		return err
	}
	// Git starts the filter of a submodule in that submodule.
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	// A filter's own git commands use the real git directory, and fail without its config.
	confinement.Settings.AllowRead = append(confinement.Settings.AllowRead, filepath.Join(confinement.Layout.CommonDir, "config"))
	workspace := Workspace{layout: confinement.Layout}
	env, closeEnvironment, err := workspace.openEnvironment(config.Settings{Sandbox: confinement.Settings})
	if err != nil {
		return err
	}
	defer closeEnvironment()
	job, err := proc.Start(proc.Spec{
		Argv:    ShellArgv(command),
		Dir:     dir,
		Env:     env.Env,
		Tag:     proc.NewEnvTag(fmt.Sprint(args[0], os.Getpid())),
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Sandbox: env.buildPolicy(true),
	})
	if err != nil {
		return err
	}
	<-job.Exited()
	if code := job.Terminate(); code != 0 {
		return fmt.Errorf("the git filter `%s` exited with status %d in the sandbox, where the worktree and git's directories are read-only", command, code)
	}
	return nil
}
