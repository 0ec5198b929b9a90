// Package proxy connects a sandbox's private network to the allowed hosts, through an HTTP proxy and forwarded ports.
// It does not decrypt TLS. An idle proxy runs no timer.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// MaxDeniedHosts limits the result of [Proxy.TakeDeniedHosts].
	MaxDeniedHosts     = 32
	maxIdleConnections = 16
	maxMessageLength   = 700
	// drainTimeout limits the time for which the body of a rejected request is read.
	drainTimeout = 5 * time.Second
)

// Options are the parameters of [New].
type Options struct {
	Allowlist *Allowlist
	// Environ is the user's environment. Requests go through the proxy that it configures, if any.
	Environ []string
	// DialSandbox connects to a loopback address in the sandbox, for a client that ignores NO_PROXY.
	DialSandbox func(target config.HostPattern) (net.Conn, error)
}

// Proxy is an HTTP and CONNECT proxy. Its methods are safe for concurrent use.
type Proxy struct {
	options        Options
	selectUpstream func(*url.URL) (*url.URL, error)
	dialMachine    func(ctx context.Context, address string, isRemoteOnly bool) (net.Conn, error)
	server         *http.Server
	transport      *http.Transport
	// ctx is done when the proxy is closed, which ends the connections that server no longer tracks.
	ctx    context.Context
	cancel context.CancelFunc

	mu          sync.Mutex
	deniedHosts []string
}

// routeKey is the context key of a request's [route].
type routeKey struct{}

// New returns a proxy that is not serving yet. The caller must call [Proxy.Close].
func New(options Options) *Proxy {
	p := &Proxy{options: options, selectUpstream: newUpstreamSelector(options.Environ), dialMachine: dialMachine}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.server = &http.Server{ //nolint:gosec // only the sandbox can connect, and a timeout would wake an idle lane
		Handler:     http.HandlerFunc(p.handleRequest),
		BaseContext: func(net.Listener) context.Context { return p.ctx },
		ErrorLog:    log.New(io.Discard, "", 0),
	}
	p.transport = &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) { return getRoute(request.Context()).upstream, nil },
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			if getRoute(ctx).upstream != nil {
				return p.dialMachine(ctx, address, false)
			}
			return p.dialRoute(ctx, getRoute(ctx))
		},
		DisableCompression:  true,
		MaxIdleConns:        maxIdleConnections,
		MaxIdleConnsPerHost: maxIdleConnections,
	}
	return p
}

func getRoute(ctx context.Context) route {
	found, _ := ctx.Value(routeKey{}).(route)
	return found
}

// Serve handles the proxy requests on listener until p is closed. It does not block.
func (p *Proxy) Serve(listener net.Listener) {
	go func() { _ = p.server.Serve(listener) }()
}

// Close closes all listeners and connections.
func (p *Proxy) Close() {
	p.cancel()
	_ = p.server.Close()
	p.transport.CloseIdleConnections()
}

// TakeDeniedHosts returns the distinct hosts that were denied since the previous call, as items for sandbox.allow_hosts.
func (p *Proxy) TakeDeniedHosts() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	hosts := p.deniedHosts
	p.deniedHosts = nil
	return hosts
}

func (p *Proxy) handleRequest(w http.ResponseWriter, request *http.Request) {
	target, err := parseTarget(request)
	if err != nil {
		writeError(w, http.StatusBadRequest, "invalid proxy request: "+err.Error())
		return
	}
	selected := route{target: target}
	if !target.IsLoopback() {
		decision := p.options.Allowlist.decideAccess(target)
		if decision == accessDenied || decision == accessDeniedSilently {
			p.denyRequest(w, target, decision)
			return
		}
		selected.isRemoteOnly = decision == accessRemote
		selected.upstream, err = p.selectUpstream(&url.URL{Scheme: cmp.Or(request.URL.Scheme, "https"), Host: target.String()})
		if err != nil {
			// err may quote the proxy's password.
			writeError(w, http.StatusBadGateway, "HTTP_PROXY or HTTPS_PROXY in Nightlane's environment is not a valid URL")
			return
		}
	}
	if request.Method == http.MethodConnect {
		p.serveTunnel(w, selected)
	} else {
		p.forwardRequest(w, request, selected)
	}
}

// parseTarget returns the host and the port to which request is addressed.
func parseTarget(request *http.Request) (config.HostPattern, error) {
	defaultPort := uint16(config.HTTPSPort)
	if request.URL.Scheme == "http" {
		defaultPort = config.HTTPPort
	} else if request.URL.Scheme != "https" && request.Method != http.MethodConnect {
		return config.HostPattern{}, errors.New("expected CONNECT, or an absolute http or https URL")
	}
	target, err := config.ParseHostPattern(request.URL.Host)
	// A recorded wildcard would offer the user a whole domain to allow.
	if err != nil || target.IsWildcard() {
		return config.HostPattern{}, fmt.Errorf("%q is not a host", request.URL.Host)
	}
	target.Port = cmp.Or(target.Port, defaultPort)
	return target, nil
}

func (p *Proxy) dialRoute(ctx context.Context, selected route) (net.Conn, error) {
	switch {
	case selected.target.IsLoopback():
		return p.options.DialSandbox(selected.target)
	case selected.upstream != nil:
		return dialUpstream(ctx, selected.upstream, selected.target.String())
	}
	return p.dialMachine(ctx, selected.target.String(), selected.isRemoteOnly)
}

func (p *Proxy) serveTunnel(w http.ResponseWriter, selected route) {
	// The request's context is not used, because a client that half-closes its connection cancels it.
	server, err := p.dialRoute(p.ctx, selected)
	if err != nil {
		p.reportFailure(w, selected, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	// A client may send data before it has read the response.
	if _, err := io.CopyN(server, buffered, int64(buffered.Reader.Buffered())); err == nil {
		relay(p.ctx, client, server)
	}
}

func (p *Proxy) forwardRequest(w http.ResponseWriter, request *http.Request, selected route) {
	forwarder := httputil.ReverseProxy{
		// ReverseProxy removes the query parameters that it cannot parse, and the client's forwarding headers.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				r.Out.Header[name] = r.In.Header[name]
			}
		},
		Transport:     p.transport,
		FlushInterval: -1,
		ErrorLog:      p.server.ErrorLog,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { p.reportFailure(w, selected, err) },
	}
	_ = http.NewResponseController(w).EnableFullDuplex()
	forwarder.ServeHTTP(w, request.WithContext(context.WithValue(request.Context(), routeKey{}, selected)))
}

// reportFailure responds to a request whose destination could not be reached.
func (p *Proxy) reportFailure(w http.ResponseWriter, selected route, err error) {
	switch {
	case errors.Is(err, errLocalAddress):
		p.denyRequest(w, selected.target, accessDenied)
	case selected.upstream != nil:
		writeError(w, http.StatusBadGateway, fmt.Sprintf("connect to %s through the proxy %s: %v", selected.target, selected.upstream.Host, err))
	default:
		writeError(w, http.StatusBadGateway, fmt.Sprintf("connect to %s: %v", selected.target, err))
	}
}

func (p *Proxy) denyRequest(w http.ResponseWriter, target config.HostPattern, decision access) {
	if bareHost := (config.HostPattern{Host: target.Host}); bareHost.Matches(target) {
		target = bareHost
	}
	host := target.String()
	p.mu.Lock()
	if decision != accessDeniedSilently && len(p.deniedHosts) < MaxDeniedHosts && !slices.Contains(p.deniedHosts, host) {
		p.deniedHosts = append(p.deniedHosts, host)
	}
	p.mu.Unlock()
	writeError(w, http.StatusForbidden, fmt.Sprintf("the sandbox denies connections to %s; the user can add it to sandbox.allow_hosts", host))
}

// writeError sends message as the body and as the reason phrase, which is all that most clients show of a failed CONNECT.
func writeError(w http.ResponseWriter, statusCode int, message string) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	message = "nightlane: " + text.SingleLine(message, maxMessageLength)
	response := http.Response{
		StatusCode: statusCode, Status: http.StatusText(statusCode) + " (" + message + ")", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
		Body:   io.NopCloser(strings.NewReader(message + "\n")), ContentLength: int64(len(message) + 1), Close: true,
	}
	_ = response.Write(conn)
	// Closing with an unread request body would reset the connection before the client has read the response.
	closeWrite(conn)
	_ = conn.SetReadDeadline(time.Now().Add(drainTimeout))
	_, _ = io.Copy(io.Discard, conn)
}
