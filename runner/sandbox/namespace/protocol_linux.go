package namespace

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The first field of a request.
const (
	startRequest  = "start"
	socketRequest = "socket"
)

// Indexes of the descriptors of a start request.
const (
	stdinIndex = iota
	stdoutIndex
	stderrIndex
	rulesetIndex
	exitPipeIndex
	maxDescriptorCount
)

// message is a request or a response. The fields are not JSON, because paths and variables need not be UTF-8.
// A response has no fields on success, and otherwise an error text and an errno.
type message struct {
	fields []string
	fds    []int
}

func (m message) closeDescriptors() { closeAll(m.fds) }

func closeAll(fds []int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}

// connection is one end of the control socket. A message is a 32-bit length followed by NUL-terminated fields.
type connection int

func (c connection) send(m message) error {
	data := make([]byte, 4)
	for _, field := range m.fields {
		if strings.Contains(field, "\x00") {
			return unix.EINVAL
		}
		data = append(append(data, field...), 0)
	}
	binary.NativeEndian.PutUint32(data, uint32(len(data)-4))
	var rights []byte
	if len(m.fds) > 0 {
		rights = unix.UnixRights(m.fds...)
	}
	for len(data) > 0 {
		n, err := unix.SendmsgN(int(c), data, rights, nil, unix.MSG_NOSIGNAL)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return err
		}
		data = data[n:]
		rights = nil
	}
	return nil
}

func (c connection) receive() (message, error) {
	var m message
	header, err := c.readBytes(4, &m.fds)
	var data []byte
	if err == nil {
		data, err = c.readBytes(int(binary.NativeEndian.Uint32(header)), &m.fds)
	}
	if err != nil {
		m.closeDescriptors()
		return message{}, err
	}
	fields := strings.Split(string(data), "\x00")
	m.fields = fields[:len(fields)-1]
	return m, nil
}

// readBytes reads exactly byteCount bytes, and appends the descriptors that arrive with them to fds.
func (c connection) readBytes(byteCount int, fds *[]int) ([]byte, error) {
	data := make([]byte, byteCount)
	control := make([]byte, unix.CmsgSpace(4*maxDescriptorCount))
	for offset := 0; offset < byteCount; {
		n, controlBytes, _, _, err := unix.Recvmsg(int(c), data[offset:], control, unix.MSG_CMSG_CLOEXEC)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return nil, err
		case n == 0:
			return nil, io.EOF
		}
		offset += n
		headers, _ := unix.ParseSocketControlMessage(control[:controlBytes])
		for _, header := range headers {
			received, _ := unix.ParseUnixRights(&header)
			*fds = append(*fds, received...)
		}
	}
	return data, nil
}

// remoteError is an error from the init process. It wraps the errno, so that errors.Is works in the parent.
type remoteError struct {
	text  string
	errno unix.Errno
}

func (e remoteError) Error() string { return e.text }

func (e remoteError) Unwrap() error { return e.errno }

func encodeError(err error) message {
	if err == nil {
		return message{}
	}
	errno, _ := errors.AsType[unix.Errno](err)
	return message{fields: []string{err.Error(), strconv.Itoa(int(errno))}}
}

func decodeError(response message) error {
	if len(response.fields) == 0 {
		return nil
	}
	return remoteError{text: response.fields[0], errno: unix.Errno(parseInt(response.fields[1]))}
}

// encodeProgram returns the fields of a start request. The descriptors are sent separately.
func encodeProgram(p Program) []string {
	fields := slices.Concat([]string{
		p.Path, p.Dir, strconv.FormatBool(p.ControllingTerminal), strconv.Itoa(len(p.Args)), strconv.Itoa(len(p.Env)),
	}, p.Args, p.Env)
	for _, mount := range p.Mounts {
		fields = append(fields, string(mount.Kind), mount.Path, mount.Source)
	}
	return fields
}

func decodeProgram(fields []string) Program {
	const argsStart = 5
	envStart := argsStart + parseInt(fields[3])
	mountsStart := envStart + parseInt(fields[4])
	p := Program{
		Path:                fields[0],
		Dir:                 fields[1],
		ControllingTerminal: fields[2] == "true",
		Args:                fields[argsStart:envStart],
		Env:                 fields[envStart:mountsStart],
	}
	for mount := range slices.Chunk(fields[mountsStart:], 3) {
		p.Mounts = append(p.Mounts, Mount{Kind: MountKind(mount[0]), Path: mount[1], Source: mount[2]})
	}
	return p
}

// parseInt parses a field that the other end formatted with strconv.Itoa.
func parseInt(field string) int {
	value, _ := strconv.Atoi(field)
	return value
}
