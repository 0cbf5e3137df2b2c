// Package metrics serves a node's figures to Prometheus, and reads such a page.
//
// The broker only counts. Here its counts get the names that Apache Kafka's MBeans have
// under the example rules of Prometheus's JMX exporter, so that dashboards and alerts
// carry over. Consumer lag, which Kafka does not report, has kafka_exporter's names.
//
//	names.go     every metric, with its MBean and its meaning
//	collect.go   one scrape, and the figures of replicas and of the controller
//	requests.go  requests, queues and threads
//	groups.go    groups, and their lag
//	client.go    reading an endpoint
package metrics

import (
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"glassbroker/broker"
	"glassbroker/broker/events"
	"glassbroker/broker/listeners"
)

const (
	// A scrape of many partitions takes megabytes, so only a few may run at once.
	mostScrapes   = 4
	clientTimeout = 30 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Server is a node's endpoint. A nil one serves nothing.
type Server struct {
	http     http.Server
	listener net.Listener
	opened   time.Time
	page     atomic.Pointer[http.Handler] // nil until the node has started
}

// Listen takes the address, or returns nil for an empty one. Call it before the node
// starts, so that a port that is taken stops a node that has done nothing yet.
func Listen(address string) (*Server, error) {
	if address == "" {
		return nil, nil //nolint:nilnil // a nil server is one that is off
	}
	listener, err := listeners.Listen(address)
	if err != nil {
		return nil, fmt.Errorf("metrics.address: %w", err)
	}
	s := &Server{listener: listener, opened: time.Now()}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", s.serve)
	routes.Handle("GET /{$}", http.RedirectHandler("/metrics", http.StatusFound))
	s.http = http.Server{
		Handler: routes, ReadTimeout: clientTimeout, WriteTimeout: clientTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 16 << 10,
	}
	go s.http.Serve(listener) //nolint:errcheck // it ends with an error when closed
	return s, nil
}

// Address is where the server is bound.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Attach begins to serve the figures of a node that has started.
func (s *Server) Attach(node *broker.Node) {
	if s == nil {
		return
	}
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	options := promhttp.HandlerOpts{MaxRequestsInFlight: mostScrapes, ErrorHandling: promhttp.ContinueOnError}
	s.page.Store(new(promhttp.HandlerFor(prometheus.Gatherers{newCollector(node, s.opened), process}, options)))
	events.Server.Info("metrics-served", "metrics are at http://{address}/metrics, for whoever can connect there", "address", s.Address()).Log()
}

// serve fails while the node starts. Zeros would pass for good health.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	page := s.page.Load()
	if page == nil {
		http.Error(w, "the node has not started yet", http.StatusServiceUnavailable)
		return
	}
	(*page).ServeHTTP(w, r)
}

// Close frees the address.
func (s *Server) Close() {
	if s != nil {
		_ = s.http.Close()
		_ = s.listener.Close() // Serve may not have taken it yet
	}
}
