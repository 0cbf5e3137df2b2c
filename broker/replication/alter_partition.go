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
	alterPartitionRetry   = time.Second
	alterPartitionTimeout = 2 * time.Second
)

// alterPartitionSender is the thread that takes pending ISRs to the controller,
// again and again until an image settles them.
//
// In Kafka: AlterPartitionManager. Lab 12.
type alterPartitionSender struct {
	thread *threads.Thread
	cancel context.CancelFunc
	work   chan struct{}
}

func startAlterPartitionSender(m *Manager, controller *peers.Controller) *alterPartitionSender {
	ctx, cancel := context.WithCancel(context.Background())
	p := &alterPartitionSender{cancel: cancel, work: make(chan struct{}, 1)}
	name := fmt.Sprintf("broker-%d-to-controller-alter-partition-channel-manager", m.config.NodeID)
	p.thread = threads.Start(name, func(stop <-chan struct{}) {
		channel := controller.Channel("alter-partition", alterPartitionTimeout)
		defer channel.Close()
		var retry <-chan time.Time
		for {
			select {
			case <-p.work:
			case <-retry:
			case <-stop:
				return
			}
			if request := m.alterPartitionRequest(); len(request.Topics) > 0 {
				_, _ = channel.Request(ctx, request) // the verdict comes as an image
				retry = time.After(alterPartitionRetry)
			}
		}
	})
	return p
}

func (m *Manager) alterPartitionRequest() *kmsg.AlterPartitionRequest {
	hosted := m.hosted.Load()
	request := &kmsg.AlterPartitionRequest{Version: 3, BrokerID: m.config.NodeID, BrokerEpoch: hosted.image.Brokers[m.config.NodeID].Epoch}
	for _, p := range hosted.partitions {
		p.addPendingISR(request)
	}
	return request
}

func (p *Partition) addPendingISR(request *kmsg.AlterPartitionRequest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	if r.leading == nil || r.leading.pendingISR == nil {
		return
	}
	pending := r.leading.pendingISR
	pending.sent = true
	entry := kmsg.AlterPartitionRequestTopicPartition{
		Partition: r.name.Partition, LeaderEpoch: r.state.LeaderEpoch, PartitionEpoch: r.state.PartitionEpoch,
	}
	for _, id := range pending.isr {
		member := kmsg.AlterPartitionRequestTopicPartitionNewEpochISR{BrokerID: id, BrokerEpoch: pending.brokerEpochs[id]}
		entry.NewEpochISR = append(entry.NewEpochISR, member)
	}
	request.Topics = append(request.Topics, kmsg.AlterPartitionRequestTopic{
		TopicID: r.topicID, Partitions: []kmsg.AlterPartitionRequestTopicPartition{entry},
	})
}

func (p *alterPartitionSender) wake() { nudge(p.work) }

func (p *alterPartitionSender) close() {
	p.cancel()
	p.thread.Stop()
}
