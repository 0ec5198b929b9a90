package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach starts this executable with args in dir, in a new session, so that it outlives the caller.
// The child appends its output to logPath, and inherits extraFiles as descriptors 3 and up.
// exited is closed when the child has exited.
func Detach(dir, logPath string, extraFiles []*os.File, args ...string) (pid int, exited <-chan struct{}, err error) {
	executable, err := os.Executable()
	if err != nil {
		return 0, nil, err
	}
	log, err := openLog(logPath)
	if err != nil {
		return 0, nil, err
	}
	defer log.Close()
	cmd := exec.Command(executable, args...)
	cmd.Dir = dir
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.ExtraFiles = extraFiles
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, nil, err
	}
	reaped := make(chan struct{})
	go func() {
		defer close(reaped)
		_ = cmd.Wait()
	}()
	return cmd.Process.Pid, reaped, nil
}

// RedirectOutput appends this process's standard output and standard error, including any panic, to logPath.
func RedirectOutput(logPath string) error {
	log, err := openLog(logPath)
	if err != nil {
		return err
	}
	defer log.Close()
	fd := int(log.Fd())
	return errors.Join(unix.Dup2(fd, unix.Stdout), unix.Dup2(fd, unix.Stderr))
}

func openLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
