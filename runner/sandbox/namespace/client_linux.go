package namespace

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// Namespaces is the parent's handle on an init process. It is safe for concurrent use.
type Namespaces struct {
	initProcess *os.Process
	// isBusy is set from Start until [Process.Release].
	isBusy atomic.Bool

	// mu guards control and isClosed, and is held from a request until its response.
	mu       sync.Mutex
	control  connection
	isClosed bool
}

// initPIDs is the set of the PIDs of the init processes that this process has started and not yet waited for.
var initPIDs sync.Map

// IsOwnInit reports whether pid is an init process that this process has started.
func IsOwnInit(pid int) bool {
	_, ok := initPIDs.Load(pid)
	return ok
}

// Open starts an init process and waits until it has mounted /proc, which fails on machines that allow
// a user namespace but no capabilities in it. If privateNetwork is set, the only network interface is a new loopback.
func Open(privateNetwork bool) (*Namespaces, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("create control socket: %w", err)
	}
	initProcess, err := startInit(os.NewFile(uintptr(ends[1]), "control"), privateNetwork)
	if err != nil {
		_ = unix.Close(ends[0])
		return nil, fmt.Errorf("create namespaces: %w", err)
	}
	initPIDs.Store(initProcess.Pid, true)
	n := &Namespaces{initProcess: initProcess, control: connection(ends[0])}
	response, err := n.control.receive()
	if err == nil {
		err = decodeError(response)
	}
	if err != nil {
		n.Close()
		return nil, fmt.Errorf("set up namespaces: %w", err)
	}
	return n, nil
}

// startInit starts the init process with control as [controlFD], and closes control.
func startInit(control *os.File, privateNetwork bool) (*os.Process, error) {
	defer control.Close()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	attributes := &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID,
		UidMappings: listIDMappings(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: listIDMappings(os.Getegid(), "/proc/self/gid_map"),
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SETPCAP, unix.CAP_NET_ADMIN, unix.CAP_NET_RAW,
			// A program can remove the permissions of a directory in which a later program needs a mount.
			unix.CAP_DAC_OVERRIDE,
		},
	}
	argv := []string{InitName}
	if privateNetwork {
		attributes.Cloneflags |= unix.CLONE_NEWNET
		argv = append(argv, privateNetworkArgument)
	}
	// /proc/self/exe names the running binary even after an upgrade has replaced the file.
	return os.StartProcess("/proc/self/exe", argv, &os.ProcAttr{
		Dir: "/",
		// No variable is inherited. These keep the runtime small: see [startsPerCollection].
		Env:   []string{"GOMAXPROCS=2", "GOGC=off"},
		Files: []*os.File{null, null, null, control},
		Sys:   attributes,
	})
}

// listIDMappings maps ownID to itself, which is all that an unprivileged user may map.
// For root it maps every ID in the file mapPath to itself, so that files keep their owners.
func listIDMappings(ownID int, mapPath string) []syscall.SysProcIDMap {
	content, err := os.ReadFile(mapPath)
	if os.Geteuid() != 0 || err != nil {
		return []syscall.SysProcIDMap{{ContainerID: ownID, HostID: ownID, Size: 1}}
	}
	var mappings []syscall.SysProcIDMap
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			firstID := parseInt(fields[0])
			mappings = append(mappings, syscall.SysProcIDMap{ContainerID: firstID, HostID: firstID, Size: parseInt(fields[2])})
		}
	}
	return mappings
}

// Start starts program without capabilities. Only one program runs at a time: see [Process.Release].
func (n *Namespaces) Start(program Program) (*Process, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	if n.isBusy.Swap(true) {
		readEnd.Close()
		return nil, fmt.Errorf("start %s: another program is running in the sandbox", program.Path)
	}
	process := &Process{InitPID: n.initProcess.Pid, exitPipe: readEnd, release: func() { n.isBusy.Store(false) }}
	_, err = n.call(message{
		fields: append([]string{startRequest}, encodeProgram(program)...),
		fds: []int{
			stdinIndex:    int(program.Stdin.Fd()),
			stdoutIndex:   int(program.Stdout.Fd()),
			stderrIndex:   int(program.Stderr.Fd()),
			rulesetIndex:  program.RulesetFD,
			exitPipeIndex: int(writeEnd.Fd()),
		},
	})
	if err != nil {
		readEnd.Close()
		process.Release()
		return nil, &os.PathError{Op: "fork/exec", Path: program.Path, Err: err}
	}
	return process, nil
}

// CreateSocket creates a socket in the network namespace. The arguments are those of socket(2).
func (n *Namespaces) CreateSocket(domain, socketType, protocol int) (*os.File, error) {
	response, err := n.call(message{
		fields: []string{socketRequest, strconv.Itoa(domain), strconv.Itoa(socketType), strconv.Itoa(protocol)},
	})
	if err == nil && len(response.fds) == 0 {
		// The kernel drops a passed descriptor if the receiver is at its limit.
		err = unix.EMFILE
	}
	if err != nil {
		return nil, fmt.Errorf("create socket in the sandbox: %w", err)
	}
	return os.NewFile(uintptr(response.fds[0]), "sandbox socket"), nil
}

// call sends request and returns the response.
func (n *Namespaces) call(request message) (message, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.isClosed {
		return message{}, os.ErrClosed
	}
	err := n.control.send(request)
	if err != nil && !errors.Is(err, unix.EPIPE) {
		return message{}, err
	}
	response, err := n.control.receive()
	if err != nil {
		return message{}, fmt.Errorf("the sandbox's init process %d has exited; run or resume again to start a new one", n.initProcess.Pid)
	}
	return response, decodeError(response)
}

// Close makes the init process terminate its descendants and exit. It does not wait, because the kernel takes
// milliseconds to destroy the namespaces.
func (n *Namespaces) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.isClosed {
		return
	}
	n.isClosed = true
	_ = unix.Close(int(n.control))
	go func() {
		_, _ = n.initProcess.Wait()
		initPIDs.Delete(n.initProcess.Pid)
	}()
}
