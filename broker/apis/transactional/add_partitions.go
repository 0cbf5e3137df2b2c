package transactional

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/transactions"
	"glassbroker/broker/wire"
)

// AddPartitionsToTxn comes from a producer up to version 3, and from a leader after that.
// Version 2 adds PRODUCER_FENCED, and 5 TRANSACTION_ABORTABLE.
func (h *Handlers) AddPartitionsToTxn(r *threads.Request, request *kmsg.AddPartitionsToTxnRequest) {
	if request.Version >= 4 {
		if err := r.Session.Authorize(security.ClusterAction, security.Cluster); err != nil {
			r.Reply(&kmsg.AddPartitionsToTxnResponse{ErrorCode: wire.Code(err)})
			return
		}
		h.addForLeader(request, r.Reply)
		return
	}
	add := transactions.AddRequest{Producer: records.Producer{ID: request.ProducerID, Epoch: request.ProducerEpoch}}
	for _, topic := range request.Topics {
		add.Partitions = append(add.Partitions, named(topic.Topic, topic.Partitions)...)
	}
	h.add(r.Session, request.TransactionalID, add, func(errorOf func(metadata.TopicPartition) error) {
		response := &kmsg.AddPartitionsToTxnResponse{}
		for _, topic := range request.Topics {
			results := kmsg.AddPartitionsToTxnResponseTopic{Topic: topic.Topic}
			for _, name := range named(topic.Topic, topic.Partitions) {
				results.Partitions = append(results.Partitions, kmsg.AddPartitionsToTxnResponseTopicPartition{
					Partition: name.Partition, ErrorCode: FencedCode(errorOf(name), request.Version >= 2),
				})
			}
			response.Topics = append(response.Topics, results)
		}
		r.Reply(response)
	})
}

func named(topic string, partitions []int32) (names []metadata.TopicPartition) {
	for _, partition := range partitions {
		names = append(names, metadata.TopicPartition{Topic: topic, Partition: partition})
	}
	return names
}

// add adds all of the partitions or none. client is nil when a leader asks, which has authorized the write itself.
func (h *Handlers) add(client *security.Session, id string, request transactions.AddRequest,
	respond func(errorOf func(metadata.TopicPartition) error),
) {
	if err := client.Authorize(security.Write, security.TransactionalID(id)); err != nil {
		respond(func(metadata.TopicPartition) error { return err })
		return
	}
	image := h.Image()
	check := func(name metadata.TopicPartition) error {
		_, exists := image.Partition(name)
		refused := client.Authorize(security.Write, security.Topic(name.Topic))
		switch {
		case refused != nil:
			return refused
		case !exists:
			return kerr.UnknownTopicOrPartition
		case name.Topic == image.TransactionsTopic():
			return kerr.InvalidTopicException // a marker has no place among the coordinator's own records
		}
		return kerr.OperationNotAttempted
	}
	for _, name := range request.Partitions {
		if wire.Code(check(name)) != kerr.OperationNotAttempted.Code {
			respond(check)
			return
		}
	}
	h.Coordinator.AddPartitions(id, request, func(err error) {
		respond(func(metadata.TopicPartition) error { return err })
	})
}

func (h *Handlers) addForLeader(request *kmsg.AddPartitionsToTxnRequest, reply func(kmsg.Response)) {
	response := &kmsg.AddPartitionsToTxnResponse{}
	response.Transactions = make([]kmsg.AddPartitionsToTxnResponseTransaction, len(request.Transactions))
	oneDone := countDown(len(request.Transactions), func() { reply(response) })
	for i, asked := range request.Transactions {
		respond := func(errorOf func(metadata.TopicPartition) error) {
			response.Transactions[i] = encodeAdded(asked, errorOf)
			oneDone()
		}
		producer := records.Producer{ID: asked.ProducerID, Epoch: asked.ProducerEpoch}
		if asked.VerifyOnly {
			respond(func(name metadata.TopicPartition) error {
				return h.Coordinator.Verify(asked.TransactionalID, producer, name)
			})
			continue
		}
		add := transactions.AddRequest{Producer: producer, NewEpoch: true}
		for _, topic := range asked.Topics {
			add.Partitions = append(add.Partitions, named(topic.Topic, topic.Partitions)...)
		}
		h.add(nil, asked.TransactionalID, add, respond)
	}
}

func encodeAdded(asked kmsg.AddPartitionsToTxnRequestTransaction, errorOf func(metadata.TopicPartition) error,
) kmsg.AddPartitionsToTxnResponseTransaction {
	encoded := kmsg.AddPartitionsToTxnResponseTransaction{TransactionalID: asked.TransactionalID}
	for _, topic := range asked.Topics {
		results := kmsg.AddPartitionsToTxnResponseTransactionTopic{Topic: topic.Topic}
		for _, name := range named(topic.Topic, topic.Partitions) {
			results.Partitions = append(results.Partitions,
				kmsg.AddPartitionsToTxnResponseTransactionTopicPartition{Partition: name.Partition, ErrorCode: wire.Code(errorOf(name))})
		}
		encoded.Topics = append(encoded.Topics, results)
	}
	return encoded
}

// countDown returns a function that calls done on its count-th call, as a CountDownLatch would.
func countDown(count int, done func()) func() {
	if count == 0 {
		done()
	}
	var mu sync.Mutex
	return func() {
		mu.Lock()
		count--
		isLast := count == 0
		mu.Unlock()
		if isLast {
			done()
		}
	}
}

// AddOffsetsToTxn adds the partition of __consumer_offsets that holds a group's commits.
// Only the older protocol has it. Version 2 adds PRODUCER_FENCED.
func (h *Handlers) AddOffsetsToTxn(r *threads.Request, request *kmsg.AddOffsetsToTxnRequest) {
	add := transactions.AddRequest{
		Producer:   records.Producer{ID: request.ProducerID, Epoch: request.ProducerEpoch},
		Partitions: []metadata.TopicPartition{h.offsetsPartition(request.Group)},
	}
	h.Coordinator.AddPartitions(request.TransactionalID, add, func(err error) {
		r.Reply(&kmsg.AddOffsetsToTxnResponse{ErrorCode: FencedCode(err, request.Version >= 2)})
	})
}

// offsetsPartition has an answer before the topic exists too: the producer has yet to look for the group's coordinator.
func (h *Handlers) offsetsPartition(group string) metadata.TopicPartition {
	count := int(h.Config.OffsetsTopicPartitions)
	if topic := h.Image().Topics[metadata.OffsetsTopic]; topic != nil {
		count = len(topic.Partitions)
	}
	return metadata.TopicPartition{Topic: metadata.OffsetsTopic, Partition: coordinator.PartitionFor(group, count)}
}
