package config

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// The ports that a [HostPattern] without a port matches.
const (
	HTTPPort  = 80
	HTTPSPort = 443
)

const maxHostNameBytes = 253

var hostNamePattern = text.LazyRegexp(`^(\*\.)?[a-z0-9_][a-z0-9_-]*(\.[a-z0-9_][a-z0-9_-]*)*$`)

// HostPattern is an item of sandbox.allow_hosts.
type HostPattern struct {
	// Host is a lowercase name, an IP address, or "*." and a domain, which matches the subdomains at any depth.
	Host string
	// Port is 0 for both [HTTPPort] and [HTTPSPort].
	Port uint16
}

// ParseHostPattern parses HOST, *.DOMAIN, either with :PORT, or a URL, of which it keeps the host and the port.
func ParseHostPattern(s string) (HostPattern, error) {
	host, port, err := splitHostPattern(strings.TrimSpace(s))
	if err != nil {
		return HostPattern{}, err
	}
	pattern := HostPattern{Host: strings.TrimSuffix(strings.ToLower(host), ".")}
	if address, err := netip.ParseAddr(pattern.Host); err == nil && address.Zone() == "" {
		pattern.Host = address.Unmap().String()
	} else if pattern.Host == "*" {
		return HostPattern{}, errors.New("* is not a host; to allow every host, set sandbox.network to open")
	} else if len(pattern.Host) > maxHostNameBytes || !hostNamePattern().MatchString(pattern.Host) {
		return HostPattern{}, errors.New("expected HOST, *.DOMAIN or HOST:PORT in ASCII, such as docs.rs, *.example.com or localhost:5432")
	}
	if port != "" {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return HostPattern{}, errors.New("expected a port from 1 to 65535 after the colon")
		}
		pattern.Port = uint16(number)
	}
	return pattern, nil
}

// splitHostPattern returns the host and the port of s, without validating them. port is "" if s has none.
func splitHostPattern(s string) (host, port string, err error) {
	if !strings.Contains(s, "://") {
		s = strings.TrimSuffix(s, "/")
		if host, port, err := net.SplitHostPort(s); err == nil && port != "" {
			return host, port, nil
		}
		return strings.TrimSuffix(strings.TrimPrefix(s, "["), "]"), "", nil
	}
	parsed, err := url.Parse(s)
	if err != nil {
		return "", "", errors.New("the URL is malformed; give only its HOST or HOST:PORT")
	}
	if parsed.Port() == "" && parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", "", errors.New("only an http or https URL has a default port; give HOST:PORT")
	}
	return parsed.Hostname(), parsed.Port(), nil
}

// normalizeHostPattern is the [parseFunc] of sandbox.allow_hosts.
func normalizeHostPattern(s string) (string, error) {
	pattern, err := ParseHostPattern(s)
	return pattern.String(), err
}

// String returns the form that [ParseHostPattern] accepts, which for a pattern with a port is also a dial address.
func (p HostPattern) String() string {
	if p.Port == 0 {
		return p.Host
	}
	return net.JoinHostPort(p.Host, strconv.Itoa(int(p.Port)))
}

// ListPorts returns the ports that p matches.
func (p HostPattern) ListPorts() []uint16 {
	if p.Port == 0 {
		return []uint16{HTTPPort, HTTPSPort}
	}
	return []uint16{p.Port}
}

// IsWildcard reports whether p has the form *.DOMAIN.
func (p HostPattern) IsWildcard() bool { return strings.HasPrefix(p.Host, "*.") }

// IsLoopback reports whether a connection to p.Host goes to the loopback interface, regardless of DNS.
func (p HostPattern) IsLoopback() bool {
	if address, err := netip.ParseAddr(p.Host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return p.Host == "localhost" || strings.HasSuffix(p.Host, ".localhost")
}

// Matches reports whether p matches target, which must have a port and no wildcard.
func (p HostPattern) Matches(target HostPattern) bool {
	if !slices.Contains(p.ListPorts(), target.Port) {
		return false
	}
	if p.IsWildcard() {
		return strings.HasSuffix(target.Host, p.Host[1:])
	}
	return p.Host == target.Host
}
