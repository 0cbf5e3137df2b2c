package live

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/internal/web"
)

//go:embed page
var pageFiles embed.FS

// DefaultAddress is where the page listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:8090"

// lookTimeout bounds a question that a page is waiting on.
const lookTimeout = 5 * time.Second

// Page is the live view of one cluster.
type Page struct {
	Watcher  *Watcher
	Files    fs.FS // the chapters and the source, for the book
	Title    Text
	Language string // "ko" opens it in Korean, whatever the browser prefers
	// Controls is nil for a cluster that is only watched.
	Controls Controls
	// Stage is for a lab. It may be nil.
	Stage func() Stage
}

// Controls is the far side of the page's buttons.
type Controls interface {
	// Describe returns the Panel of page/types.js.
	Describe() any
	// Do returns at once. What comes of the action goes to the timeline.
	Do(Action) error
}

// Action is one press of a button. Each uses the fields that it needs.
type Action struct {
	Name     string `json:"name"`
	Node     int32  `json:"node"`
	Topic    string `json:"topic"`
	Key      string `json:"key"`
	Value    string `json:"value"`
	Count    int    `json:"count"`
	Acks     string `json:"acks"`
	Group    string `json:"group"`
	Consumer string `json:"consumer"`

	Partitions int `json:"partitions"`
	Replicas   int `json:"replicas"`
}

// Serve watches the cluster and serves the page until ctx ends.
func (p Page) Serve(ctx context.Context, listener *web.Listener) error {
	handler, err := p.handler()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	go p.Watcher.Run(ctx)
	return listener.Serve(ctx, handler)
}

func (p Page) handler() (http.Handler, error) {
	files, err := fs.Sub(pageFiles, "page")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /assets/", http.FileServerFS(web.Assets))
	chapters, err := mountBook(mux, p.Files)
	if err != nil {
		return nil, err
	}

	// run tells a tab that was left open that this is another cluster now.
	run := rand.Text()
	mux.HandleFunc("GET /api/about", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, map[string]any{"run": run, "title": p.Title, "language": p.Language, "chapters": chapters}, nil)
	})
	mux.HandleFunc("GET /api/cluster", func(w http.ResponseWriter, r *http.Request) {
		focus := Focus{Find: r.FormValue("find"), Partitions: number(r, "partitions"), Groups: number(r, "groups"), Clients: number(r, "clients")}
		answer := map[string]any{"run": run, "view": p.Watcher.snapshot().view(focus), "entries": p.Watcher.after(int64(number(r, "after")))}
		if p.Controls != nil {
			answer["panel"] = p.Controls.Describe()
		}
		if p.Stage != nil {
			answer["stage"] = p.Stage()
		}
		reply(w, answer, nil)
	})
	mux.HandleFunc("GET /api/history", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, p.Watcher.nodesNow().history.samples, nil)
	})
	mux.HandleFunc("GET /api/story", func(w http.ResponseWriter, r *http.Request) {
		story, err := p.Watcher.story(int64(number(r, "client")))
		reply(w, story, err)
	})
	mux.HandleFunc("GET /api/inside", p.askNode(func(ctx context.Context, n watched, _ *http.Request) (any, error) {
		return p.Watcher.lookInside(ctx, n)
	}))
	mux.HandleFunc("GET /api/records", p.askNode(func(ctx context.Context, n watched, r *http.Request) (any, error) {
		tp := metadata.TopicPartition{Topic: r.FormValue("topic"), Partition: int32(number(r, "partition"))}
		if r.Form.Has("offset") {
			return n.process.Record(ctx, tp, int64(number(r, "offset")))
		}
		return n.process.Records(ctx, tp)
	}))
	if p.Controls != nil {
		mux.HandleFunc("POST /api/action", p.act)
	}
	return mux, nil
}

// number reads a parameter, which is 0 when absent.
func number(r *http.Request, name string) int {
	value, _ := strconv.Atoi(r.FormValue(name))
	return value
}

// askNode serves a question for the node that ?node= names.
func (p Page) askNode(ask func(context.Context, watched, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := strconv.ParseInt(r.FormValue("node"), 10, 32)
		n, up := p.Watcher.nodesNow().answering(int32(id))
		if err != nil || !up {
			reply(w, nil, Text{"That node does not answer.", "노드가 응답하지 않습니다."})
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), lookTimeout)
		defer cancel()
		answer, err := ask(ctx, n, r)
		reply(w, answer, err)
	}
}

func (p Page) act(w http.ResponseWriter, r *http.Request) {
	var action Action
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 16<<10)).Decode(&action)
	if err == nil {
		err = p.Controls.Do(action)
	}
	reply(w, struct{}{}, err)
}

// reply sends the answer, or else the error as a Text.
func reply(w http.ResponseWriter, answer any, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if err != nil {
		text, translated := errors.AsType[Text](err)
		if !translated {
			text = Text{err.Error(), err.Error()}
		}
		answer = text
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = json.NewEncoder(w).Encode(answer) // fails only when the page has left
}
