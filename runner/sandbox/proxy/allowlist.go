package proxy

import (
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/nightlane/nightlane/runner/config"
)

// access is the decision of an [Allowlist] about one destination.
type access int

const (
	// accessDenied is recorded as a denial, and accessDeniedSilently is not.
	accessDenied access = iota
	accessDeniedSilently
	// accessRemote allows only the addresses that [isRemoteAddress] accepts.
	accessRemote
	accessAnyAddress
)

// Sources are the inputs of an [Allowlist].
type Sources struct {
	// AllowHosts is the setting sandbox.allow_hosts.
	AllowHosts []string
	// Endpoints are the agents' providers. A URL or HOST:PORT is the user's choice, and a bare host is built in.
	Endpoints []string
	// Environ is the user's environment, which names mirrors and locates the config files that name more.
	Environ []string
	// Checkout is the directory whose lock files are read. Sandboxed programs must not be able to write it.
	Checkout string
}

// Allowlist decides which destinations a sandbox may connect to. It is safe for concurrent use.
type Allowlist struct {
	// userHosts were chosen by the user, so they may resolve to any address.
	userHosts         hostList
	builtInHosts      hostList
	telemetryHosts    hostList
	listLockFileHosts func() hostList
}

// NewAllowlist reads the user's package manager settings. Lock files are read when a host is first not found elsewhere.
func NewAllowlist(sources Sources) *Allowlist {
	allowlist := &Allowlist{
		userHosts:         slices.Concat(parseHosts(sources.AllowHosts...), listMirrors(sources.Environ)),
		builtInHosts:      splitHosts(registryHosts),
		telemetryHosts:    splitHosts(telemetryHosts),
		listLockFileHosts: sync.OnceValue(func() hostList { return readLockFileHosts(sources.Checkout) }),
	}
	for _, endpoint := range sources.Endpoints {
		if strings.Contains(endpoint, ":") {
			allowlist.userHosts = append(allowlist.userHosts, parseHosts(endpoint)...)
		} else {
			allowlist.builtInHosts = append(allowlist.builtInHosts, parseHosts(endpoint)...)
		}
	}
	return allowlist
}

// ListLoopbackHosts returns the services on the machine's loopback interface that the user has named.
func (a *Allowlist) ListLoopbackHosts() []config.HostPattern {
	return slices.DeleteFunc(slices.Clone(a.userHosts), func(host config.HostPattern) bool { return !host.IsLoopback() })
}

func (a *Allowlist) decideAccess(target config.HostPattern) access {
	switch {
	case a.userHosts.matches(target):
		return accessAnyAddress
	case a.telemetryHosts.matches(target):
		return accessDeniedSilently
	case !a.builtInHosts.matches(target) && !a.listLockFileHosts().matches(target):
		return accessDenied
	}
	// The dialer checks the addresses of a name. It does not see a literal address that goes to an upstream proxy.
	if address, err := netip.ParseAddr(target.Host); err == nil && !isRemoteAddress(address) {
		return accessDenied
	}
	return accessRemote
}

// isRemoteAddress reports whether address is a unicast address that is neither loopback nor link-local.
// Private ranges are remote, because a company's DNS may resolve a public registry to its own mirror.
func isRemoteAddress(address netip.Addr) bool { return address.Unmap().IsGlobalUnicast() }

type hostList []config.HostPattern

func (l hostList) matches(target config.HostPattern) bool {
	return slices.ContainsFunc(l, func(pattern config.HostPattern) bool { return pattern.Matches(target) })
}

// parseHosts returns the valid patterns among items.
func parseHosts(items ...string) hostList {
	var hosts hostList
	for _, item := range items {
		if host, err := config.ParseHostPattern(item); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// splitHosts converts a constant list of normalized host names, which white space separates.
func splitHosts(names string) hostList {
	var hosts hostList
	for name := range strings.FieldsSeq(names) {
		hosts = append(hosts, config.HostPattern{Host: name})
	}
	return hosts
}
