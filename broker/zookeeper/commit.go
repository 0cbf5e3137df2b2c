package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

const (
	// ZooKeeper hangs up on a request of 1 MiB (jute.maxbuffer).
	maxRequest = 900_000
	anyVersion = -1
)

var errFenced = errors.New("/controller is no longer this broker's")

// write gives one znode its data, or deletes it. Doing one twice is harmless.
type write struct {
	Path   string `json:"path"`
	Data   string `json:"data,omitempty"`
	Delete bool   `json:"delete,omitempty"`
}

// Commit writes the znodes that the change affects.
func (t *term) Commit(records []metadata.Record) (*metadata.Image, error) {
	next := t.image.Apply(records)
	requests, err := t.plan(difference(t.znodes(t.image, next), t.znodes(next, t.image)))
	if err != nil {
		return nil, err
	}
	if err := t.sendAll(requests); err != nil {
		t.end()
		return nil, err
	}
	t.image = next
	return next, nil
}

// plan turns a change into requests, so that it happens wholly or not at all.
//
// One request is atomic. Several are not, and a controller that died between two
// would leave half a topic, or an ISR that names a replica not yet assigned. So a
// large change is first copied into a journal, and sealed. Up to the seal nothing
// has happened, and from then on the next controller can finish the job.
func (t *term) plan(writes []write) ([][]write, error) {
	for _, w := range writes {
		if t.size(w) > maxRequest {
			return nil, fmt.Errorf("%w: %s would hold %d bytes, more than ZooKeeper allows in one znode", metadata.ErrTooLarge, w.Path, len(w.Data))
		}
	}
	if requests := t.split(writes); len(requests) == 1 {
		return requests, nil
	}
	var journal []write
	for page := range slices.Chunk([]byte(encode(writes)), maxRequest/2) {
		journal = append(journal, write{Path: pagePath(len(journal)), Data: string(page)})
	}
	return t.split(slices.Concat(journal, []write{{Path: sealPath}}, writes, clearJournal(len(journal)))), nil
}

// finishJournal completes a predecessor's change if it was sealed, and discards
// it if not. Its request is also the first proof that this term may write.
func (t *term) finishJournal() error {
	var pages []string
	for t.stored[pagePath(len(pages))] != "" {
		pages = append(pages, t.stored[pagePath(len(pages))])
	}
	var writes []write
	if _, sealed := t.stored[sealPath]; sealed {
		if err := decode(journalPath, strings.Join(pages, ""), &writes); err != nil {
			return err
		}
		events.Controller.Info("change-finished", "The last controller stopped in the middle of a change to {znodes} znodes; finishing it", "znodes", len(writes)).Log()
	}
	return t.sendAll(t.split(append(writes, clearJournal(len(pages))...)))
}

// clearJournal removes the seal first and page 0 last, so that whatever is left
// after a crash is unsealed and can be found.
func clearJournal(pages int) []write {
	writes := []write{{Path: sealPath, Delete: true}}
	for page := pages - 1; page >= 0; page-- {
		writes = append(writes, write{Path: pagePath(page), Delete: true})
	}
	return writes
}

func pagePath(page int) string { return fmt.Sprint(journalPath, "/", page) }

// split packs writes, in order, into at least one request.
func (t *term) split(writes []write) (requests [][]write) {
	start, size := 0, 0
	for i, w := range writes {
		if size += t.size(w); size > maxRequest {
			requests, start, size = append(requests, writes[start:i]), i, t.size(w)
		}
	}
	return append(requests, writes[start:])
}

func (t *term) size(w write) int { return len(t.store.root) + len(w.Path) + len(w.Data) + 100 }

func (t *term) sendAll(requests [][]write) error {
	for _, writes := range requests {
		if err := t.send(writes); err != nil {
			return err
		}
	}
	return nil
}

// fence is the condition on every write.
//
// A controller that was frozen past its session wakes up sure that it is still
// the controller, and no check of its own can help: it could freeze again just
// after. So ZooKeeper checks, in the same transaction as the write, that nobody
// has raised the epoch and that /controller is still there.
//
// In Kafka: KafkaZkClient.wrapRequestWithControllerEpochCheck. Lab 16.
func (t *term) fence() []any {
	return []any{
		&zk.CheckVersionRequest{Path: t.store.root + epochPath, Version: t.epochVersion},
		&zk.CheckVersionRequest{Path: t.store.root + controllerPath, Version: anyVersion},
	}
}

// send makes one fenced transaction of some writes.
//
// When a connection breaks, the request on it may or may not have arrived. Each
// one therefore raises a counter from a known version, and a repeat that finds
// the counter raised already knows that the first went through.
func (t *term) send(writes []write) error {
	operations := append(t.fence(), &zk.SetDataRequest{Path: t.store.root + counterPath, Version: t.requests})
	counter := len(operations) - 1
	for _, w := range writes {
		path := t.store.root + w.Path
		switch _, exists := t.stored[w.Path]; {
		case w.Delete && exists:
			operations = append(operations, &zk.DeleteRequest{Path: path, Version: anyVersion})
		case exists:
			operations = append(operations, &zk.SetDataRequest{Path: path, Data: []byte(w.Data), Version: anyVersion})
		case !w.Delete:
			operations = append(operations, &zk.CreateRequest{Path: path, Data: []byte(w.Data), Acl: anyone})
		}
		t.stored.apply(w) // if the request fails, the term is over
	}
	repeat := false
	err := t.store.retry(t.ctx, func() error {
		results, err := t.store.conn.Multi(operations...)
		failed := slices.IndexFunc(results, func(r zk.MultiResponse) bool { return r.Error != nil })
		switch {
		case failed == counter && repeat:
			return nil
		case failed >= 0 && failed <= counter:
			return errFenced
		}
		repeat = true
		return err
	})
	t.requests++
	if errors.Is(err, context.Canceled) {
		return errors.New("the term ended before ZooKeeper answered; is a majority of its servers running?")
	}
	return err
}
