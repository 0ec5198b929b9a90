package proxy

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

const testTimeout = time.Minute

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T comparable](t *testing.T, subject string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s = %v, expected %v", subject, actual, expected)
	}
}

func assertContains(t *testing.T, actual string, expected ...string) {
	t.Helper()
	for _, part := range expected {
		if !strings.Contains(actual, part) {
			t.Errorf("%q does not contain %q", actual, part)
		}
	}
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func startServer(t *testing.T, handler http.HandlerFunc) net.Addr {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr()
}

// startEchoServer serves one connection. It responds with the received data only after the client has half-closed.
func startEchoServer(t *testing.T) net.Addr {
	t.Helper()
	listener := listenOnLoopback(t)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			data, _ := io.ReadAll(conn)
			fmt.Fprintf(conn, "received %s", data)
			conn.Close()
		}
	}()
	return listener.Addr()
}

// testProxy is a proxy for which the user has allowed user.invalid, and provider.invalid is built in.
type testProxy struct {
	*Proxy
	address string
}

// startProxy starts a proxy whose direct connections all go to origin.
func startProxy(t *testing.T, origin net.Addr, environ ...string) testProxy {
	t.Helper()
	p := New(Options{
		Allowlist: NewAllowlist(Sources{AllowHosts: []string{"user.invalid"}, Endpoints: []string{"provider.invalid"}}),
		Environ:   environ,
		DialSandbox: func(target config.HostPattern) (net.Conn, error) {
			return nil, errors.New("no listener in the sandbox at " + target.String())
		},
	})
	p.dialMachine = func(ctx context.Context, _ string, isRemoteOnly bool) (net.Conn, error) {
		return dialMachine(ctx, origin.String(), isRemoteOnly)
	}
	listener := listenOnLoopback(t)
	p.Serve(listener)
	t.Cleanup(p.Close)
	return testProxy{Proxy: p, address: listener.Addr().String()}
}

func sendData(t *testing.T, address, data string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	requireNoError(t, err)
	t.Cleanup(func() { conn.Close() })
	requireNoError(t, conn.SetDeadline(time.Now().Add(testTimeout)))
	_, err = io.WriteString(conn, data)
	requireNoError(t, err)
	return conn
}

func readAll(t *testing.T, reader io.Reader) string {
	t.Helper()
	data, err := io.ReadAll(reader)
	requireNoError(t, err)
	return string(data)
}

// sendRequest sends a request without a body, and returns all that the proxy sends before it closes the connection.
func (p testProxy) sendRequest(t *testing.T, methodAndTarget string) string {
	t.Helper()
	return readAll(t, sendData(t, p.address, methodAndTarget+" HTTP/1.0\r\n\r\n"))
}

func (p testProxy) newTransport() *http.Transport {
	return &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: p.address}), ResponseHeaderTimeout: testTimeout}
}

func TestProxy_ForwardsRequestUnchanged(t *testing.T) {
	p := startProxy(t, startServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s %v", r.Host, r.RequestURI, body, r.Header)
	}))
	conn := sendData(t, p.address, "POST http://user.invalid/@a%2fb?x=1;y HTTP/1.0\r\nHost: other.invalid\r\n"+
		"Proxy-Connection: close\r\nAuthorization: dummy\r\nContent-Length: 4\r\n\r\nbody")
	assertContains(t, readAll(t, conn), "user.invalid /@a%2fb?x=1;y body map[Authorization:[dummy] Content-Length:[4]]")
}

func TestProxy_StreamsEventsBeforeResponseEnds(t *testing.T) {
	p := startProxy(t, startServer(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "data: first\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	response, err := (&http.Client{Transport: p.newTransport(), Timeout: testTimeout}).Get("http://user.invalid/")
	requireNoError(t, err)
	defer response.Body.Close()
	line, _ := bufio.NewReader(response.Body).ReadString('\n')
	assertEqual(t, "event", line, "data: first\n")
}

func TestProxy_RelaysUpgradedConnection(t *testing.T) {
	p := startProxy(t, startServer(t, func(w http.ResponseWriter, r *http.Request) {
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", r.Header.Get("Upgrade"))
		data, _ := io.ReadAll(buffered)
		fmt.Fprintf(conn, "received %s", data)
	}))
	conn := sendData(t, p.address, "GET http://user.invalid/ HTTP/1.1\r\nHost: user.invalid\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, nil)
	requireNoError(t, err)
	defer response.Body.Close()
	assertEqual(t, "status", response.StatusCode, http.StatusSwitchingProtocols)
	fmt.Fprint(conn, "frame")
	closeWrite(conn)
	assertEqual(t, "reply", readAll(t, reader), "received frame")
}

func TestProxy_TunnelRelaysEarlyDataAndHalfClose(t *testing.T) {
	conn := sendData(t, startProxy(t, startEchoServer(t)).address, "CONNECT user.invalid:443 HTTP/1.1\r\nHost: user.invalid\r\n\r\nearly")
	closeWrite(conn)
	assertEqual(t, "reply", readAll(t, conn), "HTTP/1.1 200 Connection established\r\n\r\nreceived early")
}

func TestProxy_CloseEndsTunnels(t *testing.T) {
	p := startProxy(t, listenOnLoopback(t).Addr())
	reader := bufio.NewReader(sendData(t, p.address, "CONNECT user.invalid:443 HTTP/1.0\r\n\r\n"))
	statusLine, _ := reader.ReadString('\n')
	assertContains(t, statusLine, " 200 ")
	p.Close()
	assertEqual(t, "remaining data", readAll(t, reader), "\r\n")
}

func TestProxy_RecordsOnlyActionableDenials(t *testing.T) {
	p := startProxy(t, startServer(t, func(http.ResponseWriter, *http.Request) { t.Error("a denied request reached the server") }))
	for _, test := range []struct{ request, expected string }{
		{"GET http://Other.invalid/a", "403 Forbidden (nightlane: the sandbox denies connections to other.invalid; the user can add it to sandbox.allow_hosts)\r\n"},
		{"CONNECT other.invalid:443", "\r\n\r\nnightlane: the sandbox denies connections to other.invalid;"},
		{"CONNECT user.invalid:22", "denies connections to user.invalid:22;"},
		// The test's dialer resolves the built-in name to a loopback address.
		{"CONNECT provider.invalid:443", "403 Forbidden"},
		{"GET http://provider.invalid/", "403 Forbidden"},
		{"CONNECT statsig.anthropic.com:443", "403 Forbidden"},
		{"GET http://localhost:3000/", "502 Bad Gateway (nightlane: connect to localhost:3000: no listener in the sandbox"},
		{"CONNECT 127.0.0.1:3000", "no listener in the sandbox at 127.0.0.1:3000"},
		{"CONNECT *.invalid:443", "400 Bad Request"},
		{"GET ftp://user.invalid/", "400 Bad Request"},
		{"GET /", "400 Bad Request"},
	} {
		assertContains(t, p.sendRequest(t, test.request), test.expected)
	}
	assertEqual(t, "denied hosts", strings.Join(p.TakeDeniedHosts(), " "), "other.invalid user.invalid:22 provider.invalid")
	assertEqual(t, "hosts in the next call", len(p.TakeDeniedHosts()), 0)
}

func TestProxy_LimitsRecordedDenials(t *testing.T) {
	p := startProxy(t, listenOnLoopback(t).Addr())
	for i := range MaxDeniedHosts + 5 {
		p.sendRequest(t, fmt.Sprintf("CONNECT host%d.invalid:443", i))
	}
	assertEqual(t, "host count", len(p.TakeDeniedHosts()), MaxDeniedHosts)
}

func TestProxy_ChainsToUserProxy(t *testing.T) {
	upstream := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		credentials, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Header.Get("Proxy-Authorization"), "Basic "))
		if string(credentials) == "user:incorrect" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.0 200 OK\r\n\r\n%s %s as %q", r.Method, r.RequestURI, credentials)
	})
	proxyURL := "http://user:dummy@" + upstream.String()
	p := startProxy(t, upstream, "HTTP_PROXY="+proxyURL, "https_proxy="+proxyURL, "NO_PROXY=user.invalid")
	assertContains(t, p.sendRequest(t, "CONNECT provider.invalid:443"), `CONNECT provider.invalid:443 as "user:dummy"`)
	assertContains(t, p.sendRequest(t, "GET http://provider.invalid/a"), `GET http://provider.invalid/a as "user:dummy"`)
	assertContains(t, p.sendRequest(t, "GET http://user.invalid/a"), `GET /a as ""`)
	assertContains(t, p.sendRequest(t, "CONNECT other.invalid:443"), "403 Forbidden")

	response := startProxy(t, upstream, "ALL_PROXY=user:incorrect@"+upstream.String()).sendRequest(t, "CONNECT user.invalid:443")
	assertContains(t, response, "502 Bad Gateway", "through the proxy "+upstream.String(), "status 407")
	assertEqual(t, "the response contains the password", strings.Contains(response, "incorrect"), false)
}

func TestProxy_ChainsToSOCKSProxy(t *testing.T) {
	listener := listenOnLoopback(t)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		greeting, request := make([]byte, 3), make([]byte, 7+len("user.invalid"))
		_, _ = io.ReadFull(conn, greeting)
		fmt.Fprint(conn, "\x05\x00")
		_, _ = io.ReadFull(conn, request)
		fmt.Fprintf(conn, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00connected to %s", request[5:len(request)-2])
	}()
	p := startProxy(t, listener.Addr(), "HTTPS_PROXY=socks5://"+listener.Addr().String())
	assertContains(t, p.sendRequest(t, "CONNECT user.invalid:443"), "connected to user.invalid")
}

func TestForward_UsesFirstAddressThatAccepts(t *testing.T) {
	server := startEchoServer(t)
	p := New(Options{})
	defer p.Close()
	p.dialMachine = func(ctx context.Context, address string, isRemoteOnly bool) (net.Conn, error) {
		if address != "second.invalid:1" {
			return nil, errors.New("connection refused")
		}
		return dialMachine(ctx, server.String(), isRemoteOnly)
	}
	listener := listenOnLoopback(t)
	p.Forward(listener, parseHosts("first.invalid:1", "second.invalid:1"))
	conn := sendData(t, listener.Addr().String(), "query")
	closeWrite(conn)
	assertEqual(t, "reply", readAll(t, conn), "received query")
}
