package sandbox

import (
	"fmt"
	"maps"
	"net/netip"
	"os"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/sandbox/proxy"
)

// defaultProxyPort is the proxy's port in the private network. It is below the lanes' ports and the ephemeral range.
const defaultProxyPort = 19780

// network is the proxy and the forwarded ports of a private network namespace. A nil *network filters nothing.
type network struct {
	proxy     *proxy.Proxy
	refusals  *refusalMonitor
	variables []string
	// forwards maps each forwarded port to its loopback addresses, which are the same inside and outside.
	forwards map[uint16][]netip.Addr
}

// openNetwork sets s.network if s has a private network namespace.
func (s *Sandbox) openNetwork(settings config.Sandbox, requirements Requirements) error {
	if !s.HasPrivateNetwork() {
		return nil
	}
	environ := os.Environ()
	allowlist := proxy.NewAllowlist(proxy.Sources{
		AllowHosts: settings.AllowHosts,
		Endpoints:  requirements.Endpoints,
		Environ:    environ,
		Checkout:   requirements.Checkout,
	})
	sockets := socketFactory(s.isolation.createSocket)
	n := &network{
		proxy:    proxy.New(proxy.Options{Allowlist: allowlist, Environ: environ, DialSandbox: sockets.dialLoopback}),
		refusals: startRefusalMonitor(sockets),
		forwards: groupByPort(allowlist.ListLoopbackHosts()),
	}
	s.network = n
	for port, addresses := range n.forwards {
		if err := n.forwardPort(sockets, port, addresses); err != nil {
			return err
		}
	}
	proxyAddress := netip.AddrPortFrom(getIPv4Loopback(), n.selectProxyPort())
	listener, err := sockets.listen(proxyAddress)
	if err != nil {
		return fmt.Errorf("start the sandbox's proxy on %s: %w; to run without it, set sandbox.network to open", proxyAddress, err)
	}
	n.proxy.Serve(listener)
	visibleEnviron, _ := s.FilterEnv(environ)
	n.variables = proxy.ListVariables(proxyAddress, visibleEnviron)
	return nil
}

// groupByPort returns the addresses of the loopback hosts for each of their ports.
func groupByPort(hosts []config.HostPattern) map[uint16][]netip.Addr {
	addressesByPort := map[uint16][]netip.Addr{}
	for _, host := range hosts {
		for _, port := range host.ListPorts() {
			for _, address := range listLoopbackAddresses(host) {
				if !slices.Contains(addressesByPort[port], address) {
					addressesByPort[port] = append(addressesByPort[port], address)
				}
			}
		}
	}
	return addressesByPort
}

// forwardPort listens on port at each of addresses. A connection goes to the same address on the machine, or, if that
// refuses it, to another of addresses: a client that resolves localhost cannot know which one the server has bound.
func (n *network) forwardPort(sockets socketFactory, port uint16, addresses []netip.Addr) error {
	for i, address := range addresses {
		listener, err := sockets.listen(netip.AddrPortFrom(address, port))
		if err != nil && address.Is6() {
			continue // The kernel may have IPv6 disabled.
		}
		if err != nil {
			return fmt.Errorf("forward port %d of %s into the sandbox: %w; to run without forwarding, set sandbox.network to open", port, address, err)
		}
		var targets []config.HostPattern
		for _, target := range slices.Concat(addresses[i:], addresses[:i]) {
			targets = append(targets, config.HostPattern{Host: target.String(), Port: port})
		}
		n.proxy.Forward(listener, targets)
	}
	return nil
}

func (n *network) selectProxyPort() uint16 {
	port := uint16(defaultProxyPort)
	for n.forwards[port] != nil {
		port--
	}
	return port
}

// listVariables returns the NAME=VALUE entries that direct programs to the proxy.
func (n *network) listVariables() []string {
	if n == nil {
		return nil
	}
	return slices.Clone(n.variables)
}

func (n *network) close() {
	if n != nil {
		n.proxy.Close()
		n.refusals.close()
	}
}

// ListForwardedPorts returns the loopback ports that lead out of the sandbox, and that its programs cannot bind.
func (s *Sandbox) ListForwardedPorts() []uint16 {
	if s == nil || s.network == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(s.network.forwards))
}

// TakeHostDenials returns the hosts that were denied since the previous call: those that the proxy rejected, and the
// loopback ports that refused a connection in the sandbox although the machine has a listener on them.
// Each target is a valid item for sandbox.allow_hosts.
func (s *Sandbox) TakeHostDenials() []ledger.Denial {
	if s == nil || s.network == nil {
		return nil
	}
	var hosts []string
	for _, port := range s.network.refusals.takeDeniedPorts() {
		hosts = append(hosts, config.HostPattern{Host: "localhost", Port: port}.String())
	}
	hosts = append(hosts, s.network.proxy.TakeDeniedHosts()...)
	var denials []ledger.Denial
	for _, host := range hosts[:min(len(hosts), proxy.MaxDeniedHosts)] {
		denials = append(denials, ledger.Denial{Kind: ledger.DenialHost, Target: host})
	}
	return denials
}
