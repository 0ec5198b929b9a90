package proc

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// OpenPTY opens a PTY in raw mode, which passes every byte through unchanged.
func OpenPTY() (master, slave *os.File, err error) {
	// creack/pty must be v1.1.25 or later. Earlier versions pass stack addresses to ioctl as integers.
	// If the stack moves during the call, they open /dev/pts/0, which may be the user's terminal.
	polledMaster, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer polledMaster.Close()
	_, err = term.MakeRaw(int(slave.Fd()))
	if err == nil {
		err = pty.Setsize(slave, &pty.Winsize{Rows: 50, Cols: 200})
	}
	if err == nil {
		master, err = duplicateWithoutPoller(polledMaster)
	}
	if err != nil {
		return nil, nil, errors.Join(err, slave.Close())
	}
	return master, slave, nil
}

// duplicateWithoutPoller returns a duplicate of file that is not registered with Go's network poller.
// Reads from the PTY are blocking, but the poller would still wake a thread each time data arrives.
func duplicateWithoutPoller(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}
