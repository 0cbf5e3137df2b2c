// Package web is what the book and the live view share: a server that answers
// only its own pages, and the colours that both are drawn in.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"glassbroker/broker/listeners"
)

// Assets holds assets/base.css and assets/theme.js.
//
//go:embed assets
var Assets embed.FS

// Listener is a page's port.
type Listener struct {
	net.Listener
	name string // the host, as it was asked for
}

// Listen takes the value of a --listen flag: HOST:PORT, or a port alone for loopback.
func Listen(address string) (*Listener, error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return nil, errors.New("--listen takes PORT or HOST:PORT, such as 8080 or 0.0.0.0:8080")
	}
	if host == "" {
		host = "127.0.0.1" // opening the page to a network takes saying so
	}
	listener, err := listeners.Listen(net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; --listen chooses another address", err)
	}
	return &Listener{listener, host}, nil
}

// Loopback reports whether only this machine can connect.
func (l *Listener) Loopback() bool { return l.Addr().(*net.TCPAddr).IP.IsLoopback() }

// URL is what to open in a browser on this machine. It ends with a slash.
func (l *Listener) URL() string {
	address := l.Addr().(*net.TCPAddr)
	host := l.name
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port)) + "/"
}

// Serve serves pages behind the guard until ctx ends, and then returns nil.
func (l *Listener) Serve(ctx context.Context, pages http.Handler) error {
	server := &http.Server{
		Handler:     guard{name: l.name, loopback: l.Loopback(), next: pages},
		ReadTimeout: 30 * time.Second, IdleTimeout: time.Minute,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(l.Listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
