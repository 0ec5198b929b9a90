package proc

import (
	"os/exec"

	"github.com/nightlane/nightlane/runner/sandbox"
)

// startIsolated starts cmd in the namespaces of policy. The job is then every descendant of their init process,
// which reaps the orphans and ends them if this process is killed. The job therefore needs no record.
func (j *Job) startIsolated(cmd *exec.Cmd, policy *sandbox.Policy) error {
	process, err := policy.StartIsolated(cmd)
	if err != nil {
		return err
	}
	j.tree = processTree{parentPID: process.InitPID}
	go func() {
		exit := process.Wait()
		j.exitCode = decodeExitCode(exit.Status)
		j.isEmpty = !exit.HasSurvivors
		close(j.rootExited)
		<-j.terminated
		process.Release()
		close(j.reaped)
	}()
	return nil
}
