package listeners

import (
	"context"
	"net"
	"os"
	"strings"
	"syscall"
	"time"
)

// Listen binds a TCP address, unless a server on this machine already answers there.
//
// Binding alone does not find out. macOS lets 127.0.0.1:9092 be bound beside a server
// on *:9092, and every system lets localhost:9092 be bound beside one on [::1]:9092.
// The newcomer would take that server's clients, and hand it its own while it is down.
func Listen(address string) (net.Listener, error) {
	if answersOnLoopback(address) {
		cause := os.NewSyscallError("bind", syscall.EADDRINUSE)
		return nil, &net.OpError{Op: "listen", Net: "tcp " + address, Err: cause}
	}
	var settings net.ListenConfig
	settings.SetMultipathTCP(false)
	return settings.Listen(context.Background(), "tcp", address)
}

// answersOnLoopback dials no other address, since that might be another machine's.
func answersOnLoopback(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil || port == "0" {
		return false
	}
	var hosts []string
	switch ip := net.ParseIP(host); {
	case host == "" || ip.IsUnspecified() || strings.EqualFold(host, "localhost"):
		hosts = []string{"127.0.0.1", "::1"}
	case ip.IsLoopback():
		hosts = []string{host}
	}
	for _, host := range hosts {
		connection, err := net.DialTimeout("tcp", net.JoinHostPort(host, port), time.Second)
		if err == nil {
			_ = connection.Close()
			return true
		}
	}
	return false
}
