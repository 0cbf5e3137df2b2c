package playground

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/metadata"
	"glassbroker/internal/live"
)

const (
	mostRecords  = 1000 // for one press
	mostBuffered = 10 * mostRecords
	// deliveryTimeout outlasts an election after kill -9.
	deliveryTimeout = 20 * time.Second
)

// producer is an ordinary client, once for each value of acks.
type producer struct {
	clients map[string]*kgo.Client
	topics  *topics
	watcher *live.Watcher
	made    atomic.Int64
	stream  *stream // the latest, or nil; guarded by the playground's mu
}

func newProducer(addresses []string, watcher *live.Watcher) (*producer, error) {
	admin, err := kgo.NewClient(kgo.SeedBrokers(addresses...), kgo.ClientID("playground-admin"))
	if err != nil {
		return nil, err
	}
	p := &producer{clients: map[string]*kgo.Client{}, watcher: watcher}
	p.topics = &topics{admin: admin, watcher: watcher, ids: map[string]metadata.UUID{}}
	logger := &refusals{timeline: &watcher.Timeline, reported: map[string]time.Time{}}
	for name, acks := range map[string]kgo.Acks{"0": kgo.NoAck(), "1": kgo.LeaderAck(), "all": kgo.AllISRAcks()} {
		idempotence := kgo.DisableIdempotentWrite()
		if name == "all" {
			idempotence = kgo.AllowIdempotentProduceCancellation()
		}
		client, err := kgo.NewClient(kgo.SeedBrokers(addresses...), kgo.ClientID("producer-acks-"+name), kgo.WithLogger(logger),
			kgo.RequiredAcks(acks), idempotence, kgo.RecordPartitioner(spread{}),
			kgo.RecordDeliveryTimeout(deliveryTimeout), kgo.MaxBufferedRecords(2*mostBuffered),
			kgo.MetadataMinAge(250*time.Millisecond), kgo.MetadataMaxAge(3*time.Second),
			kgo.RequestTimeoutOverhead(5*time.Second), kgo.ProducerLinger(0))
		if err != nil {
			p.close()
			return nil, err
		}
		p.clients[name] = client
	}
	return p, nil
}

// spread hashes a key as Kafka does. Records without one go to each partition in
// turn, where a real client would stick to one for a whole batch.
type spread struct{}

func (spread) ForTopic(topic string) kgo.TopicPartitioner {
	keyed, turn := kgo.StickyKeyPartitioner(nil).ForTopic(topic), -1
	return kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
		return func(record *kgo.Record, partitions int) int {
			if record.Key != nil {
				return keyed.Partition(record, partitions)
			}
			turn++
			return turn % partitions
		}
	}).ForTopic(topic)
}

func (p *producer) client(a live.Action) (*kgo.Client, error) {
	client := p.clients[a.Acks]
	if client == nil {
		return nil, live.Textf("acks is 0, 1 or all.", "acks 값은 0, 1, all 중 하나입니다.")
	}
	return client, checkTopic(a.Topic)
}

func (p *producer) record(a live.Action) *kgo.Record {
	record := &kgo.Record{Topic: a.Topic, Partition: -1, Value: []byte(a.Value)}
	if a.Key != "" {
		record.Key = []byte(a.Key)
	}
	if a.Value == "" {
		record.Value = fmt.Append(nil, "record-", p.made.Add(1))
	}
	return record
}

func (p *producer) send(a live.Action) error {
	client, err := p.client(a)
	switch {
	case err != nil:
		return err
	case a.Count < 1 || a.Count > mostRecords:
		return live.Textf("Send from 1 to %d records at a time.", "한 번에 1~%d개까지 보낼 수 있습니다.", mostRecords)
	case client.BufferedProduceRecords() > mostBuffered:
		return live.Textf("Too many records are still waiting to be sent.", "아직 전송을 기다리는 레코드가 너무 많습니다.")
	}
	records := make([]*kgo.Record, a.Count)
	for i := range records {
		records[i] = p.record(a)
	}
	go func() {
		if !p.prepare(a.Topic) {
			return
		}
		began := time.Now()
		results := client.ProduceSync(context.Background(), records...)
		p.report(a, results, time.Since(began))
	}()
	return nil
}

// prepare makes sure of a topic. If it has been deleted and made again, the clients must
// forget the old one: they would go on sending its id, and be refused for ever.
func (p *producer) prepare(topic string) (exists bool) {
	if !p.topics.ensure(topic) {
		return false
	}
	if p.topics.isNew(topic) {
		for _, client := range p.clients {
			client.PurgeTopicsFromClient(topic)
		}
	}
	return true
}

func (p *producer) close() {
	if p.stream != nil {
		p.stream.stop()
	}
	p.topics.admin.Close()
	for _, client := range p.clients {
		client.Close()
	}
}
