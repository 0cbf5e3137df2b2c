package zookeeper

import (
	"fmt"
	"slices"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/metadata"
)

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

// znodeChange gives one znode its data, or deletes it. Doing one twice is harmless.
type znodeChange struct {
	Path   string `json:"path"`
	Data   string `json:"data,omitempty"`
	Delete bool   `json:"delete,omitempty"`
}

// plan turns a change into requests, so that it happens wholly or not at all.
//
// One request is atomic. Several are not, and a controller that died between two
// would leave half a topic, or an ISR that names a replica not yet assigned. So a
// large change is first copied into a journal, and sealed. Up to the seal nothing
// has happened, and from then on the next controller can finish the job.
func (t *term) plan(writes []znodeChange) ([][]znodeChange, error) {
	for _, w := range writes {
		if t.size(w) > maxRequest {
			return nil, fmt.Errorf("%w: %s would hold %d bytes, more than ZooKeeper allows in one znode", metadata.ErrTooLarge, w.Path, len(w.Data))
		}
	}
	requests := t.split(writes)
	if len(requests) == 1 {
		return requests, nil
	}
	var journal []znodeChange
	for page := range slices.Chunk([]byte(encode(writes)), maxRequest/2) {
		journal = append(journal, znodeChange{Path: pagePath(len(journal)), Data: string(page)})
	}
	return t.split(slices.Concat(journal, []znodeChange{{Path: sealPath}}, writes, clearJournal(len(journal)))), nil
}
