package replication

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
)

const (
	proposalRetry    = time.Second
	proposalPatience = 2 * time.Second
)

// proposer is the thread that takes open ISR proposals to the controller, again
// and again until an image closes them.
//
// In Kafka: AlterPartitionManager. Lab 12.
type proposer struct {
	thread *threads.Thread
	cancel context.CancelFunc
	work   chan struct{}
}

func startProposer(m *Manager, controller *peers.Controller) *proposer {
	ctx, cancel := context.WithCancel(context.Background())
	p := &proposer{cancel: cancel, work: make(chan struct{}, 1)}
	name := fmt.Sprintf("broker-%d-to-controller-alter-partition-channel-manager", m.config.NodeID)
	p.thread = threads.Start(name, func(stop <-chan struct{}) {
		channel := controller.Channel("alter-partition", proposalPatience)
		defer channel.Close()
		var retry <-chan time.Time
		for {
			select {
			case <-p.work:
			case <-retry:
			case <-stop:
				return
			}
			if request := m.openProposals(); len(request.Topics) > 0 {
				_, _ = channel.Request(ctx, request) // the verdict comes as an image
				retry = time.After(proposalRetry)
			}
		}
	})
	return p
}

func (m *Manager) openProposals() *kmsg.AlterPartitionRequest {
	hosted := m.hosted.Load()
	request := &kmsg.AlterPartitionRequest{Version: 3, BrokerID: m.config.NodeID, BrokerEpoch: hosted.image.Brokers[m.config.NodeID].Epoch}
	for _, p := range hosted.partitions {
		p.locked(func() {
			if p.leading != nil && p.leading.proposal != nil {
				open := p.leading.proposal
				open.sent = true
				entry := kmsg.AlterPartitionRequestTopicPartition{
					Partition: p.name.Partition, LeaderEpoch: p.state.LeaderEpoch, PartitionEpoch: p.state.PartitionEpoch,
				}
				for _, id := range open.isr {
					entry.NewEpochISR = append(entry.NewEpochISR, kmsg.AlterPartitionRequestTopicPartitionNewEpochISR{BrokerID: id, BrokerEpoch: open.brokerEpochs[id]})
				}
				request.Topics = append(request.Topics, kmsg.AlterPartitionRequestTopic{
					TopicID: p.disk.TopicID, Partitions: []kmsg.AlterPartitionRequestTopicPartition{entry},
				})
			}
		})
	}
	return request
}

func (p *proposer) wake() { nudge(p.work) }

func (p *proposer) close() {
	p.cancel()
	p.thread.Stop()
}
