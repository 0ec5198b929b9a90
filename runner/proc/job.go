// Package proc runs programs as jobs. A job is a whole process tree that can be
// suspended and terminated, including descendants that start a new session or are orphaned.
package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/store"
)

// Spec describes a job to start.
type Spec struct {
	Argv []string
	Dir  string
	Env  []string
	// Tag is added to Env. It identifies descendants that have left the process tree.
	Tag EnvTag
	// RecordPath, if set, is the file in which Start records the root process for [KillRecorded].
	// It is ignored if IsSubreaper is set, or if Sandbox has namespaces.
	RecordPath string
	Stdin      *os.File
	// Stdout receives both output streams if Stderr is nil.
	Stdout, Stderr io.Writer
	// PTY connects standard output to a raw PTY instead of a pipe.
	PTY bool
	// IsSubreaper asserts that [SetSubreaper] succeeded and that this process starts no other
	// child while the job runs, so that every descendant of this process belongs to the job.
	// The init process of a sandbox is the exception.
	IsSubreaper bool
	// Sandbox restricts the job. nil means no restriction.
	Sandbox *sandbox.Policy
}

// Job is a running root process and all of its descendants.
type Job struct {
	tree    processTree
	outputs []*outputStream
	// exitCode and isEmpty are valid after rootExited is closed.
	exitCode int
	// isEmpty is set if the root process is known to have left no descendant.
	isEmpty    bool
	rootExited chan struct{}
	// terminated is closed when Terminate has killed the tree, and reaped when no child is left to wait for.
	terminated, reaped chan struct{}
}

// Start starts a job in a new session. The caller must call [Job.Terminate] once, even after a normal exit.
func Start(spec Spec) (*Job, error) {
	job := &Job{
		rootExited: make(chan struct{}),
		terminated: make(chan struct{}),
		reaped:     make(chan struct{}),
	}
	if err := job.startRoot(spec); err != nil {
		job.closeOutputs()
		return nil, err
	}
	return job, nil
}

// startRoot starts the root process, and the goroutine that waits for it.
func (j *Job) startRoot(spec Spec) error {
	cmd, err := j.prepareCommand(spec)
	if err != nil {
		return err
	}
	if spec.Sandbox.IsIsolated() {
		return j.startIsolated(cmd, spec.Sandbox)
	}
	if err := spec.Sandbox.Start(cmd); err != nil {
		return err
	}
	if spec.IsSubreaper {
		j.tree = processTree{parentPID: os.Getpid()}
		go j.reapChildren(cmd.Process)
		return nil
	}
	j.tree = processTree{root: identifyProcess(cmd.Process.Pid), tag: spec.Tag}
	// On macOS the process table may omit a process that has already exited.
	j.tree.root.PID = cmd.Process.Pid
	if spec.RecordPath != "" {
		// No sync: the recorded process does not survive a power failure either.
		_ = store.WriteCacheJSON(spec.RecordPath, j.tree.root)
	}
	go j.reapRoot(cmd)
	return nil
}

// prepareCommand returns the command of the root process, connected to new output streams.
func (j *Job) prepareCommand(spec Spec) (*exec.Cmd, error) {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = slices.Concat(spec.Env, []string{"PWD=" + spec.Dir, string(spec.Tag)})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: spec.PTY, Ctty: syscall.Stdout}
	if spec.Stdin != nil {
		cmd.Stdin = spec.Stdin
	}
	stdout, err := openOutputStream(spec.Stdout, spec.PTY)
	if err != nil {
		return nil, err
	}
	j.outputs = append(j.outputs, stdout)
	cmd.Stdout = stdout.writeEnd
	cmd.Stderr = stdout.writeEnd
	if spec.Stderr != nil {
		stderr, err := openOutputStream(spec.Stderr, false)
		if err != nil {
			return nil, err
		}
		j.outputs = append(j.outputs, stderr)
		cmd.Stderr = stderr.writeEnd
	}
	return cmd, nil
}

// Exited returns a channel that is closed when the root process has exited. Descendants may still be running.
func (j *Job) Exited() <-chan struct{} { return j.rootExited }

// Suspend sends SIGSTOP to every process of the job.
func (j *Job) Suspend() { j.tree.suspend() }

// Resume sends SIGCONT to every process of the job.
func (j *Job) Resume() { signalAll(j.tree.listMembers(), syscall.SIGCONT) }

// Terminate terminates every process of the job, waits for the remaining output, and returns
// the exit code of the root process. The code is 128 plus the signal number if a signal killed it.
func (j *Job) Terminate() int {
	if !j.isKnownEmpty() {
		j.tree.terminate()
	}
	<-j.rootExited
	close(j.terminated)
	<-j.reaped
	j.closeOutputs()
	return j.exitCode
}

func (j *Job) closeOutputs() {
	for _, output := range j.outputs {
		output.close()
	}
}

// isKnownEmpty reports whether the root process has exited and left no descendant.
// In that common case, Terminate does not need to scan the process table.
func (j *Job) isKnownEmpty() bool {
	select {
	case <-j.rootExited:
		return j.isEmpty
	default:
		return false
	}
}

// reapRoot waits for the root process only.
func (j *Job) reapRoot(cmd *exec.Cmd) {
	_ = cmd.Wait()
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	j.exitCode = decodeExitCode(status)
	close(j.reaped)
	close(j.rootExited)
}

// reapChildren waits for the root process and for every orphan that is reparented to this process.
func (j *Job) reapChildren(root *os.Process) {
	childSignals := make(chan os.Signal, 1)
	signal.Notify(childSignals, syscall.SIGCHLD)
	defer signal.Stop(childSignals)
	rootPID := root.Pid
	_ = root.Release()
	defer close(j.reaped)

	var isRootReaped, isReported, isTerminated bool
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid == rootPID && !isRootReaped {
			j.exitCode = decodeExitCode(status)
			isRootReaped = true
		}
		if pid > 0 || errors.Is(err, syscall.EINTR) {
			continue
		}
		isEmpty := err != nil || isRootReaped && hasOnlyInitChildren()
		if (isRootReaped || isEmpty) && !isReported {
			j.isEmpty = isEmpty
			isReported = true
			close(j.rootExited)
		}
		if isEmpty || isTerminated {
			return
		}
		select {
		case <-childSignals:
		case <-j.terminated:
			isTerminated = true
		}
	}
}

func decodeExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
