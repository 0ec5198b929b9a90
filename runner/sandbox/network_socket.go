package sandbox

import (
	"net"
	"net/netip"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/nightlane/nightlane/runner/config"
)

// socketFactory creates an unbound socket in the private network namespace. The arguments are those of socket(2).
type socketFactory func(domain, socketType, protocol int) (*os.File, error)

func getIPv4Loopback() netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, 1}) }

// listLoopbackAddresses returns the addresses at which the loopback host is expected, the most specific first.
func listLoopbackAddresses(host config.HostPattern) []netip.Addr {
	addresses := []netip.Addr{getIPv4Loopback(), netip.IPv6Loopback()}
	if address, err := netip.ParseAddr(host.Host); err == nil && address.IsLoopback() && !slices.Contains(addresses, address) {
		return []netip.Addr{address}
	}
	return addresses
}

// openTCPSocket creates a blocking TCP socket of the family of address, and calls prepare on it.
func (create socketFactory) openTCPSocket(address netip.AddrPort, prepare func(fd int, address unix.Sockaddr) error) (*os.File, error) {
	domain := unix.AF_INET6
	var socketAddress unix.Sockaddr = &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
	if address.Addr().Is4() {
		domain = unix.AF_INET
		socketAddress = &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	file, err := create(domain, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	if err := prepare(int(file.Fd()), socketAddress); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func (create socketFactory) listen(address netip.AddrPort) (net.Listener, error) {
	file, err := create.openTCPSocket(address, func(fd int, address unix.Sockaddr) error {
		if err := unix.Bind(fd, address); err != nil {
			return os.NewSyscallError("bind", err)
		}
		return os.NewSyscallError("listen", unix.Listen(fd, unix.SOMAXCONN))
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

// dialLoopback connects to target in the private network namespace. It returns the error of the first address.
func (create socketFactory) dialLoopback(target config.HostPattern) (net.Conn, error) {
	var firstErr error
	for _, address := range listLoopbackAddresses(target) {
		file, err := create.openTCPSocket(netip.AddrPortFrom(address, target.Port), unix.Connect)
		if err == nil {
			conn, err := net.FileConn(file)
			_ = file.Close()
			return conn, err
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}
