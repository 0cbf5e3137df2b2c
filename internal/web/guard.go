package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// policy lets a page load its own files only, run no inline script or style,
// and appear in nobody's frame.
const policy = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// guard keeps out the other sites that are open in the reader's browser. To
// them a loopback port is as near as any other, and a button here kills a broker.
type guard struct {
	name     string // the host that --listen named
	loopback bool
	next     http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	switch {
	case !g.ownHost(r.Host):
		http.Error(w, "This page does not answer to that host name. Use the address that glass printed.", http.StatusForbidden)
	case !ownOrigin(r):
		http.Error(w, "This page does not answer requests from other sites.", http.StatusForbidden)
	default:
		g.next.ServeHTTP(w, r)
	}
}

// ownHost defeats DNS rebinding, in which a stranger's name is pointed at this
// machine. An IP address cannot be rebound. The port is not compared, because a
// container's may be published under another number.
func (g guard) ownHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || !g.loopback
	}
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, g.name)
}

// ownOrigin lets another site do one thing: link to a page.
func ownOrigin(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
		return false
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return true
	}
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
}
