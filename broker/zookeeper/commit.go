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

// finishJournal completes a predecessor's change if it was sealed, and discards
// it if not. Its request is also the first proof that this term may write.
func (t *term) finishJournal() error {
	var pages []string
	for t.stored[pagePath(len(pages))] != "" {
		pages = append(pages, t.stored[pagePath(len(pages))])
	}
	var writes []znodeChange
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
func clearJournal(pages int) []znodeChange {
	writes := []znodeChange{{Path: sealPath, Delete: true}}
	for page := pages - 1; page >= 0; page-- {
		writes = append(writes, znodeChange{Path: pagePath(page), Delete: true})
	}
	return writes
}

func pagePath(page int) string { return fmt.Sprint(journalPath, "/", page) }

// split packs writes, in order, into at least one request.
func (t *term) split(writes []znodeChange) (requests [][]znodeChange) {
	start, size := 0, 0
	for i, w := range writes {
		if size += t.size(w); size > maxRequest {
			requests, start, size = append(requests, writes[start:i]), i, t.size(w)
		}
	}
	return append(requests, writes[start:])
}

func (t *term) size(w znodeChange) int { return len(t.store.root) + len(w.Path) + len(w.Data) + 100 }

func (t *term) sendAll(requests [][]znodeChange) error {
	for _, writes := range requests {
		if err := t.send(writes); err != nil {
			return err
		}
	}
	return nil
}

// send makes one fenced transaction of some writes.
//
// When a connection breaks, the request on it may or may not have arrived. Each
// one therefore raises a counter from a known version, and a repeat that finds
// the counter raised already knows that the first went through.
func (t *term) send(writes []znodeChange) error {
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
