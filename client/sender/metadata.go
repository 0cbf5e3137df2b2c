package sender

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// topic is what the producer last heard of one. Partitions that are added stay
// unknown until the next refresh, and until then keys go where they did.
type topic struct {
	queues     []*queue // by partition
	sticky     int
	stickyRoom int
}

// awaitMetadata blocks the first Send to a topic: no partition can be chosen
// before their number is known.
func (p *Producer) awaitMetadata(name string, deadline time.Time) (*topic, error) {
	ctx, cancel := context.WithDeadline(p.background, deadline)
	defer cancel()
	var cause error
	for {
		p.mu.Lock()
		known, closing := p.topics[name], p.closing
		p.mu.Unlock()
		switch {
		case closing:
			return nil, ErrClosed
		case known != nil:
			return known, nil
		case ctx.Err() != nil:
			if cause != nil {
				cli.Log(p.log, "WARN", "Error while fetching metadata: %v", cause)
			}
			return nil, cli.Timeout("Topic %s not present in metadata after %d ms.", name, p.settings.MaxBlock.Milliseconds())
		}
		err := p.fetchMetadata(ctx, []string{name})
		switch {
		case errors.Is(err, kerr.InvalidTopicException):
			return nil, cli.InvalidTopic(name)
		case isRefusal(err):
			return nil, err
		case err != nil && ctx.Err() == nil:
			cause = err
			time.Sleep(min(p.settings.RetryBackoff, time.Until(deadline)))
		}
	}
}

// refreshMetadata asks again after a failure, while a batch has no leader to go
// to, and every metadata.max.age.ms.
func (p *Producer) refreshMetadata(now time.Time) {
	leaderless := slices.ContainsFunc(p.queues, func(q *queue) bool { return len(q.batches) > 0 && q.leader < 0 })
	wanted := p.metadataIsStale || leaderless || now.Sub(p.refreshedAt) >= p.settings.MetadataMaxAge
	if !wanted || len(p.topics) == 0 || !p.refresh.begin(now) {
		return
	}
	p.metadataIsStale = false
	names := slices.Collect(maps.Keys(p.topics))
	p.inBackground(func(ctx context.Context) {
		_ = p.fetchMetadata(ctx, names) // whatever wanted it will want it again
		p.mu.Lock()
		defer p.mu.Unlock()
		p.refresh.end(p.settings.RetryBackoff)
	})
}

func (p *Producer) fetchMetadata(ctx context.Context, names []string) error {
	request := kmsg.MetadataRequest{AllowAutoTopicCreation: true}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := request.RequestWith(ctx, p.client)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refreshedAt = time.Now()
	for _, described := range response.Topics {
		err = errors.Join(err, p.learn(described))
	}
	return err
}

func (p *Producer) learn(described kmsg.MetadataResponseTopic) error {
	if err := kerr.ErrorForCode(described.ErrorCode); err != nil {
		return err
	}
	if described.Topic == nil || len(described.Partitions) == 0 {
		return kerr.LeaderNotAvailable
	}
	name := *described.Topic
	if p.topics[name] == nil {
		p.topics[name] = &topic{}
	}
	t := p.topics[name]
	for len(t.queues) < len(described.Partitions) {
		q := &queue{topic: name, partition: int32(len(t.queues)), leader: -1}
		t.queues = append(t.queues, q)
		p.queues = append(p.queues, q)
	}
	for _, partition := range described.Partitions {
		if partition.Partition >= 0 && int(partition.Partition) < len(t.queues) {
			t.queues[partition.Partition].leader = partition.Leader
		}
	}
	return nil
}
