package namespace

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// controlFD is the init process's end of the control socket.
	controlFD              = 3
	privateNetworkArgument = "private-network"
	// gracePeriod is how long programs have to exit after SIGTERM when the parent has exited.
	gracePeriod = 2 * time.Second
	// killTimeout is how long a start waits for the survivors of the previous program to exit after SIGKILL.
	killTimeout = 10 * time.Second
	// startsPerCollection is the number of starts between garbage collections. Automatic collection is off, because
	// it either lets the heap grow to 4 MB or runs during start-up, and it wakes an idle process.
	startsPerCollection = 16
)

//nolint:gochecknoinits // The dispatch must precede the initialization of other packages, and work in every test binary.
func init() {
	// The PID check ensures that kill(-1) reaches only the processes of a new PID namespace.
	if len(os.Args) > 0 && os.Args[0] == InitName && os.Getpid() == 1 {
		runInit(len(os.Args) > 1 && os.Args[1] == privateNetworkArgument)
		syscall.Exit(0)
	}
}

// initProcess is the state of PID 1.
type initProcess struct {
	views      viewCache
	startCount int
	// reaped is closed when the latest program and its descendants have exited. It is nil before the first start.
	reaped chan struct{}
}

// runInit serves requests until the parent closes the control socket.
func runInit(privateNetwork bool) {
	control := connection(controlFD)
	setupErr := setUpInit(privateNetwork)
	if err := control.send(encodeError(setupErr)); err != nil || setupErr != nil {
		return
	}
	var p initProcess
	for {
		request, err := control.receive()
		if err != nil {
			p.signalAndWait(unix.SIGTERM, gracePeriod)
			return
		}
		response := p.handleRequest(request)
		// If the parent has exited, the next receive fails.
		_ = control.send(response)
		response.closeDescriptors()
	}
}

func setUpInit(privateNetwork bool) error {
	resetSignalHandlers()
	name := []byte(InitName + "\x00")
	_, _, nameErrno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0)
	if nameErrno != 0 {
		return fmt.Errorf("set command name: %w", nameErrno)
	}
	// The thread that starts a program has the program's credentials. This stops the program from tracing that thread.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("disable tracing: %w", err)
	}
	if err := unix.CloseRange(controlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("set close-on-exec: %w", err)
	}
	if err := mountProc(); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	if !privateNetwork {
		return nil
	}
	if err := enableLoopback(); err != nil {
		return fmt.Errorf("enable loopback interface: %w", err)
	}
	return nil
}

// resetSignalHandlers removes the Go runtime's handlers, most of which end the process.
// The kernel discards a signal from inside the namespace if PID 1 has no handler for it.
func resetSignalHandlers() {
	const maxSignal, signalSetBytes = 64, 8
	var defaultAction [4]uint64 // a zero struct sigaction, which means SIG_DFL
	for signal := uintptr(1); signal <= maxSignal; signal++ {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(&defaultAction)), 0, signalSetBytes, 0, 0)
	}
}

func enableLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// handleRequest returns the response to request, and closes the request's descriptors.
func (p *initProcess) handleRequest(request message) message {
	defer request.closeDescriptors()
	arguments := request.fields[1:]
	if request.fields[0] == startRequest {
		return encodeError(p.startProgram(decodeProgram(arguments), request.fds))
	}
	fd, err := unix.Socket(parseInt(arguments[0]), parseInt(arguments[1])|unix.SOCK_CLOEXEC, parseInt(arguments[2]))
	if err != nil {
		return encodeError(err)
	}
	return message{fds: []int{fd}}
}

func (p *initProcess) startProgram(program Program, fds []int) error {
	// No earlier program may change a path while it is being mounted.
	if !p.signalAndWait(unix.SIGKILL, killTimeout) {
		return errors.New("a process of the previous program is still running after SIGKILL")
	}
	exitFD, err := unix.FcntlInt(uintptr(fds[exitPipeIndex]), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	exitPipe := os.NewFile(uintptr(exitFD), "exit pipe")
	reaped := make(chan struct{})
	var pid int
	err = RunOnTemporaryThread(func() (err error) {
		if err := p.views.enterView(program.Mounts, fds[rulesetIndex]); err != nil {
			return err
		}
		if err := dropCapabilities(); err != nil {
			return fmt.Errorf("drop capabilities: %w", err)
		}
		if err := RestrictThread(fds[rulesetIndex]); err != nil {
			return err
		}
		pid, err = syscall.ForkExec(program.Path, program.Args, &syscall.ProcAttr{
			Dir:   program.Dir,
			Env:   program.Env,
			Files: []uintptr{uintptr(fds[stdinIndex]), uintptr(fds[stdoutIndex]), uintptr(fds[stderrIndex])},
			Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: program.ControllingTerminal, Ctty: syscall.Stdout},
		})
		return err
	})
	if err != nil {
		exitPipe.Close()
		return err
	}
	p.reaped = reaped
	go func() {
		defer close(reaped)
		reapChildren(pid, exitPipe)
	}()
	p.startCount++
	if p.startCount%startsPerCollection == 0 {
		go runtime.GC()
	}
	return nil
}

// reapChildren reports the exit of rootPID on exitPipe, and returns when this process has no child left.
func reapChildren(rootPID int, exitPipe *os.File) {
	var exit Exit
	for pid := 0; pid != rootPID; {
		pid, _ = syscall.Wait4(-1, &exit.Status, unix.WALL, nil)
	}
	exit.HasSurvivors = reapExitedChildren(unix.WNOHANG)
	exit.writeTo(exitPipe)
	exitPipe.Close()
	reapExitedChildren(0)
}

// reapExitedChildren calls wait4 with options until it reaps no child, and reports whether a child is left.
func reapExitedChildren(options int) (hasChildren bool) {
	for {
		pid, err := syscall.Wait4(-1, nil, options|unix.WALL, nil)
		if pid <= 0 && !errors.Is(err, unix.EINTR) {
			return err == nil
		}
	}
}

// signalAndWait sends signal to every other process of the namespace, and reports whether all exit within timeout.
func (p *initProcess) signalAndWait(signal unix.Signal, timeout time.Duration) bool {
	if p.reaped == nil {
		return true
	}
	select {
	case <-p.reaped:
		return true
	default:
	}
	_ = unix.Kill(-1, signal)
	// A stopped process cannot handle SIGTERM until it is continued.
	_ = unix.Kill(-1, unix.SIGCONT)
	select {
	case <-p.reaped:
		return true
	case <-time.After(timeout):
		return false
	}
}
