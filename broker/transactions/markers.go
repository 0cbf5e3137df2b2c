package transactions

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

const (
	shortestPause = 5 * time.Millisecond
	longestPause  = 250 * time.Millisecond
	explainAfter  = 10 * time.Second
)

// delivery is one marker on its way to the partitions of a transaction.
//
// In Kafka: TransactionMarkerChannelManager.
type delivery struct {
	transaction *transaction // only to tell it from another: its fields need the shard's lock
	id          string
	from        *machine
	marker      records.Marker
	newEpoch    bool
	begun       time.Time
	pause       time.Duration

	mu      sync.Mutex
	left    []metadata.TopicPartition // those that have no marker yet
	awaited int                       // responses, in this round
}

// sendMarkers begins the second phase. The coordinator's epoch is its partition's leader
// epoch, so a partition can refuse the markers of a coordinator that has been replaced.
func (t *transaction) sendMarkers() {
	d := &delivery{
		transaction: t, id: t.id, from: t.machine, newEpoch: t.newEpoch, left: slices.Clone(t.partitions), pause: shortestPause,
		marker: records.Marker{Producer: t.producer, Commit: t.state == PrepareCommit, CoordinatorEpoch: t.LeaderEpoch},
	}
	t.out.Reply(func() { t.deliver(d) })
}

// sendRound sends one request to each leader. Rounds go on for as long as this broker is the coordinator.
func (c *Coordinator) sendRound(d *delivery) {
	if d.from.unloaded.Load() {
		return
	}
	if d.begun.IsZero() {
		d.begun = time.Now()
	}
	image := c.runtime.Load().Image()
	byLeader := map[int32][]metadata.TopicPartition{}
	d.left = slices.DeleteFunc(d.left, func(partition metadata.TopicPartition) bool {
		state, exists := image.Partition(partition)
		if exists && state.Leader != metadata.NoLeader {
			byLeader[state.Leader] = append(byLeader[state.Leader], partition)
		}
		return !exists // its topic has been deleted
	})
	d.awaited = len(byLeader) + 1
	for leader, partitions := range byLeader {
		c.Send(leader, d.request(partitions), func(response kmsg.Response, _ error) { c.noteResponse(d, response) })
	}
	c.noteResponse(d, nil)
}

func (d *delivery) request(partitions []metadata.TopicPartition) *kmsg.WriteTxnMarkersRequest {
	marker := kmsg.WriteTxnMarkersRequestMarker{
		ProducerID: d.marker.Producer.ID, ProducerEpoch: d.marker.Producer.Epoch,
		Committed: d.marker.Commit, CoordinatorEpoch: d.marker.CoordinatorEpoch,
	}
	if d.newEpoch {
		marker.TransactionVersion = kip890
	}
	for _, topic := range byTopic(partitions) {
		marker.Topics = append(marker.Topics, kmsg.WriteTxnMarkersRequestMarkerTopic{Topic: topic.Topic, Partitions: topic.Partitions})
	}
	return &kmsg.WriteTxnMarkersRequest{Version: 2, Markers: []kmsg.WriteTxnMarkersRequestMarker{marker}}
}

// noteResponse ends the round with its last response, which is nil if the leader gave none.
func (c *Coordinator) noteResponse(d *delivery, response kmsg.Response) {
	written := writtenIn(response)
	d.mu.Lock()
	d.left = slices.DeleteFunc(d.left, func(partition metadata.TopicPartition) bool { return written[partition] })
	d.awaited--
	roundIsOver := d.awaited == 0
	d.mu.Unlock()
	if !roundIsOver {
		return
	}
	if len(d.left) == 0 {
		c.complete(d)
		return
	}
	if time.Since(d.begun) > explainAfter {
		c.advice.Log(d.id, events.Transactions.Warn("markers-delayed",
			"the transaction of {id} is decided and cannot complete: {partitions} took no marker in {waited}. Each needs a leader and "+
				"min.insync.replicas", "id", d.id, "partitions", slices.Clone(d.left), "waited", explainAfter))
	}
	d.pause = min(2*d.pause, longestPause)
	time.AfterFunc(d.pause, func() { c.sendRound(d) })
}

func writtenIn(response kmsg.Response) map[metadata.TopicPartition]bool {
	written := map[metadata.TopicPartition]bool{}
	results, answered := response.(*kmsg.WriteTxnMarkersResponse)
	if !answered {
		return written
	}
	for _, marker := range results.Markers {
		for _, topic := range marker.Topics {
			for _, result := range topic.Partitions {
				err := kerr.ErrorForCode(result.ErrorCode)
				// A partition that has seen a later epoch has seen this transaction end.
				isDone := err == nil || errors.Is(err, kerr.InvalidProducerEpoch)
				written[metadata.TopicPartition{Topic: topic.Topic, Partition: result.Partition}] = isDone
			}
		}
	}
	return written
}

// complete has nothing to do if the machine is another by now: that one sends markers of its own.
func (c *Coordinator) complete(d *delivery) {
	_ = c.runtime.Load().Run(d.id, func(m *machine, now time.Time) error {
		if m.ids[d.id] == d.transaction {
			d.transaction.complete(now)
		}
		return nil
	})
}
