package replication

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
)

// A leader that has yet to hear of its own election is soon ready, so the first
// retry is quick. Pauses then double up to replica.fetch.backoff.ms.
const firstBackoff = 10 * time.Millisecond

// fetcherID says which of the num.replica.fetchers threads for one leader.
type fetcherID struct {
	number int
	leader int32
}

// fetcher is one ReplicaFetcherThread: a consumer of one leader, which writes
// what it reads to this broker's own logs.
//
// In Kafka: ReplicaFetcherThread. Lab 12.
type fetcher struct {
	fetcherID
	manager    *Manager
	partitions atomic.Pointer[[]*Partition]
	thread     *threads.Thread
	cancel     context.CancelFunc

	// The rest belongs to the thread.
	connection *peers.Connection
	backoffs   map[*Partition]backoff
	round      int
	advice     events.Once
}

type backoff struct {
	pause time.Duration
	until time.Time
}

// question is one partition of a fetch that is under way.
type question struct {
	partition *Partition
	at        Position
}

func startFetcher(m *Manager, id fetcherID, partitions []*Partition) *fetcher {
	ctx, cancel := context.WithCancel(context.Background())
	f := &fetcher{
		fetcherID: id, manager: m, cancel: cancel,
		connection: peers.NewConnection(fmt.Sprintf("broker-%d-fetcher-%d", m.config.NodeID, id.number)),
	}
	f.partitions.Store(&partitions)
	f.thread = threads.Start(fmt.Sprintf("ReplicaFetcherThread-%d-%d", id.number, id.leader), func(<-chan struct{}) {
		defer f.connection.Close()
		for ctx.Err() == nil {
			f.fetchOnce(ctx)
		}
	})
	return f
}

// fetchOnce asks for what follows the end of each log, and appends the answer.
func (f *fetcher) fetchOnce(ctx context.Context) {
	questions, wait := f.questions()
	if len(questions) == 0 {
		select {
		case <-time.After(max(wait, firstBackoff)):
		case <-ctx.Done():
		}
		return
	}
	answers, err := f.ask(ctx, questions, wait)
	if err != nil && ctx.Err() == nil {
		f.advice.Log("", events.StateChange.Warn("leader-unreachable", "cannot fetch from broker {leader}, and will keep trying: {cause}",
			"leader", f.leader, "cause", err))
	}
	for i, q := range questions {
		failure := err
		if err == nil {
			failure = f.receive(q, answers[i])
		}
		if failure == nil {
			delete(f.backoffs, q.partition)
			continue
		}
		pause := min(max(2*f.backoffs[q.partition].pause, firstBackoff), f.manager.config.ReplicaFetchBackoff)
		f.backoffs[q.partition] = backoff{pause, time.Now().Add(pause)}
	}
}

// questions lists the partitions that are due, and how long the leader may hold
// the fetch. They take turns at the front, where a full response cuts nobody off.
func (f *fetcher) questions() (questions []question, wait time.Duration) {
	partitions, backoffs := *f.partitions.Load(), map[*Partition]backoff{}
	f.round++
	wait = f.manager.config.ReplicaFetchWaitMax
	for _, p := range slices.Concat(partitions[f.round%len(partitions):], partitions[:f.round%len(partitions)]) {
		if resting, failed := f.backoffs[p]; failed {
			backoffs[p] = resting
			if left := time.Until(resting.until); left > 0 {
				wait = min(wait, left+time.Millisecond)
				continue
			}
		}
		// A fetch tells the leader where this log starts, and that must be for good.
		if p.disk.KeepOffsets() != nil {
			continue
		}
		p.locked(func() {
			if p.follows(f.leader) {
				questions = append(questions, question{p, p.position()})
			}
		})
	}
	f.backoffs = backoffs
	return questions, wait
}

func (f *fetcher) receive(q question, got answer) (err error) {
	p := q.partition
	p.update(func(time.Time) bool {
		before := p.log.HighWatermark()
		err = p.leaderAnswered(q.at, got)
		return p.log.HighWatermark() != before
	})
	if err != nil && got.err == nil {
		f.advice.Log(p.name.String(), events.StateChange.Error("copy-failed", "what broker {leader} sent for {partition} cannot be stored: {cause}",
			"leader", f.leader, "partition", p.name, "cause", err))
	}
	return err
}

// ask sends an ordinary Fetch. Only ReplicaState sets it apart from a consumer's.
func (f *fetcher) ask(ctx context.Context, questions []question, wait time.Duration) ([]answer, error) {
	cfg, image := f.manager.config, f.manager.hosted.Load().image
	endpoint, found := image.Brokers[f.leader].Endpoint(cfg.InterBrokerListener)
	if !found {
		return nil, fmt.Errorf("it advertises no listener named %s, which is our inter.broker.listener.name", cfg.InterBrokerListener)
	}
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.MinBytes, request.MaxBytes = 15, 1, cfg.ReplicaFetchResponseMaxBytes
	request.MaxWaitMillis = int32(wait.Milliseconds())
	request.ReplicaState.ID, request.ReplicaState.Epoch = cfg.NodeID, image.Brokers[cfg.NodeID].Epoch
	for _, q := range questions {
		entry := kmsg.NewFetchRequestTopicPartition()
		entry.Partition, entry.PartitionMaxBytes = q.partition.name.Partition, cfg.ReplicaFetchMaxBytes
		entry.CurrentLeaderEpoch, entry.FetchOffset = q.at.LeaderEpoch, q.at.Offset
		entry.LastFetchedEpoch, entry.LogStartOffset = q.at.LastEpoch, q.at.StartOffset
		if last := len(request.Topics) - 1; last < 0 || request.Topics[last].TopicID != q.partition.disk.TopicID {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{TopicID: q.partition.disk.TopicID})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, entry)
	}

	ctx, cancel := context.WithTimeout(ctx, cfg.ReplicaSocketTimeout)
	defer cancel()
	response, err := f.connection.Request(ctx, endpoint.Address(), request)
	if err != nil {
		return nil, err
	}
	return answersIn(response.(*kmsg.FetchResponse), len(questions))
}

// answersIn relies on a leader answering in the order in which it was asked.
func answersIn(response *kmsg.FetchResponse, expected int) (answers []answer, err error) {
	for _, topic := range response.Topics {
		for _, entry := range topic.Partitions {
			got := answer{
				err: kerr.ErrorForCode(entry.ErrorCode), records: entry.RecordBatches,
				startOffset: entry.LogStartOffset, highWatermark: entry.HighWatermark,
			}
			if entry.DivergingEpoch.EndOffset >= 0 {
				got.diverged = &EpochEnd{entry.DivergingEpoch.Epoch, entry.DivergingEpoch.EndOffset}
			}
			answers = append(answers, got)
		}
	}
	if len(answers) != expected {
		return nil, errors.New("its answer does not match the request")
	}
	return answers, nil
}

func (f *fetcher) close() {
	f.cancel()
	f.thread.Stop()
}
