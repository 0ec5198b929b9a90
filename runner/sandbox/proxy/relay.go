package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

// acceptRetryDelay is the pause after a failed accept, as when the process has no free file descriptor.
const acceptRetryDelay = 100 * time.Millisecond

// Forward relays each connection of listener to the first of addresses that accepts it, until p is closed.
// It does not block.
func (p *Proxy) Forward(listener net.Listener, addresses []config.HostPattern) {
	context.AfterFunc(p.ctx, func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				time.Sleep(acceptRetryDelay)
				continue
			}
			go p.forwardConnection(client, addresses)
		}
	}()
}

func (p *Proxy) forwardConnection(client net.Conn, addresses []config.HostPattern) {
	defer client.Close()
	for _, address := range addresses {
		if server, err := p.dialMachine(p.ctx, address.String(), false); err == nil {
			relay(p.ctx, client, server)
			return
		}
	}
}

// relay copies data in both directions until both have ended, either has failed, or ctx is done.
// It closes both connections.
func relay(ctx context.Context, client, server net.Conn) {
	closeBoth := func() {
		_ = client.Close()
		_ = server.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	uploaded := make(chan struct{})
	go func() {
		defer close(uploaded)
		// A server may respond and close before it has read the request, so a failure here must not discard the response.
		_, _ = io.Copy(server, client)
		closeWrite(server)
	}()
	if _, err := io.Copy(client, server); err != nil {
		closeBoth()
	}
	closeWrite(client)
	<-uploaded
}

// closeWrite signals the end of the data to the peer of conn. It closes a connection that cannot be half-closed.
func closeWrite(conn net.Conn) {
	if halfCloser, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = halfCloser.CloseWrite()
	} else {
		_ = conn.Close()
	}
}
