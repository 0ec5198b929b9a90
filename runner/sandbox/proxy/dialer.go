package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"github.com/nightlane/nightlane/runner/config"
)

// dialTimeout limits the time to establish a connection, including the handshake with an upstream proxy.
const dialTimeout = 30 * time.Second

// errLocalAddress means that a host with [accessRemote] resolved to an address that is not remote.
var errLocalAddress = errors.New("the host resolves to a loopback or link-local address")

// route describes how to reach an allowed destination.
type route struct {
	target config.HostPattern
	// upstream is the user's own proxy, or nil for a direct connection.
	upstream *url.URL
	// isRemoteOnly restricts a direct connection to the addresses that [isRemoteAddress] accepts.
	isRemoteOnly bool
}

// newUpstreamSelector returns a function that gives the user's proxy for a URL, or nil if environ configures none.
func newUpstreamSelector(environ []string) func(*url.URL) (*url.URL, error) {
	settings := httpproxy.Config{
		HTTPProxy:  findVariable(environ, "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
		HTTPSProxy: findVariable(environ, "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
		NoProxy:    findVariable(environ, "no_proxy", "NO_PROXY"),
	}
	return settings.ProxyFunc()
}

// dialMachine connects to address from the machine's network namespace. For isRemoteOnly, it checks each resolved
// address immediately before the connection, so that a second DNS answer cannot differ from the checked one.
func dialMachine(ctx context.Context, address string, isRemoteOnly bool) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if isRemoteOnly {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if parsed, err := netip.ParseAddrPort(resolved); err != nil || !isRemoteAddress(parsed.Addr()) {
				return errLocalAddress
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, "tcp", address)
}

// dialUpstream connects to target through the proxy upstream. Its errors do not contain the proxy's credentials.
func dialUpstream(ctx context.Context, upstream *url.URL, target string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	var dialer socks.ContextDialer = &net.Dialer{}
	defaultPort := "80"
	switch upstream.Scheme {
	case "http":
	case "https":
		dialer = &tls.Dialer{}
		defaultPort = "443"
	default:
		return dialSOCKS(ctx, upstream, target)
	}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), defaultPort)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := requestTunnel(conn, upstream.User, target); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func dialSOCKS(ctx context.Context, upstream *url.URL, target string) (net.Conn, error) {
	dialer, err := socks.FromURL(upstream, socks.Direct)
	if err != nil {
		return nil, err
	}
	contextDialer, ok := dialer.(socks.ContextDialer)
	if !ok {
		return nil, fmt.Errorf("unsupported proxy scheme %q", upstream.Scheme)
	}
	return contextDialer.DialContext(ctx, "tcp", target)
}

// requestTunnel sends a CONNECT request for target on conn, and consumes the header of the response.
func requestTunnel(conn net.Conn, user *url.Userinfo, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteReader{conn}), request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("CONNECT returned status %d", response.StatusCode)
	}
	return nil
}

// byteReader reads one byte at a time, so that a buffer on top of it consumes no data after a response header.
type byteReader struct{ conn net.Conn }

func (r byteReader) Read(buffer []byte) (int, error) {
	return r.conn.Read(buffer[:min(len(buffer), 1)])
}
