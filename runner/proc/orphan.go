package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// StartOrphan starts argv with its standard input on a pipe, and returns the write end.
// The program therefore reads EOF when this process exits, even if this process is killed.
// An intermediate shell orphans the program, so that it is in no job's tree: call this before [SetSubreaper].
func StartOrphan(stderr *os.File, argv ...string) (*os.File, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer readEnd.Close()
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@" <&3 3<&- &`, "sh"}, argv...)...)
	cmd.Stderr = stderr
	cmd.ExtraFiles = []*os.File{readEnd}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Run(); err != nil {
		writeEnd.Close()
		return nil, err
	}
	return writeEnd, nil
}
