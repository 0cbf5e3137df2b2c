// Package inspect lets a user look inside a broker of their own, given its PID.
//
// The broker answers HTTP on a unix socket, in a folder that only its user (and
// root) can enter. No port is opened, and no request changes what the broker does.
//
//	GET /state              State
//	GET /records?topic=T&partition=N   []Record; with &offset=O, that one whole
//	GET /threads            threads.Dump
//	GET /sockets            []Socket
//	GET /queues             []Queue
//	GET /traffic?after=N    Traffic; requests are read for a minute after each such question
//	GET /latest             []Latest; the same holds
//	GET /events?after=N     []events.Entry
//	GET /profile?for=5s     a CPU profile in pprof's format
package inspect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"runtime/pprof"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"glassbroker/broker"
	"glassbroker/broker/events"
	"glassbroker/broker/threads"
)

// Queue is one request queue: a combined node has two.
type Queue struct {
	Controller bool             `json:"controller"` // it serves the controller's listeners
	Waiting    int              `json:"waiting"`
	Capacity   int              `json:"capacity"`
	Recent     []threads.Timing `json:"recent"`
}

// Server answers for this process.
type Server struct {
	log    *events.Handler
	http   http.Server
	folder string
	quit   chan os.Signal
	node   atomic.Pointer[broker.Node] // nil until it has started
	tap    tap
}

// Start opens the socket, and makes SIGQUIT print a thread dump as it does in a
// JVM. Call it before the node starts: a start that hangs is worth a look too.
func Start(log *events.Handler) *Server {
	s := &Server{log: log, quit: make(chan os.Signal, 1)}
	signal.Notify(s.quit, syscall.SIGQUIT)
	go func() {
		for range s.quit {
			fmt.Print(threads.TakeDump())
		}
	}()

	socket, folder, err := listen()
	if err != nil {
		events.Server.Warn("inspection-off", "glass jstack, sockets, requests and profile cannot reach this broker: {cause}. SIGQUIT still prints a dump.",
			"cause", err).Log()
		return s
	}
	s.folder, s.http.Handler = folder, s.routes()
	go s.http.Serve(socket) //nolint:errcheck // it ends with an error when closed
	return s
}

// Attach shows the server a node that has started.
func (s *Server) Attach(node *broker.Node) {
	node.Watch(func(request *threads.Request) { s.tap.look(node, request) })
	s.node.Store(node)
}

// Close removes the socket.
func (s *Server) Close() {
	signal.Stop(s.quit)
	close(s.quit)
	_ = s.http.Close()
	_ = os.RemoveAll(s.folder) // or else the next broker to start does it
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	serveJSON := func(path string, answer func(*http.Request) any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			_ = json.NewEncoder(w).Encode(answer(r)) // fails only when the asker has left
		})
	}
	serveJSON("/state", func(*http.Request) any { return describe(s.node.Load()) })
	mux.HandleFunc("GET /records", s.serveRecords)
	serveJSON("/threads", func(*http.Request) any { return threads.TakeDump() })
	mux.HandleFunc("GET /sockets", s.serveSockets)
	serveJSON("/queues", func(*http.Request) any { return s.describeQueues() })
	serveJSON("/traffic", func(r *http.Request) any { return s.traffic(after(r)) })
	serveJSON("/latest", func(*http.Request) any { return s.latest() })
	serveJSON("/events", func(r *http.Request) any { return s.log.After(after(r)) })
	mux.HandleFunc("GET /profile", profile)
	return mux
}

func after(r *http.Request) int64 {
	sequence, _ := strconv.ParseInt(r.FormValue("after"), 10, 64) // 0, for all, when absent
	return sequence
}

func (s *Server) describeQueues() (all []Queue) {
	node := s.node.Load()
	if node == nil {
		return nil
	}
	for i, queue := range node.Queues() {
		waiting, capacity := queue.Depth()
		// A voter starts before the broker in the same process.
		all = append(all, Queue{i == 0 && node.IsVoter(), waiting, capacity, queue.Recent()})
	}
	return all
}

func profile(w http.ResponseWriter, r *http.Request) {
	length, err := time.ParseDuration(r.FormValue("for"))
	if err == nil {
		err = pprof.StartCPUProfile(w)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(length):
	case <-r.Context().Done():
	}
}
