package playground

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/live"
)

const (
	mostRecords  = 1000 // for one press
	mostBuffered = 10 * mostRecords
	// deliveryTimeout outlasts an election after kill -9.
	deliveryTimeout = 20 * time.Second
	steadyInterval  = 500 * time.Millisecond
)

// producer is an ordinary client, once for each value of acks.
type producer struct {
	clients    map[string]*kgo.Client
	timeline   *live.Timeline
	made       atomic.Int64
	stopSteady context.CancelFunc // nil unless records are flowing; guarded by the playground's mu
}

func newProducer(addresses []string, timeline *live.Timeline) (*producer, error) {
	p := &producer{clients: map[string]*kgo.Client{}, timeline: timeline}
	logger := &refusals{timeline: timeline, reported: map[string]time.Time{}}
	for name, acks := range map[string]kgo.Acks{"0": kgo.NoAck(), "1": kgo.LeaderAck(), "all": kgo.AllISRAcks()} {
		idempotence := kgo.DisableIdempotentWrite()
		if name == "all" {
			idempotence = kgo.AllowIdempotentProduceCancellation()
		}
		client, err := kgo.NewClient(kgo.SeedBrokers(addresses...), kgo.ClientID("producer-acks-"+name), kgo.WithLogger(logger),
			kgo.RequiredAcks(acks), idempotence, kgo.AllowAutoTopicCreation(), kgo.RecordPartitioner(spread{}),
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
	record := &kgo.Record{Topic: a.Topic, Value: []byte(a.Value)}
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
		began := time.Now()
		results := client.ProduceSync(context.Background(), records...)
		p.report(a, results, time.Since(began))
	}()
	return nil
}

func (p *producer) report(a live.Action, results kgo.ProduceResults, took time.Duration) {
	failed := 0
	for _, result := range results {
		if result.Err != nil {
			failed++
		}
	}
	switch {
	case failed > 0:
		p.timeline.Warn(live.Textf("%d of your %d record(s) for %s were not acknowledged (acks=%s): %v",
			"%[3]s 토픽에 보낸 레코드 %[2]d개 중 %[1]d개가 성공 응답을 받지 못했습니다(acks=%[4]s): %[5]v", failed, a.Count, a.Topic, a.Acks, results.FirstErr()))
	case a.Acks == "0":
		p.timeline.Note(live.Textf("You sent %d record(s) to %s. With acks=0, nothing says whether they arrived.",
			"%[2]s 토픽에 레코드 %[1]d개를 보냈습니다. acks=0이므로 도착했는지는 알 수 없습니다.", a.Count, a.Topic))
	default:
		p.timeline.Note(live.Textf("You sent %d record(s) to %s, acknowledged after %d ms (acks=%s).",
			"%[2]s 토픽에 레코드 %[1]d개를 보냈고 %[3]d ms 뒤에 성공 응답을 받았습니다(acks=%[4]s).", a.Count, a.Topic, took.Milliseconds(), a.Acks))
	}
}

func (p *producer) toggleSteady(a live.Action) error {
	if p.stopSteady != nil {
		p.stopSteady()
		p.stopSteady = nil
		p.timeline.Note(live.Textf("You stopped the stream of records.", "연속 전송을 멈췄습니다."))
		return nil
	}
	client, err := p.client(a)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	p.stopSteady = stop
	p.timeline.Note(live.Textf("You started a stream of two records a second to %s (acks=%s).", "%s 토픽에 초당 레코드 2개씩 연속 전송을 시작했습니다(acks=%s).", a.Topic, a.Acks))
	go p.flow(ctx, client, a)
	return nil
}

// flow reports failures once in a while: each would be a line every half second.
func (p *producer) flow(ctx context.Context, client *kgo.Client, a live.Action) {
	var reported time.Time // the client runs its callbacks one at a time
	done := func(_ *kgo.Record, err error) {
		if err != nil && time.Since(reported) > deliveryTimeout {
			reported = time.Now()
			p.timeline.Warn(live.Textf("Records of the stream to %s are not being acknowledged: %v", "%s 토픽에 연속 전송한 레코드가 성공 응답을 받지 못하고 있습니다: %v", a.Topic, err))
		}
	}
	for {
		client.TryProduce(context.Background(), p.record(a), done)
		select {
		case <-ctx.Done():
			return
		case <-time.After(steadyInterval):
		}
	}
}

func (p *producer) close() {
	if p.stopSteady != nil {
		p.stopSteady()
	}
	for _, client := range p.clients {
		client.Close()
	}
}
