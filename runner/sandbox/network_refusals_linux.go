package sandbox

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Offsets and flags in a TCP header.
const (
	tcpSequenceOffset = 4
	tcpFlagsOffset    = 13
	tcpSYN            = 0x02
	tcpRST            = 0x04
	tcpACK            = 0x10
	// capturedBytes covers the longest IPv4 header, and the TCP header up to its flags.
	capturedBytes = 60 + tcpFlagsOffset + 1
)

// refusalMonitor finds the ports of the private network that refused a connection and never accepted one.
// It reads the kernel's replies to connection requests from raw sockets, so it is idle unless a program connects.
type refusalMonitor struct {
	sockets []rawSocket

	mu sync.Mutex
	// refusedPorts is cleared by takeDeniedPorts. servedPorts is not: a program may poll a server that it has stopped.
	refusedPorts, servedPorts map[uint16]bool
}

// rawSocket receives the TCP segments of one address family.
type rawSocket struct {
	conn *net.IPConn
	raw  syscall.RawConn
	// hasIPHeader is set for IPv4. An IPv6 socket delivers only the payload.
	hasIPHeader bool
}

// startRefusalMonitor observes the address families for which the kernel provides a raw socket, which may be none.
func startRefusalMonitor(create socketFactory) *refusalMonitor {
	m := &refusalMonitor{refusedPorts: map[uint16]bool{}, servedPorts: map[uint16]bool{}}
	for _, domain := range []int{unix.AF_INET, unix.AF_INET6} {
		socket, err := openRawSocket(create, domain)
		if err != nil {
			continue
		}
		m.sockets = append(m.sockets, socket)
		// The receive buffer overflows after a few hundred connections, so it is also drained whenever it is readable.
		go func() {
			_ = socket.raw.Read(func(fd uintptr) (done bool) {
				m.drainSocket(int(fd), socket.hasIPHeader)
				return false
			})
		}()
	}
	return m
}

func openRawSocket(create socketFactory, domain int) (rawSocket, error) {
	file, err := create(domain, unix.SOCK_RAW, unix.IPPROTO_TCP)
	if err != nil {
		return rawSocket{}, err
	}
	defer file.Close()
	socket := rawSocket{hasIPHeader: domain == unix.AF_INET}
	filter := buildReplyFilter(socket.hasIPHeader)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.SetsockoptSockFprog(int(file.Fd()), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &program); err != nil {
		return rawSocket{}, err
	}
	conn, err := net.FilePacketConn(file)
	if err != nil {
		return rawSocket{}, err
	}
	var ok bool
	if socket.conn, ok = conn.(*net.IPConn); !ok {
		return rawSocket{}, errors.Join(errors.ErrUnsupported, conn.Close())
	}
	socket.raw, err = socket.conn.SyscallConn()
	return socket, err
}

// buildReplyFilter returns a BPF program that passes the two replies to a SYN: a SYN-ACK, and the RST-ACK of a closed
// port. The latter has the sequence number 0, unlike the reset of an established connection.
func buildReplyFilter(hasIPHeader bool) []unix.SockFilter {
	loadTCPOffset := unix.SockFilter{Code: unix.BPF_LDX | unix.BPF_IMM}
	if hasIPHeader {
		loadTCPOffset = unix.SockFilter{Code: unix.BPF_LDX | unix.BPF_B | unix.BPF_MSH}
	}
	const jumpIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	return []unix.SockFilter{
		loadTCPOffset,
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_IND, K: tcpFlagsOffset},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: tcpSYN | tcpRST | tcpACK},
		{Code: jumpIfEqual, K: tcpSYN | tcpACK, Jt: 3},
		{Code: jumpIfEqual, K: tcpRST | tcpACK, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_IND, K: tcpSequenceOffset},
		{Code: jumpIfEqual, K: 0, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: capturedBytes},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	}
}

// drainSocket records the source ports of the queued replies. It does not block.
func (m *refusalMonitor) drainSocket(fd int, hasIPHeader bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var packet [capturedBytes]byte
	for {
		if _, err := unix.Read(fd, packet[:]); err != nil {
			return
		}
		segment := packet[:]
		if hasIPHeader {
			segment = packet[4*(packet[0]&0x0f):]
		}
		port := binary.BigEndian.Uint16(segment)
		if segment[tcpFlagsOffset]&tcpRST != 0 {
			m.refusedPorts[port] = true
		} else {
			m.servedPorts[port] = true
		}
	}
}

// takeDeniedPorts returns, sorted, the ports that were refused since the previous call, that were never served in the
// sandbox, and on which the machine has a listener.
func (m *refusalMonitor) takeDeniedPorts() []uint16 {
	for _, socket := range m.sockets {
		_ = socket.raw.Control(func(fd uintptr) { m.drainSocket(int(fd), socket.hasIPHeader) })
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	listListeningPorts := sync.OnceValue(func() []uint16 {
		ipv4Table, _ := os.ReadFile("/proc/net/tcp")
		ipv6Table, _ := os.ReadFile("/proc/net/tcp6")
		return parseListeningPorts(string(ipv4Table) + string(ipv6Table))
	})
	var ports []uint16
	for port := range m.refusedPorts {
		if !m.servedPorts[port] && slices.Contains(listListeningPorts(), port) {
			ports = append(ports, port)
		}
	}
	clear(m.refusedPorts)
	slices.Sort(ports)
	return ports
}

func (m *refusalMonitor) close() {
	for _, socket := range m.sockets {
		_ = socket.conn.Close()
	}
}

// parseListeningPorts returns the ports at which localhost reaches a listener in table, the content of /proc/net/tcp.
func parseListeningPorts(table string) []uint16 {
	const listenState = "0A"
	var ports []uint16
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[3] != listenState {
			continue
		}
		hexAddress, hexPort, _ := strings.Cut(fields[1], ":")
		// The address is printed as 32-bit words in the machine's byte order.
		words, _ := hex.DecodeString(hexAddress)
		var addressBytes []byte
		for ; len(words) >= 4; words = words[4:] {
			addressBytes = binary.NativeEndian.AppendUint32(addressBytes, binary.BigEndian.Uint32(words))
		}
		address, _ := netip.AddrFromSlice(addressBytes)
		address = address.Unmap()
		port, err := strconv.ParseUint(hexPort, 16, 16)
		if err == nil && (address.IsUnspecified() || address == getIPv4Loopback() || address == netip.IPv6Loopback()) {
			ports = append(ports, uint16(port))
		}
	}
	return ports
}
