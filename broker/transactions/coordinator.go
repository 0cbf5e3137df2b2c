package transactions

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

// writeTimeout is how long a request waits for its state to be replicated, before it is told to ask again.
const writeTimeout = 5 * time.Second

// Coordinator serves the transactional ids whose partition of __transaction_state this
// broker leads. It is safe for concurrent use.
//
// A respond function is called exactly once: before the method returns, or later from any thread.
//
// In Kafka: TransactionCoordinator.
type Coordinator struct {
	// Send takes a request to a broker, which may be this one. It must be set before the first Apply.
	Send func(broker int32, request kmsg.Request, done func(kmsg.Response, error))

	common
	options coordinator.Options
	runtime atomic.Pointer[coordinator.Runtime[*machine]]
	closed  atomic.Bool
}

// NewCoordinator returns a coordinator that has no ids until Apply gives it some.
// newProducerID must not wait: while it has no id to give, it returns an error that clients retry.
func NewCoordinator(cfg *config.Broker, replicas *replication.Manager, scheduler *threads.Scheduler,
	newProducerID func() (int64, error),
) *Coordinator {
	c := &Coordinator{common: common{config: cfg, newProducerID: newProducerID}}
	c.deliver = c.sendRound
	c.options = coordinator.Options{
		Config: cfg, Replicas: replicas, Scheduler: scheduler, WriteTimeout: writeTimeout, Unreadable: c.explainUnreadable,
	}
	c.runtime.Store(c.newRuntime(metadata.TransactionStateTopic))
	return c
}

// CoordinatorOf returns the broker that serves a transactional id, or NoLeader.
func CoordinatorOf(image *metadata.Image, id string) int32 {
	topic := image.Topics[image.TransactionsTopic()]
	if topic == nil {
		return metadata.NoLeader
	}
	return topic.Partitions[coordinator.PartitionFor(id, len(topic.Partitions))].Leader
}

func (c *Coordinator) newRuntime(topic string) *coordinator.Runtime[*machine] {
	return &coordinator.Runtime[*machine]{Topic: topic, NewMachine: c.newMachine, Options: c.options}
}

// Apply follows the leadership of the coordinators' topic. One thread at a time may call it.
func (c *Coordinator) Apply(image *metadata.Image) {
	topic := image.TransactionsTopic()
	if topic != c.runtime.Load().Topic && !c.closed.Load() {
		c.runtime.Swap(c.newRuntime(topic)).Close()
	}
	c.runtime.Load().Apply(image)
}

// Close stops the timers and the sending of markers. The next coordinator goes on from the log.
func (c *Coordinator) Close() {
	c.closed.Store(true)
	c.runtime.Load().Close()
}

func (c *Coordinator) explainUnreadable(led coordinator.Leadership, err error) {
	c.advice.Log(fmt.Sprint(led), events.Transactions.Error("transactions-not-loaded",
		"the ids in partition {partition} of the transaction log have no coordinator until it can be read: {error}",
		"partition", led.Partition, "error", err))
}

// InitProducer serves InitProducerId for a transactional id.
func (c *Coordinator) InitProducer(id string, request InitRequest, respond func(records.Producer, error)) {
	err := c.checkInit(id, request)
	if err == nil {
		err = c.runtime.Load().Run(id, func(m *machine, now time.Time) error { return m.initProducer(now, id, request, respond) })
	}
	if err != nil {
		respond(NoProducer, err)
	}
}

func (c *Coordinator) checkInit(id string, request InitRequest) error {
	if id == "" || len(id) > longestID {
		return kerr.InvalidRequest
	}
	if request.Timeout <= 0 || request.Timeout > c.config.TransactionMaxTimeout {
		c.advice.Log(id, events.Transactions.Warn("transaction-timeout-refused",
			"{id} cannot start: its transaction.timeout.ms is {timeout}, and must be above 0 and at most {longest} "+
				"(transaction.max.timeout.ms)",
			"id", id, "timeout", request.Timeout, "longest", c.config.TransactionMaxTimeout))
		return kerr.InvalidTransactionTimeout
	}
	return nil
}

// run runs a rule for a request that only an id's producer can send.
func (c *Coordinator) run(id string, rule func(t *transaction, now time.Time) error) error {
	if id == "" {
		return kerr.InvalidRequest
	}
	return c.runtime.Load().Run(id, func(m *machine, now time.Time) error {
		if m.ids[id] == nil {
			return kerr.InvalidProducerIDMapping
		}
		return rule(m.ids[id], now)
	})
}

// AddPartitions serves AddPartitionsToTxn and AddOffsetsToTxn.
func (c *Coordinator) AddPartitions(id string, request AddRequest, respond func(error)) {
	err := c.run(id, func(t *transaction, now time.Time) error { return t.addPartitions(now, request, respond) })
	if err != nil {
		respond(err)
	}
}

// Verify serves a leader's AddPartitionsToTxn that only asks.
func (c *Coordinator) Verify(id string, producer records.Producer, partition metadata.TopicPartition) error {
	return c.run(id, func(t *transaction, _ time.Time) error { return t.verify(producer, partition) })
}

// End serves EndTxn.
func (c *Coordinator) End(id string, request EndRequest, respond func(records.Producer, error)) {
	err := c.run(id, func(t *transaction, now time.Time) error { return t.end(now, request, respond) })
	if err != nil {
		respond(NoProducer, err)
	}
}
